import groupBy from 'lodash/groupBy.js';
import sortBy from 'lodash/sortBy.js';
import sortedUniq from 'lodash/sortedUniq.js';
import { compare } from '../../../kubernetes/cel/values/values.js';
import type { Budget } from '../../budget.js';
import { choicesFor } from '../values/choices.js';
import { passes, TooHard, type Choice, type Test } from '../values/tests.js';
import { Clauses, opposite, type Literal } from './clauses.js';
import { and, implies, type Formula } from './formula.js';
import type { Flag, Grounding } from './grounding.js';
import type { Place } from './place.js';

/** What is at each place of an object that meets a formula, as far as a proof can tell. */
export type Model = ReadonlyMap<Place, Choice>;

const MOST_STEPS = 3_000_000;
/** Up to so many choices of a place exclude each other pair by pair. */
const MOST_IN_PAIRS = 8;
const STEPS_IN_AN_EVALUATION = 500;

/** Undefined where nothing meets the formula, which `grounding` has given. Throws TooHard. */
export function solve(formula: Formula, grounding: Grounding, budget: Budget): (() => Iterable<Model>) | undefined {
  const encoding = new Encoding(grounding.tests);
  const { clauses } = encoding;
  try {
    clauses.add([encoding.literalOf(and(formula, ...rankOrder([...grounding.flags.values()])))]);
    if (!clauses.solve()) return undefined;
  } finally {
    budget.spend(1 + clauses.steps / STEPS_IN_AN_EVALUATION);
  }

  const models = [encoding.model()];
  return function* () {
    for (let index = 0; ; index++) {
      const model = models[index] ?? encoding.nextModel();
      if (!model) return;
      yield (models[index] = model);
    }
  };
}

/** Puts formulas as clauses, with a variable for each choice, each flag, and each "and" and "or". */
class Encoding {
  readonly clauses = new Clauses(MOST_STEPS);
  private readonly options = new Map<Place, { choice: Choice; literal: Literal }[]>();
  private readonly literals = new Map<Formula | string, Literal>();
  private readonly always = this.clauses.variable(true);

  constructor(tests: ReadonlyMap<Place, ReadonlyMap<string, Test>>) {
    this.clauses.add([this.always]);
    // The plainest choice of the outermost place is guessed first, so that a model is small.
    for (const [place, ofPlace] of sortBy([...tests], ([{ field }]) => field.path.length)) {
      const choices = choicesFor([...ofPlace.values()]);
      this.options.set(
        place,
        choices.map((choice) => ({ choice, literal: this.clauses.variable(choice.isReal) })),
      );
    }
    for (const options of this.options.values()) {
      const literals = options.map(({ literal }) => literal);
      this.clauses.add(literals);
      if (literals.length > MOST_IN_PAIRS) this.clauses.add([opposite(this.atLeast(2, literals))]);
      else for (const a of literals) for (const b of literals) if (a < b) this.clauses.add([opposite(a), opposite(b)]);
    }
  }

  model(): Model {
    const chosen = [...this.options].flatMap(([place, options]) =>
      options.filter(({ literal }) => this.clauses.holds(literal)).map(({ choice }) => [place, choice] as const),
    );
    return new Map(chosen);
  }

  /** Another than the last, and one that can be built. It is for counterexamples alone. */
  nextModel(): Model | undefined {
    const options = [...this.options.values()].flat();
    const last = options.filter(({ literal }) => this.clauses.holds(literal));
    for (const { choice, literal } of options) if (!choice.isReal) this.clauses.add([opposite(literal)]);
    this.clauses.add(last.map(({ literal }) => opposite(literal)));
    try {
      return this.clauses.solve() ? this.model() : undefined;
    } catch (error) {
      if (error instanceof TooHard) return undefined;
      throw error;
    }
  }

  literalOf(formula: Formula): Literal {
    switch (formula.kind) {
      case 'flag':
        return this.shared(`flag ${formula.name}`, () => this.clauses.variable(false));
      case 'not':
        return opposite(this.literalOf(formula.of));
      case 'test':
        return this.shared(formula, () => {
          const options = this.options.get(formula.place) ?? [];
          return this.or(options.filter(({ choice }) => passes(choice, formula.test)).map(({ literal }) => literal));
        });
      case 'atLeast':
        return this.shared(formula, () =>
          this.atLeast(
            formula.least,
            formula.parts.map((part) => this.literalOf(part)),
          ),
        );
      case 'some':
        throw new TypeError('the formula is not grounded');
    }
  }

  private shared(key: Formula | string, make: () => Literal): Literal {
    const literal = this.literals.get(key) ?? make();
    this.literals.set(key, literal);
    return literal;
  }

  /** Parts that are built alike get one literal, so that two rules need only be compared where they differ. */
  private or(all: readonly Literal[]): Literal {
    const never = opposite(this.always);
    const literals = sortedUniq(all.filter((literal) => literal !== never).sort((a, b) => a - b));
    if (literals.length < 2) return literals[0] ?? never;
    return this.shared(literals.join(), () => {
      const any = this.clauses.variable(false);
      this.clauses.add([opposite(any), ...literals]);
      for (const literal of literals) this.clauses.add([opposite(literal), any]);
      this.clauses.steps += literals.length * 10;
      if (this.clauses.steps > MOST_STEPS) throw new TooHard();
      return any;
    });
  }

  private and(literals: readonly Literal[]): Literal {
    return opposite(this.or(literals.map(opposite)));
  }

  private atLeast(least: number, literals: readonly Literal[]): Literal {
    if (least === literals.length) return this.and(literals);
    if (least === 1) return this.or(literals);
    // For each count, whether so many of the literals up to here hold.
    const never = opposite(this.always);
    const reached = [this.always];
    for (const [index, literal] of literals.entries()) {
      for (let count = Math.min(least, index + 1); count > 0; count--)
        reached[count] = this.or([reached[count] ?? never, this.and([reached[count - 1] ?? never, literal])]);
    }
    return reached[least] ?? never;
  }
}

/** What is below a bound is below each larger one. */
function rankOrder(flags: readonly Flag[]): Formula[] {
  const ranked = flags.flatMap((flag) => (flag.rank ? [{ flag, ...flag.rank }] : []));
  return Object.values(groupBy(ranked, 'term')).flatMap((ofTerm) => {
    const ordered = ofTerm.toSorted(
      (a, b) => compare(a.bound, b.bound) || Number(a.isInclusive) - Number(b.isInclusive),
    );
    return ordered.slice(1).map(({ flag }, index) => implies(ordered[index]?.flag ?? flag, flag));
  });
}
