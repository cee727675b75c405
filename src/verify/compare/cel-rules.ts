import { objectAt, valueAt, type Json } from '../../json.js';
import { keyOf } from '../../kubernetes/cel/expression.js';
import { CompileError } from '../../kubernetes/cel/library.js';
import { rulesOf, type Rule } from '../../kubernetes/cel/rules.js';
import { shownRule } from '../../kubernetes/cel/validate-rules.js';
import { ANYTHING, type Schema } from '../../kubernetes/schema/schema.js';
import type { Direction, FieldChange, Witness } from '../changes.js';
import { mapPair } from '../pair.js';
import { prove } from '../proofs/prove.js';
import { isObjectName } from '../witnesses/object-names.js';
import { nowAccepted, nowRefused } from '../witnesses/outcomes.js';
import { hintsOf } from '../witnesses/rule-hints.js';
import { findBreaches, type RuleSearch } from '../witnesses/rule-search.js';
import { changeIn, type Comparator, type Comparison, type Field } from './field.js';

/** How many values that break a rule are tried in a whole object. */
const WITNESS_TRIES = 6;
const LONGEST_NAME = 253;
const IDENTITY = [['apiVersion'], ['kind'], ['metadata', 'name']];

/** Each rule that only one side has is proven from the other side, or shown to matter, or left undecided. */
export const compareCelRules: Comparator = (field, comparison) => {
  if (field.schemas.every((schema) => !schema?.celRules)) return [];
  const [before, after] = mapPair(field.schemas, (schema) => schema ?? ANYTHING);
  const removed = rulesNotIn(before, after);
  const added = rulesNotIn(after, before);

  const narrowing = added.filter((rule) => !followsFrom(before, rule, after));
  const widening = removed.filter((rule) => !followsFrom(after, rule, before));
  const changes = narrowing.map((rule) => describe(rule, removed, 'narrowed', field, comparison));
  const isUndecided = changes.some((change) => change.kind === 'cel-rule' && !change.isShown);
  const loosened = widening.map((rule) => describe(rule, added, 'widened', field, comparison));
  // An undecided change shows both rules already.
  return [...changes, ...loosened.filter((change) => !isUndecided || (change.kind === 'cel-rule' && change.isShown))];
};

/** One that does not compile makes its CRD invalid, which is reported as that. */
function rulesNotIn(schema: Schema, other: Schema): Rule[] {
  const known = new Set(rulesOf(other).map(identityOf));
  return rulesOf(schema).filter((rule) => {
    const isNew = !known.has(identityOf(rule));
    known.add(identityOf(rule));
    return isNew && !(rule.compiled.fault instanceof CompileError);
  });
}

function identityOf({ compiled, source }: Rule): string {
  return compiled.expression ? keyOf(compiled.expression) : source.trim();
}

/** Whether the rule of `other` holds for all that `given` and its rules take. */
function followsFrom(given: Schema, rule: Rule, other: Schema): boolean {
  const { expression } = rule.compiled;
  const runsWheneverItDoes = (assumed: Rule): boolean =>
    !assumed.isTransition || (rule.isTransition && assumed.hasOptionalOldSelf === rule.hasOptionalOldSelf);
  const assumptions = rulesOf(given)
    .filter(runsWheneverItDoes)
    .flatMap(({ compiled }) => compiled.expression ?? []);
  return expression !== undefined && prove(expression, assumptions, { given, other });
}

function describe(
  rule: Rule,
  counterparts: readonly Rule[],
  direction: Direction,
  field: Field,
  comparison: Comparison,
): FieldChange {
  const witness = findWitness(rule, direction, field, comparison);
  const change = changeIn(field, comparison, {
    kind: 'cel-rule',
    direction,
    rule: shownRule(rule),
    counterparts: counterparts.map(shownRule),
    isTransition: rule.isTransition,
    isShown: witness !== 'not-found',
  });
  const at = direction === 'narrowed' ? [...rule.at, 'rule'] : change.at;
  return { ...change, at, findWitness: witness === 'not-found' ? undefined : () => witness };
}

function findWitness(
  rule: Rule,
  direction: Direction,
  { schemas, path }: Field,
  { witnesses }: Comparison,
): Witness | 'not-found' | 'not-served' {
  if (!rule.compiled.expression) return 'not-found';
  const [before, after] = mapPair(schemas, (schema) => schema ?? ANYTHING);
  const [accepting, refusing] = direction === 'narrowed' ? [before, after] : [after, before];
  const { strings, numbers } = hintsOf([...rulesOf(before), ...rulesOf(after)]);
  const ofEachLength = numbers
    .filter((length) => length > 0 && length <= LONGEST_NAME)
    .map((length) => 'a'.repeat(length));
  const names = ['other', ...strings, ...ofEachLength].filter(isObjectName);
  const complete: RuleSearch['complete'] = (value, values): Json => {
    if (path.length > 0) return value;
    const metadata = values.pick([witnesses.identity.metadata, { name: values.pick(names) }]);
    return { ...objectAt(value), ...witnesses.identity, metadata };
  };

  const isComplete = (value: Json): boolean =>
    path.length > 0 || IDENTITY.every((part) => valueAt(value, part) !== undefined);

  let tries = 0;
  for (const breach of findBreaches({ rule, accepting, refusing, complete, isComplete })) {
    const found = witnesses.findForBreach(path, breach, direction === 'narrowed' ? nowRefused : nowAccepted);
    if (found !== 'not-found' || ++tries >= WITNESS_TRIES) return found;
  }
  return 'not-found';
}
