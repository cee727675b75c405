import { LIMITS, overLimit } from '../limits.js';

/** Junctors can make the search for a difference exponential, so each CRD gets a fixed amount of work. */
export class Budget {
  private left = LIMITS.evaluations;

  spend(evaluations: number): void {
    this.left -= evaluations;
    if (this.left < 0) throw overLimit('the schema takes too many evaluations to verify', LIMITS.evaluations);
  }
}
