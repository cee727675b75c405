import type { FieldChange } from '../changes.js';

type FindCounterexample = NonNullable<FieldChange['findCounterexample']>;

/** In characters of JSON. */
const ROOM_AT_FIRST = 100_000;
const ROOM_FOR_EACH = 500;

/**
 * Every counterexample holds all required fields, so a thousand findings on such fields would need a million values. Past its
 * room, a code's findings come without a counterexample. No verdict depends on that.
 */
export class CounterexampleRoom {
  private readonly leftByCode = new Map<string, number>();

  take(code: string, findCounterexample: FindCounterexample): ReturnType<FindCounterexample> | undefined {
    const left = (this.leftByCode.get(code) ?? ROOM_AT_FIRST) + ROOM_FOR_EACH;
    const found = left > 0 ? findCounterexample() : undefined;
    const size = typeof found === 'object' ? JSON.stringify(found.witness).length : 0;
    this.leftByCode.set(code, left - size);
    return found;
  }
}
