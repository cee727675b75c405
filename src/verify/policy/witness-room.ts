import type { FieldChange } from '../changes.js';

type FindWitness = NonNullable<FieldChange['findWitness']>;

/** In characters of JSON. */
const ROOM_AT_FIRST = 100_000;
const ROOM_FOR_EACH = 500;

/**
 * Every witness holds all required fields, so a thousand findings on such fields would need a million values. Past its
 * room, a code's findings come without a witness. No verdict depends on that.
 */
export class WitnessRoom {
  private readonly leftByCode = new Map<string, number>();

  take(code: string, findWitness: FindWitness): ReturnType<FindWitness> | undefined {
    const left = (this.leftByCode.get(code) ?? ROOM_AT_FIRST) + ROOM_FOR_EACH;
    const found = left > 0 ? findWitness() : undefined;
    const size = typeof found === 'object' ? JSON.stringify(found.witness).length : 0;
    this.leftByCode.set(code, left - size);
    return found;
  }
}
