import once from 'lodash/once.js';
import { stringAt, type Json } from '../../json.js';
import { rulesOf, type Rule } from '../../kubernetes/cel/rules.js';
import { shownRule } from '../../kubernetes/cel/validate-rules.js';
import type { Check, Violation } from '../../kubernetes/schema/validate-value.js';
import type { FieldChange } from '../changes.js';
import { hasSameRule } from '../fields/keywords.js';
import { keeps } from '../fields/treatment.js';
import { otherWriters } from '../fields/writers.js';
import { inDirection } from '../pair.js';
import { doubtsAbout, type Claim, type Doubts } from '../proofs/prove.js';
import { Breaches, containsNull } from '../witnesses/breaches.js';
import { nowAccepted, nowRefused, type Shows } from '../witnesses/outcomes.js';
import type { Candidate, Finding } from '../witnesses/witnesses.js';
import { changedCheck, namesOfShifted } from './changed-check.js';
import { changeIn, type Comparator, type Comparison } from './comparison.js';
import { deadRuleIn } from './dead-rules.js';
import { openDemands } from './demands.js';

/** How many values that miss a demand are tried in a whole object. */
const WITNESS_TRIES = 6;

/** Each check and rule that only one CRD has is proven from the other, or shown to matter, or left undecided. */
export const compareChecks: Comparator = (field, comparison) => {
  // No request reaches the checks of a version that is not served.
  if (comparison.intent.isGate && !comparison.isServed) return [];
  const narrowing = openDemands(field, 'narrowed').flatMap((demand) =>
    settle({ field, direction: 'narrowed', demand }, comparison),
  );
  if (!keeps(field.sides[0].own)) return narrowing;
  const widening = openDemands(field, 'widened').flatMap((demand) =>
    settleWidening({ field, direction: 'widened', demand }, comparison),
  );

  // An undecided rule is shown with the one that it took the place of.
  const isUndecidedRule = (change: FieldChange): boolean => change.kind === 'cel-rule' && !change.isShown;
  const told = narrowing.some(isUndecidedRule) ? widening.filter((change) => !isUndecidedRule(change)) : widening;
  return [
    ...narrowing,
    ...withDeadRuleAsOne(told, field.schemas[0] && told.length > 0 ? deadRuleIn(field.schemas[0]) : undefined),
  ];
};

/** All that a dead rule now lets through is one change. */
function withDeadRuleAsOne(changes: FieldChange[], rule: ReturnType<typeof deadRuleIn>): FieldChange[] {
  if (!rule) return changes;
  const first = changes.find((change) => change.kind === 'value' && !change.holdsNull);
  return first?.kind === 'value' ? [{ ...first, kind: 'dead-rule-revived', rule }] : [];
}

/** That a null gets through is a smaller matter than any other value, and is told only where no other does. */
function settleWidening(claim: Claim, comparison: Comparison): FieldChange[] {
  const changes = settle(claim, comparison);
  const isOfNull = changes.some((change) => change.kind === 'value' && change.holdsNull);
  const ofOthers = isOfNull ? settle({ ...claim, leavesNullsOut: true }, comparison) : [];
  return ofOthers.length > 0 ? ofOthers : changes;
}

/** No change where the claim is proven. */
export function settle(claim: Claim, comparison: Comparison): FieldChange[] {
  const { witnesses, budget } = comparison;
  const { check, rule } = claim.demand;
  let early: Shown | undefined;
  const breachesOf = (doubts: Doubts): Breaches => new Breaches(claim, doubts, witnesses.objects);
  const areFounded = (some: Doubts): boolean => {
    early = comparison.isServed ? show(claim, breachesOf(some).confirmed('suggested'), comparison) : undefined;
    return early !== undefined;
  };
  const doubts = doubtsAbout(claim, budget, areFounded);
  if (!doubts) return [];
  const breaches = breachesOf(doubts);
  const search = once(() => early ?? searchOn(claim, breaches, comparison));
  return [
    check
      ? ofCheck(claim, check, early ? undefined : breaches, search, comparison)
      : ofRule(claim, rule, search(), comparison),
  ];
}

/** A value that misses a demand, in the requests that show it. */
interface Shown {
  value: Json;
  witness: Exclude<Finding, 'not-found'>;
}

/** A value that the field's own schemas disagree on is enough, so that the whole object is built only when asked for. */
function ofCheck(
  claim: Claim,
  demanded: Check,
  breaches: Breaches | undefined,
  search: () => Shown | undefined,
  comparison: Comparison,
): FieldChange {
  const { field, direction } = claim;
  const [breach] = breaches?.confirmed('any') ?? [];
  const example = (breach ?? search())?.value;
  const check = changedCheck(claim, demanded);
  if (example === undefined) return changeIn(field, comparison, { kind: 'undecided-rule', direction, check });
  const holdsNull = direction === 'widened' && containsNull(example);
  const difference = { kind: 'value', direction, example, holdsNull, check } as const;
  return changeIn(field, comparison, difference, () => search()?.witness ?? 'not-found');
}

function ofRule(
  { field, direction }: Claim,
  rule: Rule,
  shown: Shown | undefined,
  comparison: Comparison,
): FieldChange {
  const [other, own] = inDirection(field.schemas, direction);
  const counterparts = rulesOf(other)
    .filter((each) => !hasSameRule(own, each))
    .map(shownRule);
  const at = direction === 'narrowed' ? [...rule.at, 'rule'] : field.at;
  const difference = {
    kind: 'cel-rule',
    direction,
    rule: shownRule(rule),
    counterparts,
    isKept: hasSameRule(other, rule),
    nowSees: hasSameRule(other, rule) ? namesOfShifted(field) : [],
    ownMessage: stringAt(rule.written, 'message').trim(),
    isTransition: rule.isTransition,
    isShown: shown !== undefined,
  } as const;
  return changeIn({ at, name: field.name, path: field.path }, comparison, difference, shown && (() => shown.witness));
}

function searchOn(claim: Claim, breaches: Breaches, comparison: Comparison): Shown | undefined {
  const shown = show(claim, breaches.confirmed('any'), comparison);
  if (shown || claim.direction === 'widened' || !comparison.isServed) return shown;
  // What the field's own schemas do not show may show on a value from another version, or in a whole request.
  const hasOthers = otherWriters(claim.field).length > 0;
  const fromOthers = hasOthers ? show(claim, breaches.suggested(), comparison, 'stored') : undefined;
  return fromOthers ?? show(claim, breaches.suggested(), comparison, 'plain');
}

/** With a `way`, the candidates are not known to miss the demand, so the server has to refuse them for it. */
function show(
  { field, direction, demand }: Claim,
  candidates: Iterable<Candidate>,
  { witnesses }: Comparison,
  way?: 'plain' | 'stored',
): Shown | undefined {
  const { schema, check, rule } = demand;
  const isMeant = (violation: Violation): boolean =>
    check ? violation.message === check.message && (violation.schema ?? schema) === schema : violation.rule === rule;
  const isRefused: Shows = (responses) =>
    nowRefused(responses) && (!way || responses[1].violations?.some(isMeant) === true);
  const search = {
    path: field.path,
    isMeant,
    shows: direction === 'narrowed' ? isRefused : nowAccepted,
    way: way === 'stored' ? way : undefined,
  };
  for (const candidate of firstOf(candidates, WITNESS_TRIES)) {
    const witness = witnesses.find({ ...search, candidates: [candidate] });
    if (witness !== 'not-found') return { value: candidate.value, witness };
  }
  return undefined;
}

function* firstOf<Item>(items: Iterable<Item>, most: number): Iterable<Item> {
  let left = most;
  for (const item of items) {
    yield item;
    if (--left === 0) return;
  }
}
