import difference from 'lodash/difference.js';
import isEqual from 'lodash/isEqual.js';
import partition from 'lodash/partition.js';
import { isObject, valueAt, type Json } from '../../json.js';
import { validateRules } from '../../kubernetes/cel/validate-rules.js';
import { applyDefaults, defaultedProperties, KEEP_ALL, prune } from '../../kubernetes/schema/prune.js';
import { altered, ANYTHING, hasJunctors, type Schema } from '../../kubernetes/schema/schema.js';
import { accepts, entriesOf, violations } from '../../kubernetes/schema/validate-value.js';
import type { BrokenRule, Direction, FieldChange } from '../changes.js';
import { mapPair, type Pair } from '../pair.js';
import { groupOf, type FieldGroup } from '../witnesses/field-group.js';
import { isObjectName } from '../witnesses/object-names.js';
import { nowAccepted, nowRefused } from '../witnesses/outcomes.js';
import { Representatives } from '../witnesses/representatives.js';
import { deadRuleIn } from './dead-rules.js';
import { changeIn, type Comparison, type Field } from './field.js';
import { isNullValidated } from './nulls.js';
import { hasSameValueRules } from './same-rules.js';
import { suppositionsFor } from './shape-combinations.js';
import { undecidedRule } from './undecided.js';

/** How many of the differing values are tried for a witness. */
const WITNESS_TRIES = 8;

/** Values that only one CRD accepts, all because of the same rule. */
interface Disagreement {
  direction: Direction;
  /** Set for widened values only: that a null gets through is a smaller matter than any other value. */
  holdsNull: boolean;
  rule: BrokenRule;
  values: [Json, ...Json[]];
}

/** The field with those that junctors link to it. Undefined where its rules are written alike, and need no search. */
export function groupToSearch({ path, schemas }: Field, { budget }: Comparison): FieldGroup | undefined {
  const written = mapPair(schemas, (schema) => schema ?? ANYTHING);
  // A custom resource is an object, so adding that type to the root is no reason for a search.
  const meant = path.length === 0 ? mapPair(written, (schema) => altered(schema, { type: 'object' })) : written;
  return hasSameValueRules(...meant) && !defaultsCanTip(written) ? undefined : groupOf(written, budget);
}

/** A new default can put an object over its `maxProperties`, or into another branch of a junctor. */
function defaultsCanTip([before, after]: Pair<Schema>): boolean {
  const countsKeys = hasJunctors(after) || after.maxProperties !== undefined || after.enum !== undefined;
  return countsKeys && !isEqual(defaultedKeys(before), defaultedKeys(after));
}

function defaultedKeys(schema: Schema): string[] {
  return [...defaultedProperties(schema).keys()];
}

function newDefaultsInJunctors({ full: [before, after], inJunctors }: FieldGroup): string[] {
  const isSpokenOf = (key: string): boolean =>
    inJunctors[1].some(({ required, properties }) => required?.includes(key) === true || properties?.has(key) === true);
  return difference(defaultedKeys(after), defaultedKeys(before)).filter(isSpokenOf);
}

/** Finds the values that only one CRD accepts in a field. */
export function compareValues(field: Field, group: FieldGroup, comparison: Comparison): FieldChange[] {
  const disagreements = findDisagreements(field, group, comparison);
  const deadRule = disagreements.length > 0 ? deadRuleIn(group.full[0]) : undefined;
  if (!deadRule) {
    const found = disagreements.map((disagreement) => toChange(disagreement, field, comparison));
    const undecided = findUndecided(disagreements, field, group, comparison);
    return undecided ? [...found, changeIn(field, comparison, { kind: 'undecided-rule', ...undecided })] : found;
  }

  // All that a dead rule now lets through is one change.
  const [widened, narrowed] = partition(disagreements, ({ direction }) => direction === 'widened');
  const changes = narrowed.map((disagreement) => toChange(disagreement, field, comparison));
  const revived = widened.flatMap(({ values, holdsNull }) => (holdsNull ? [] : values));
  const [example] = revived;
  if (example === undefined) return changes;
  const search = { values: () => revived.slice(0, WITNESS_TRIES), shows: nowAccepted };
  return [changeIn(field, comparison, { kind: 'dead-rule-revived', example, rule: deadRule }, search), ...changes];
}

/** What may differ beyond the values that were found. A widening that was found must not hide a narrowing that was not. */
function findUndecided(
  found: Disagreement[],
  field: Field,
  group: FieldGroup,
  comparison: Comparison,
): { direction: Direction; rule: string } | undefined {
  const shows = (some: Disagreement[], wanted: Direction): boolean =>
    some.some(({ direction, holdsNull }) => direction === wanted && !holdsNull);
  if (shows(found, 'narrowed')) return undefined;
  const supposed = suppositionsFor(group).map(({ matching, schemas }) => ({
    matching,
    disagreements: findDisagreements(field, groupOf(schemas, comparison.budget), comparison),
  }));

  for (const direction of ['narrowed', 'widened'] as const) {
    if (shows(found, direction)) return undefined;
    const rule = undecidedRule(group, direction);
    if (rule) return { direction, rule: `${rule} is on one side only` };
    const tipping = direction === 'narrowed' ? newDefaultsInJunctors(group)[0] : undefined;
    if (tipping !== undefined) return { direction, rule: `a junctor speaks of ${tipping}, which now has a default` };
    const matching = supposed.find(({ disagreements }) => shows(disagreements, direction))?.matching;
    if (matching)
      return { direction, rule: `a string that fits ${matching.join(' and ')} would be treated differently` };
  }
  return undefined;
}

function findDisagreements(field: Field, group: FieldGroup, comparison: Comparison): Disagreement[] {
  const [before, after] = group.reduced;
  const hasDefaults = group.full.some((schema) => defaultedKeys(schema).length > 0);
  const byCause = new Map<string, Disagreement>();
  for (const value of candidates(field, group, comparison)) {
    comparison.budget.spendOn(group.allSchemas);
    if (value === null && !isNullValidated(field)) continue;
    // The server validates what it has given its defaults.
    const [was, is] =
      hasDefaults && value !== null ? mapPair(group.full, (schema) => applyDefaults(schema, value)) : [value, value];
    const acceptedBefore = accepts(before, was);
    if (acceptedBefore === accepts(after, is)) continue;

    const [violation] = acceptedBefore ? violations(after, is) : violations(before, was);
    const rule = { path: violation?.path ?? [], message: violation?.message ?? '' };
    const direction = acceptedBefore ? 'narrowed' : 'widened';
    const holdsNull = direction === 'widened' && containsNull(value);
    const cause = JSON.stringify([direction, holdsNull, rule]);
    const known = byCause.get(cause);
    if (known) known.values.push(value);
    else byCause.set(cause, { direction, holdsNull, rule, values: [value] });
  }
  return [...byCause.values()];
}

function candidates({ path }: Field, group: FieldGroup, { budget, witnesses }: Comparison): Json[] {
  const representatives = new Representatives(budget);
  const [top] = path;
  // What an object passes before it has its defaults says nothing of what it passes with them.
  const defaulted = newDefaultsInJunctors(group);
  const given = top === undefined ? witnesses.identity : {};
  const lackingDefaults = defaulted.length > 0 ? representatives.objects(group, given, defaulted) : [];
  if (top === undefined) return [...representatives.objects(group, given), ...lackingDefaults];
  if (top === 'metadata') return representatives.of(group).filter(isObjectName);
  if (top === 'apiVersion' || top === 'kind') return [valueAt(witnesses.identity, path) ?? null];
  return [...representatives.of(group), ...lackingDefaults];
}

function toChange(
  { direction, holdsNull, rule, values }: Disagreement,
  field: Field,
  comparison: Comparison,
): FieldChange {
  // A bound may only take over from a CEL rule, which refused the same values.
  const [before] = field.schemas;
  const metOldRules = (value: Json): boolean => validateRules(before, value).violations.length === 0;
  const isRuled =
    direction === 'narrowed' && before?.celRules !== undefined && values.every((value) => !isObject(value));
  const passed = isRuled ? values.filter(metOldRules) : values;
  const [example] = passed;
  if (example === undefined) {
    const cause = `it ${rule.message}, where a CEL rule stood`;
    return changeIn(field, comparison, { kind: 'undecided-rule', direction, rule: cause });
  }

  // Strict validation would refuse a witness for a field that only the second CRD declares.
  const asStoredBefore = direction === 'narrowed' ? [prune(field.pruning[0].own ?? KEEP_ALL, example)] : [];
  const search = {
    values: () => [...asStoredBefore, ...passed.slice(0, WITNESS_TRIES)],
    shows: direction === 'narrowed' ? nowRefused : nowAccepted,
  };
  return changeIn(field, comparison, { kind: 'value', direction, example, holdsNull, rule }, search);
}

function containsNull(value: Json): boolean {
  return value === null || entriesOf(value).some(([, inner]) => containsNull(inner));
}
