import sumBy from 'lodash/sumBy.js';
import uniqBy from 'lodash/uniqBy.js';
import type { Rule } from '../../kubernetes/cel/rules.js';
import type { Schema } from '../../kubernetes/schema/schema.js';
import type { Check } from '../../kubernetes/schema/validate-value.js';
import type { Budget } from '../budget.js';
import type { Field } from '../fields/field.js';
import { EFFECTS, hasSameRule, identityOfRule } from '../fields/keywords.js';
import { namesIn, staysForgiven } from '../fields/shift.js';
import { takesNullOut } from '../fields/treatment.js';
import { inDirection, type Direction } from '../pair.js';
import { passesCheck } from './checks.js';
import { checkFacts, hasChecksOfParts, isFresh, plainFacts, ruleFacts, rulesAt } from './facts.js';
import { and, is, isNot, not, or, TRUE, type Formula } from './logic/formula.js';
import { Grounding, type Slots } from './logic/grounding.js';
import { Place } from './logic/place.js';
import { solve, type Model } from './logic/solve.js';
import { isSent, type View } from './logic/views.js';
import { verdictOf } from './rules.js';
import { TooHard, type Kind } from './values/tests.js';

/** Something that a schema asks of a value. */
export type Demand = { schema: Schema } & ({ check: Check; rule?: undefined } | { rule: Rule; check?: undefined });

/** That a demand of one CRD on a field is met in every request that the other accepts. */
export interface Claim {
  field: Field;
  direction: Direction;
  demand: Demand;
  /** Limits it to objects without a null. */
  leavesNullsOut?: boolean;
  /** Set for a demand that is made of an unchanged value too. */
  isNeverForgiven?: boolean;
}

/** An object that may show a claim to be false, with the places of the field in it and in the stored one. */
export interface Doubt {
  model: Model;
  place: Place;
  stored: Place;
}

/** The objects that a proof could not rule out. */
export type Doubts = () => Iterable<Doubt>;

/** Which rules and junctors a proof assumes: those that only one CRD has, all of the field, or also those above it. */
type Reach = 'changed' | 'inside' | 'around';

/** What a proof shows to be impossible. */
interface Question extends Pick<Claim, 'field' | 'direction'> {
  goal: (view: View, storedRoot: Place) => Formula;
  /** A null that the second CRD drops is reported as that, and is otherwise like no value. */
  nulls: 'all' | 'kept' | 'none';
  rule?: Rule;
}

/** Undefined where the claim is proven. Before it tries harder, it asks whether its doubts show the claim to be false. */
export function doubtsAbout(claim: Claim, budget: Budget, areFounded: (doubts: Doubts) => boolean): Doubts | undefined {
  const goal = (view: View, storedRoot: Place): Formula => isRefused(claim, view, storedRoot);
  return search(
    { ...claim, goal, rule: claim.demand.rule, nulls: claim.leavesNullsOut ? 'none' : 'kept' },
    budget,
    areFounded,
  );
}

/** Whether the first CRD may take an object with that kind of value in a field. */
export function isPossible(field: Field, kind: Kind, budget: Budget): boolean {
  const goal = ({ place }: View): Formula => is(place, kind);
  return search({ field, direction: 'narrowed', goal, nulls: 'all' }, budget, () => false) !== undefined;
}

function search(question: Question, budget: Budget, areFounded: (doubts: Doubts) => boolean): Doubts | undefined {
  let doubts: Doubts = () => [];
  const first = unlessTooHard(() => new Attempt(question, new Map()));
  if (!first) return doubts;
  const ofGoal = first.grounding.moreSlots;
  const reaches = uniqBy(['changed', 'inside', 'around'] as const, (reach) => first.countAssumptions(reach));

  for (const reach of reaches) {
    // What is assumed may want more slots than the goal alone.
    let slots: Slots | undefined = ofGoal ?? new Map();
    for (let round = 0; slots && round < 2; round++) {
      if (areFounded(doubts)) return doubts;
      const given: Slots = slots;
      const outcome = unlessTooHard(() => {
        const attempt: Attempt = reach === 'changed' && given.size === 0 ? first : new Attempt(question, given);
        return { doubts: attempt.solve(reach, budget), moreSlots: attempt.grounding.moreSlots };
      });
      if (outcome && !outcome.doubts) return undefined;
      doubts = outcome?.doubts ?? doubts;
      slots = outcome?.moreSlots;
    }
  }
  return doubts;
}

function unlessTooHard<Result>(work: () => Result): Result | undefined {
  try {
    return work();
  } catch (error) {
    if (error instanceof TooHard) return undefined;
    throw error;
  }
}

/** Looks for a request that meets the goal, and what is known. */
class Attempt {
  private readonly storedRoot: Place;
  private readonly place: Place;
  readonly grounding: Grounding;
  private readonly goal: Formula;
  private readonly spokenOf: Place[];

  constructor(
    private readonly question: Question,
    slots: Slots,
  ) {
    const { field, direction, goal } = question;
    let root = field;
    while (root.parent) root = root.parent;
    this.storedRoot = new Place(root, direction, true);
    this.place = new Place(root, direction, false).toward(field);
    this.grounding = new Grounding(slots);
    for (const { parent, step } of this.place.lineage)
      if (parent && step !== 'name') this.grounding.setAside(parent, 1);
    this.goal = this.grounding.ground(
      goal({ place: this.place, reader: { side: direction === 'narrowed' ? 1 : 0 } }, this.storedRoot),
    );

    this.spokenOf = [...new Set([...this.grounding.tests.keys()].flatMap(({ lineage }) => lineage))];
  }

  /** How many places and rules it would assume something of, beyond their plain keywords. */
  countAssumptions(reach: Reach): number {
    return sumBy(this.rulesWithin(reach), ([place, rules]) => rules.length + Number(hasChecksOfParts(place)));
  }

  private rulesWithin(reach: Reach): [Place, Rule[]][] {
    const { field } = this.question;
    return this.spokenOf.flatMap((place): [Place, Rule[]][] => {
      const isAbove = place.field.path.length < field.path.length;
      if (isAbove)
        return reach === 'around' ? [[place, rulesAt(place).filter((rule) => bearsOn(rule, place, field))]] : [];
      return [[place, rulesAt(place).filter((rule) => reach !== 'changed' || this.isChanged(rule, place))]];
    });
  }

  solve(reach: Reach, budget: Budget): Doubts | undefined {
    const { grounding, place, storedRoot } = this;
    const { nulls } = this.question;
    const parts = [this.goal];
    for (const [each, rules] of this.rulesWithin(reach))
      parts.push(grounding.ground(and(checkFacts(each, true), ruleFacts(each, storedRoot, rules))));
    // Facts bring up further places, which this loop then comes to.
    for (const each of grounding.tests.keys()) {
      const isDropped = typeof each.field.key === 'string' && takesNullOut(each.field.sides[1].own);
      const mayBeNull = nulls === 'all' || (nulls === 'kept' && !isDropped);
      parts.push(grounding.ground(and(plainFacts(each), mayBeNull ? TRUE : isNot(each, 'null'))));
    }

    const models = solve(and(...parts), grounding, budget);
    const stored = place.inStored(storedRoot);
    return (
      models &&
      function* () {
        for (const model of models()) yield { model, place, stored };
      }
    );
  }

  /** Or is the very rule in question, which then reads other values. */
  private isChanged(rule: Rule, { field }: Place): boolean {
    const [, refusing] = inDirection(field.schemas, this.question.direction);
    const asked = this.question.rule;
    return !hasSameRule(refusing, rule) || (asked !== undefined && identityOfRule(asked) === identityOfRule(rule));
  }
}

function isRefused({ field, direction, demand, isNeverForgiven }: Claim, view: View, storedRoot: Place): Formula {
  const { schema, check, rule } = demand;
  // A value that the first CRD forgave as unchanged, or a part of one, is forgiven again.
  const mayBeForgiven =
    !isNeverForgiven &&
    direction === 'narrowed' &&
    (check ? !EFFECTS[check.keyword].isNeverForgiven : !rule.isTransition);
  const freshness = view.place.lineage.map(isFresh);
  const counts =
    mayBeForgiven && freshness.some((each) => each !== TRUE) && staysForgiven(field) ? and(...freshness) : TRUE;
  if (check) return and(isSent(view), not(passesCheck(view, schema, check)), counts);
  const { runs, holds, fails } = verdictOf(rule, view, storedRoot);
  return and(runs, not(holds), or(counts, not(fails)));
}

/** Whether a rule at `above` names the last field on the way to `field`. */
function bearsOn({ compiled: { expression } }: Rule, above: Place, field: Field): boolean {
  const name = field.path.slice(above.field.path.length).findLast((key) => typeof key === 'string');
  const names = expression && namesIn(expression);
  return names !== undefined && (name === undefined || names.size === 0 || names.has(name));
}
