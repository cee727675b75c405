import { toField, valueAt, type Json } from '../json.js';
import { altered, ANYTHING, type Schema } from '../kubernetes/schema.js';
import { accepts, entriesOf, violations } from '../kubernetes/validate.js';
import { deadRuleIn } from './deliberate.js';
import { focusOn, type Focus, type Pair } from './focus.js';
import { Representatives } from './representatives.js';
import { named, nowAccepted, nowRefused, quoted, type Comparison, type Site } from './site.js';
import { spellsSame } from './same-spelling.js';
import { undecidedRule } from './undecided.js';
import { isObjectName } from './witness.js';

/** Reports the values that only one side accepts at a site. Returns the fields below it that this has covered. */
export function compareRules(site: Site, comparison: Comparison, nullIsDropped: boolean): Focus | undefined {
  const pair: Pair<Schema> = [site.schemas[0] ?? ANYTHING, site.schemas[1] ?? ANYTHING];
  const isRoot = site.path.length === 0;
  if (
    isRoot
      ? spellsSame(altered(pair[0], { type: 'object' }), altered(pair[1], { type: 'object' }))
      : spellsSame(...pair)
  )
    return undefined;

  const focus = focusOn(pair, comparison.budget);
  const differences = new Map<string, Json[]>();
  for (const value of candidates(site, focus, comparison)) {
    comparison.budget.spendOn(focus.judges);
    const [was, is] = focus.cut.map((schema) => accepts(schema, value));
    if (was === is || (value === null && nullIsDropped)) continue;
    const [violation] = violations(focus.cut[was ? 1 : 0], value);
    const reason = `${was ? '-' : holdsNull(value) ? '0' : '+'}${toField(violation?.path ?? [])} ${violation?.message}`;
    differences.set(reason, [...(differences.get(reason) ?? []), value]);
  }
  // All that a dead rule now lets through is one change.
  const deadRule = deadRuleIn(pair[0]);
  const revived = deadRule ? [...differences].filter(([reason]) => !reason.startsWith('-')) : [];
  const values = revived.flatMap(([reason, all]) => (reason.startsWith('+') ? all : []));
  if (values.length > 0) {
    const message = `${named(site)} now takes values such as ${quoted(values[0])}, where ${deadRule} refused all`;
    comparison.report(
      'dead-rule-changed',
      site,
      message,
      { values: values.slice(0, 8), shows: nowAccepted },
      comparison.exact ? { severity: 'error' } : {},
    );
  }
  for (const [reason, all] of differences)
    if (!revived.some(([other]) => other === reason)) reportDifference(site, reason, all, comparison);

  const undecided = differences.size === 0 ? undecidedRule(focus) : undefined;
  if (undecided) {
    comparison.report(
      'not-provable',
      site,
      `${named(site)} may take other values than before: ${undecided} is on one side only, and no value was found that shows a difference`,
    );
  }
  return focus;
}

function candidates({ path }: Site, focus: Focus, { budget, witnesses }: Comparison): Json[] {
  const representatives = new Representatives(budget);
  if (path.length === 0) return representatives.objects(focus, witnesses.head);
  if (path[0] === 'metadata') return representatives.of(focus).filter(isObjectName);
  return path[0] === 'apiVersion' || path[0] === 'kind'
    ? [valueAt(witnesses.head, path) ?? null]
    : representatives.of(focus);
}

function reportDifference(site: Site, reason: string, values: Json[], comparison: Comparison): void {
  const [direction, rule] = [reason[0], `${reason[1] === ' ' ? 'it' : site.field}${reason.slice(1)}`];
  const [name, example] = [named(site), site.path.length > 0 ? quoted(values[0]) : 'some content'];
  const probe = { values: values.slice(0, 8), shows: direction === '-' ? nowRefused : nowAccepted };
  if (direction === '-') {
    comparison.report('value-refused', site, `${name} now refuses ${example}: ${rule}`, probe);
  } else if (direction === '0') {
    comparison.report('null-accepted', site, `${name} now stores ${example}; before, ${rule}`, probe);
  } else {
    comparison.report('value-accepted', site, `${name} now takes ${example}; before, ${rule}`, probe);
  }
}

function holdsNull(value: Json): boolean {
  return value === null || entriesOf(value).some(([, inner]) => holdsNull(inner));
}
