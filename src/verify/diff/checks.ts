import once from 'lodash/once.js';
import { stringAt, type Json } from '../../json.js';
import { rulesOf, type Rule } from '../../kubernetes/cel/rules.js';
import { shownRule } from '../../kubernetes/cel/validate-rules.js';
import { isLater } from '../../kubernetes/schema/later-formats.js';
import type { Check, Violation } from '../../kubernetes/schema/validate-value.js';
import { FIRST_RELEASE } from '../../kubernetes/server.js';
import type { FieldChange } from '../changes.js';
import { hasSameRule } from '../fields/keywords.js';
import { keeps } from '../fields/treatment.js';
import { otherWriters } from '../fields/writers.js';
import { inDirection } from '../pair.js';
import { findCandidates, type Claim, type CandidateCounterexamples } from '../proofs/prove.js';
import { Breaches, containsNull } from '../counterexamples/breaches.js';
import { nowAccepted, nowRefused, type Shows } from '../counterexamples/outcomes.js';
import type { Candidate, SearchResult } from '../counterexamples/counterexamples.js';
import { changedCheck, namesOfShifted } from './changed-check.js';
import { changeIn, type Comparator, type Comparison } from './comparison.js';
import { deadRuleIn } from './dead-rules.js';
import { openConstraints } from './constraints.js';

/** How many values that miss a constraint are tried in a whole object. */
const COUNTEREXAMPLE_TRIES = 6;

/** Each check and rule that only one CRD has is proven from the other, or shown to matter, or left undecided. */
export const compareChecks: Comparator = (field, comparison) => {
  // No request reaches the checks of a version that is not served.
  if (comparison.intent.isBreakingCheck && !comparison.isServed) return [];
  const narrowing = openConstraints(field, 'narrowed').flatMap((constraint) =>
    settle({ field, direction: 'narrowed', constraint }, comparison),
  );
  if (!keeps(field.sides[0].own)) return narrowing;
  const widening = openConstraints(field, 'widened').flatMap((constraint) =>
    settleWidening({ field, direction: 'widened', constraint }, comparison),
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
  const { check, rule } = claim.constraint;
  const attempt = tryToProve(claim, comparison);
  if (!attempt) return [];
  const { breaches, early } = attempt;
  if (!check) return [ofRule(claim, rule, early ?? searchOn(claim, breaches, comparison), comparison)];
  // A value that the field's own schemas disagree on is enough, so the whole object is built only when asked for.
  const [breach] = early ? [] : breaches.confirmed('any');
  const shown = early ?? (breach ? undefined : searchOn(claim, breaches, comparison));
  return [ofCheck(claim, check, breach ?? shown, comparison)];
}

/** A value that misses a constraint, in the requests that show it. */
interface Shown {
  value: Json;
  witness: Exclude<SearchResult, 'not-found'>;
}

/** Undefined where it is proven. `early` is a counterexample that made a longer search for a proof needless. */
function tryToProve(claim: Claim, comparison: Comparison): { breaches: Breaches; early?: Shown } | undefined {
  const { counterexamples, budget, isServed } = comparison;
  let early: Shown | undefined;
  const breachesOf = (candidates: CandidateCounterexamples): Breaches =>
    new Breaches(claim, candidates, counterexamples.objects);
  const candidates = findCandidates(claim, budget, (some) => {
    early = isServed ? show(claim, breachesOf(some).confirmed('suggested'), comparison) : undefined;
    return early !== undefined;
  });
  return candidates && { breaches: breachesOf(candidates), early };
}

/** The change holds on to one value and not to the solver, which takes far more memory. It proves again if it must. */
function ofCheck(
  claim: Claim,
  constraint: Check,
  found: Candidate | Shown | undefined,
  comparison: Comparison,
): FieldChange {
  const { field, direction } = claim;
  const check = changedCheck(claim, constraint);
  if (!found) return changeIn(field, comparison, { kind: 'undecided-rule', direction, check });
  const search = once((): SearchResult => {
    const shown = 'witness' in found ? found : show(claim, [found], comparison);
    const attempt = shown ? undefined : tryToProve(claim, comparison);
    return (
      (shown ?? attempt?.early ?? (attempt && searchOn(claim, attempt.breaches, comparison)))?.witness ?? 'not-found'
    );
  });
  const holdsNull = direction === 'widened' && containsNull(found.value);
  return changeIn(field, comparison, { kind: 'value', direction, example: found.value, holdsNull, check }, search);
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

/** With a `way`, the candidates are not known to miss the constraint, so the API server has to reject them for it. */
function show(
  { field, direction, constraint }: Claim,
  candidates: Iterable<Candidate>,
  { counterexamples }: Comparison,
  way?: 'plain' | 'stored',
): Shown | undefined {
  const { schema, check, rule } = constraint;
  const isMeant = (violation: Violation): boolean =>
    check ? violation.message === check.message && (violation.schema ?? schema) === schema : violation.rule === rule;
  const isRefused: Shows = (responses) =>
    nowRefused(responses) && (!way || responses[1].violations?.some(isMeant) === true);
  const search = {
    path: field.path,
    isMeant,
    release: check && isLater(check) ? FIRST_RELEASE[check.feature] : undefined,
    shows: direction === 'narrowed' ? isRefused : nowAccepted,
    way: way === 'stored' ? way : undefined,
  };
  for (const candidate of firstOf(candidates, COUNTEREXAMPLE_TRIES)) {
    const witness = counterexamples.find({ ...search, candidates: [candidate] });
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
