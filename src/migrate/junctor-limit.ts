import type { Crd } from '../kubernetes/definition.js';
import { branches, subschemas, type Schema } from '../kubernetes/schema/schema.js';
import { LIMITS, overLimit } from '../limits.js';

/** Rejects at once junctors that would only use up the verifier's budget. */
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
