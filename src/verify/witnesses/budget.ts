import type { Crd } from '../../kubernetes/crd.js';
import { branches, subschemas, type Schema } from '../../kubernetes/schema.js';
import { LIMITS, overLimit } from '../../limits.js';

/** Refuses at once what would only use up the budget. */
export function checkJunctors({ versions }: Crd): void {
  const size = (schema: Schema): number =>
    [...branches(schema), ...subschemas(schema)].reduce((sum, inner) => sum + size(inner), 1);
  const visit = (schema: Schema): void => {
    if (branches(schema).reduce((sum, branch) => sum + size(branch), 0) > LIMITS.junctorSchemas) {
      throw overLimit('too many schemas in the junctors of one field', LIMITS.junctorSchemas);
    }
    for (const inner of subschemas(schema)) visit(inner);
  };
  for (const schema of new Set(versions.map((version) => version.schema))) if (schema) visit(schema);
}

/** Junctors can make the search for a difference exponential, so each CRD gets a fixed amount of work. */
export class Budget {
  private left = LIMITS.evaluations;

  /** For validating values against each of these schemas. Sixteen members of an enum cost as much as a schema. */
  spendOn(schemas: readonly Schema[], values = 1): void {
    this.spend(values * schemas.reduce((sum, schema) => sum + 1 + Math.floor((schema.enum?.length ?? 0) / 16), 0));
  }

  spend(evaluations: number): void {
    this.left -= evaluations;
    if (this.left < 0) throw overLimit('the schema takes too many evaluations to verify', LIMITS.evaluations);
  }
}
