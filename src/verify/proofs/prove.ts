import sumBy from 'lodash/sumBy.js';
import uniqBy from 'lodash/uniqBy.js';
import type { Rule } from '../../kubernetes/cel/rules.js';
import { anywhereIn, type Schema } from '../../kubernetes/schema/schema.js';
import type { Check } from '../../kubernetes/schema/validate-value.js';
import { supports } from '../../kubernetes/server.js';
import type { Budget } from '../budget.js';
import type { Field } from '../fields/field.js';
import { EFFECTS, hasSameRule, identityOfRule } from '../fields/keywords.js';
import { dropsNullSooner, namesIn, staysRatcheted } from '../fields/shift.js';
import { takesNullOut } from '../fields/treatment.js';
import { inDirection, type Direction } from '../pair.js';
import { passesCheck } from './checks.js';
import { checkFacts, hasChecksOfParts, isValidated, plainFacts, ruleFacts, rulesAt } from './facts.js';
import { and, casesOf, implies, is, isNot, not, or, TRUE, type Formula } from './logic/formula.js';
import { Grounding, type Slots } from './logic/grounding.js';
import { Place } from './logic/place.js';
import { solve, type Model } from './logic/solve.js';
import { isSent, type View } from './logic/views.js';
import { verdictOf } from './rules.js';
import { TooHard, type Kind } from './values/tests.js';

// A proof shows that no request which one CRD accepts breaks a constraint of the other. It asks a solver for one that
// does, given the facts about what the first CRD accepts. For `maxLength: 5` becoming `maxLength: 9`, the fact is "at most
// 5 characters" and the goal "more than 9". Nothing meets both, so the constraint is proven.

/** Something that a schema asks of a value. */
export type Constraint = { schema: Schema } & ({ check: Check; rule?: undefined } | { rule: Rule; check?: undefined });

/** That a constraint of one CRD on a field is met in every request that the other accepts. */
export interface Claim {
  field: Field;
  direction: Direction;
  constraint: Constraint;
  /** Limits it to objects without a null. */
  leavesNullsOut?: boolean;
  /** Set for a constraint that is made of an unchanged value too. */
  isNeverRatcheted?: boolean;
}

/** An object that may show a claim to be false, with the places of the field in it and in the stored one. */
export interface CandidateCounterexample {
  model: Model;
  place: Place;
  stored: Place;
}

/** The objects that a proof could not rule out. */
export type CandidateCounterexamples = () => Iterable<CandidateCounterexample>;

/** Which rules and junctors a proof assumes: those that only one CRD has, all of the field, or also those above it. */
type Reach = 'changed' | 'inside' | 'around';

/** What a proof shows to be impossible. */
interface Question extends Pick<Claim, 'field' | 'direction'> {
  goal: (view: View, storedRoot: Place) => Formula;
  /** A null that the second CRD drops is reported as that, and is otherwise like no value. */
  nulls: 'all' | 'kept' | 'none';
  rule?: Rule;
}

/** Undefined where the claim is proven. Before it tries harder, it asks whether its candidates show the claim to be false. */
export function findCandidates(
  claim: Claim,
  budget: Budget,
  areConfirmed: (fromProof: CandidateCounterexamples) => boolean,
): CandidateCounterexamples | undefined {
  const goal = (view: View, storedRoot: Place): Formula => isRejected(claim, view, storedRoot);
  const question: Question = {
    ...claim,
    goal,
    rule: claim.constraint.rule,
    nulls: claim.leavesNullsOut ? 'none' : 'kept',
  };
  let isConfirmed = false;
  const fromProof = search(question, budget, (some) => (isConfirmed = areConfirmed(some)));
  const isOfUniqueItems =
    claim.constraint.rule && claim.direction === 'narrowed' && hasListTypes(claim.field.schemas[0]);
  return fromProof && !isConfirmed && isOfUniqueItems && isProvenCaseByCase(question, budget) ? undefined : fromProof;
}

const hasListTypes = anywhereIn(({ listType }) => listType === 'set' || listType === 'map');

/**
 * Each way to break a rule takes slots of a list, and all of them together can take too many. For
 * `self.filter(a, self.filter(b, a == b).size() > 1).size() == 0`, one case is an item that cannot be read, and the
 * other two equal items, which a set rules out.
 */
function isProvenCaseByCase(question: Question, budget: Budget): boolean {
  let count = 1;
  for (let index = 0; index < count; index++) {
    const goal: Question['goal'] = (view, storedRoot) => {
      const cases = casesOf(question.goal(view, storedRoot));
      count = cases.length;
      return cases[index] ?? TRUE;
    };
    if (search({ ...question, goal }, budget, () => false)) return false;
  }
  return true;
}

/** Whether the first CRD may take an object with that kind of value in a field. */
export function isPossible(field: Field, kind: Kind, budget: Budget): boolean {
  const goal = ({ place }: View): Formula => is(place, kind);
  return search({ field, direction: 'narrowed', goal, nulls: 'all' }, budget, () => false) !== undefined;
}

/** Whether a rule gives that value, and no error, on all that the first CRD accepts. */
export function alwaysGives(rule: Rule, value: boolean, field: Field, budget: Budget): boolean {
  const goal = (view: View, storedRoot: Place): Formula => {
    const { runs, holds, fails } = verdictOf(rule, view, storedRoot);
    return and(runs, not(value ? holds : fails));
  };
  return search({ field, direction: 'narrowed', goal, rule, nulls: 'kept' }, budget, () => false) === undefined;
}

function search(
  question: Question,
  budget: Budget,
  areConfirmed: (fromProof: CandidateCounterexamples) => boolean,
): CandidateCounterexamples | undefined {
  let fromProof: CandidateCounterexamples = () => [];
  const first = unlessTooHard(() => new Attempt(question, new Map()));
  if (!first) return fromProof;
  const ofGoal = first.grounding.moreSlots;
  const reaches = uniqBy(['changed', 'inside', 'around'] as const, (reach) => first.countAssumptions(reach));

  for (const reach of reaches) {
    // What is assumed may want more slots than the goal alone.
    let slots: Slots | undefined = ofGoal ?? new Map();
    for (let round = 0; slots && round < 2; round++) {
      if (areConfirmed(fromProof)) return fromProof;
      const given: Slots = slots;
      const outcome = unlessTooHard(() => {
        const attempt: Attempt = reach === 'changed' && given.size === 0 ? first : new Attempt(question, given);
        return { fromProof: attempt.solve(reach, budget), moreSlots: attempt.grounding.moreSlots };
      });
      if (outcome && !outcome.fromProof) return undefined;
      fromProof = outcome?.fromProof ?? fromProof;
      slots = outcome?.moreSlots;
    }
  }
  return fromProof;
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
  /** What the facts must leave possible. A migration may rightly find that a field could never have a value. */
  private readonly isThere: Formula;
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

    this.isThere = field.endpoints.isMigration ? TRUE : this.grounding.ground(isNot(this.place, 'absent'));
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

  solve(reach: Reach, budget: Budget): CandidateCounterexamples | undefined {
    const { grounding, place, storedRoot } = this;
    const { nulls } = this.question;
    const parts: Formula[] = [];
    for (const [each, rules] of this.rulesWithin(reach))
      parts.push(grounding.ground(and(checkFacts(each, true), ruleFacts(each, storedRoot, rules))));
    for (const each of grounding.flags.values())
      if (each.consequences) parts.push(grounding.ground(implies(each, each.consequences(grounding.tests))));
    // Facts bring up further places, which this loop then comes to.
    for (const each of grounding.tests.keys()) {
      const isDropped =
        typeof each.field.key === 'string' && takesNullOut(each.field.sides[1].own) && !dropsNullSooner(each.field);
      const mayBeNull = nulls === 'all' || (nulls === 'kept' && !isDropped);
      parts.push(grounding.ground(and(plainFacts(each), mayBeNull ? TRUE : isNot(each, 'null'))));
    }

    const models = solve(and(this.goal, ...parts), grounding, budget);
    // Anything follows from a contradiction, and one is most likely a fault in the facts.
    if (!models && !solve(and(this.isThere, ...parts), grounding, budget)) throw new TooHard();
    const stored = place.inStored(storedRoot);
    return (
      models &&
      function* () {
        for (const model of models()) yield { model, place, stored };
      }
    );
  }

  /** Or is the exact rule in question, which then reads other values. */
  private isChanged(rule: Rule, { field }: Place): boolean {
    const [, refusing] = inDirection(field.schemas, this.question.direction);
    const asked = this.question.rule;
    return !hasSameRule(refusing, rule) || (asked !== undefined && identityOfRule(asked) === identityOfRule(rule));
  }
}

/**
 * That the constraint rejects the request. The API server ratchets: an update may keep an invalid value that it leaves
 * unchanged. So if v2 stored a string that is too long for v1, an update through v1 that keeps it is no counterexample.
 */
export function isRejected(
  { field, direction, constraint, isNeverRatcheted }: Claim,
  view: View,
  storedRoot: Place,
): Formula {
  const { schema, check, rule } = constraint;
  const { releases, sides } = field.endpoints;
  // A write to /status runs all rules, and older releases ratchet none of them.
  const isRuleRatcheted = !sides[1].version.hasStatus || supports(releases.oldest, 'statusRatcheting');
  const mayBeRatcheted =
    !isNeverRatcheted &&
    direction === 'narrowed' &&
    (check ? !EFFECTS[check.keyword].isNeverRatcheted : !rule.isTransition && isRuleRatcheted);
  const validated = view.place.lineage.map(isValidated);
  const counts =
    mayBeRatcheted && validated.some((each) => each !== TRUE) && staysRatcheted(field) ? and(...validated) : TRUE;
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
