import range from 'lodash/range.js';
import { TooHard, type Test } from '../values/tests.js';
import { and, atLeast, flag, hasSize, not, or, type Formula, type Quantifier } from './formula.js';
import type { Place } from './place.js';

export type Flag = Extract<Formula, { kind: 'flag' }>;

/** How many a list or a map has, by the id of its place, where that is more than one. */
export type Slots = ReadonlyMap<string, number>;

const MOST_SLOTS = 4;
const MOST_FORMULAS = 50_000;

/**
 * Takes the quantifiers out of formulas, and notes what is left. A few slots stand for the items of a list. If any
 * object meets the formulas, then so does one with the right items in the slots, as long as each "there is an item"
 * that has to hold has slots set aside for it. One that finds no room may also hold by an item outside the slots.
 * "All items are positive, and some item is 0" becomes "slot 0 is positive, and slot 0 is 0".
 */
export class Grounding {
  readonly tests = new Map<Place, Map<string, Test>>();
  readonly flags = new Map<string, Flag>();
  /** How many slots each list or map would need, by the id of its place. */
  private readonly wanted = new Map<string, number>();
  private readonly taken = new Map<string, number>();
  private readonly room = new Map<string, number | undefined>();
  private readonly asTrue = new Map<Formula, Formula>();
  private readonly asFalse = new Map<Formula, Formula>();

  constructor(private readonly slots: Slots) {}

  /** The slots to try again with, where more may help. */
  get moreSlots(): Slots | undefined {
    const more = new Map([...this.wanted].map(([id, count]) => [id, Math.min(count, MOST_SLOTS)]));
    return [...more].some(([id, count]) => count > (this.slots.get(id) ?? 1)) ? more : undefined;
  }

  /** Sets so many more slots of a list or a map aside, and says how many now are. Undefined where there is no room. */
  setAside({ id }: Place, count: number): number | undefined {
    const total = (this.taken.get(id) ?? 0) + count;
    this.wanted.set(id, (this.wanted.get(id) ?? 0) + count);
    if (total > (this.slots.get(id) ?? 1)) return undefined;
    this.taken.set(id, total);
    return total;
  }

  /** `isAsserted` is false under an odd number of negations. */
  ground(formula: Formula, isAsserted = true): Formula {
    const known = isAsserted ? this.asTrue : this.asFalse;
    if (known.size > MOST_FORMULAS) throw new TooHard();
    const grounded = known.get(formula) ?? this.groundOnce(formula, isAsserted);
    known.set(formula, grounded);
    return grounded;
  }

  private groundOnce(formula: Formula, isAsserted: boolean): Formula {
    switch (formula.kind) {
      case 'test': {
        const tests = this.tests.get(formula.place) ?? new Map<string, Test>();
        this.tests.set(formula.place, tests.set(JSON.stringify(formula.test), formula.test));
        return formula;
      }
      case 'flag':
        if (!this.flags.has(formula.name)) this.flags.set(formula.name, formula);
        return formula;
      case 'not':
        return not(this.ground(formula.of, !isAsserted));
      case 'atLeast':
        return atLeast(
          formula.least,
          formula.parts.map((part) => this.ground(part, isAsserted)),
        );
      case 'some':
        return this.ground(this.overSlots(formula, isAsserted), isAsserted);
    }
  }

  private overSlots({ least, holder, step, body, counts }: Quantifier, isAsserted: boolean): Formula {
    const name = `${counts} ${least}`;
    if (isAsserted && !this.room.has(name)) this.room.set(name, this.setAside(holder, least));
    const room = this.room.get(name);
    // Items fill the slots in the order in which these were set aside, so later slots cannot be needed for this.
    const slots = range((isAsserted ? room : undefined) ?? this.slots.get(holder.id) ?? 1);
    const inSlots = atLeast(
      least,
      slots.map((number) => and(hasSize(holder, number + 1), body(holder.slot(step, number)))),
    );
    if (room !== undefined) return inSlots;
    const areFewer = flag(name, holder, { term: counts, bound: least, isInclusive: false });
    return or(inSlots, not(areFewer));
  }
}
