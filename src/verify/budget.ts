import type { Schema } from '../kubernetes/schema/schema.js';
import { LIMITS, overLimit } from '../limits.js';

/** Junctors can make the search for a difference exponential, so each CRD gets a fixed amount of work. */
export class Budget {
  constructor(private left: number = LIMITS.evaluations) {}

  /** For validating values against each of these schemas. Sixteen members of an enum cost as much as a schema. */
  spendOn(schemas: readonly Schema[], values = 1): void {
    this.spend(values * schemas.reduce((sum, schema) => sum + 1 + Math.floor((schema.enum?.length ?? 0) / 16), 0));
  }

  spend(evaluations: number): void {
    this.left -= evaluations;
    if (this.left < 0) throw overLimit('the schema takes too many evaluations to verify', LIMITS.evaluations);
  }
}
