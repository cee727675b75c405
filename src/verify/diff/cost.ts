import maxBy from 'lodash/maxBy.js';
import sumBy from 'lodash/sumBy.js';
import { CALL_LIMIT, COST_MARGIN } from '../../kubernetes/cel/evaluate.js';
import { isConstant, labelOf, operandsOf, type Expression } from '../../kubernetes/cel/expression.js';
import { hasRules, rulesOf, type Rule } from '../../kubernetes/cel/rules.js';
import { REQUEST_BUDGET, shownRule } from '../../kubernetes/cel/validate-rules.js';
import { ANYTHING, mapValues } from '../../kubernetes/schema/schema.js';
import type { FieldChange } from '../changes.js';
import type { Field } from '../fields/field.js';
import { namesIn } from '../fields/shift.js';
import { costOf } from '../proofs/cost.js';
import { reachedPart } from '../proofs/reached.js';
import { largestValues } from '../counterexamples/largest.js';
import { nowRefused } from '../counterexamples/outcomes.js';
import { changeIn, type Comparison } from './comparison.js';
import { openConstraints } from './constraints.js';

/** What objects leave unspent, under the assumption `rule-cost`. */
const HEADROOM = REQUEST_BUDGET / 10;

interface Costed {
  field: Field;
  rule: Rule;
  once: number;
  inAll: number;
}

/** A rule that holds still rejects an object on which it runs out of budget. One that is reported already is left out. */
export function findCostlyRules(
  root: Field,
  visited: readonly Field[],
  reported: readonly FieldChange[],
  comparison: Comparison,
): FieldChange[] {
  const failing = new Set(
    reported.flatMap((change) =>
      change.kind === 'cel-rule' && change.direction === 'narrowed' ? [change.at.join()] : [],
    ),
  );
  const asWritten = visited
    .filter(({ schemas }) => schemas[1]?.celRules)
    .flatMap((field) => openConstraints(field, 'narrowed').flatMap(({ rule }) => (rule ? costed(rule, field) : [])))
    .filter((each) => !failing.has([...each.rule.at, 'rule'].join()) && !costsAsBefore(each));
  const isCheap = sumBy(asWritten, 'inAll') <= Math.min(HEADROOM, CALL_LIMIT / COST_MARGIN);
  const added = isCheap ? asWritten : asWritten.map((each) => asReached(each, comparison));

  const tooCostly = added.filter(({ once }) => once > CALL_LIMIT / COST_MARGIN);
  const mayExceedBudget = sumBy(added, 'inAll') > HEADROOM && costOfAll(root) > REQUEST_BUDGET / COST_MARGIN;
  const costliest = tooCostly.length === 0 && mayExceedBudget ? maxBy(added, 'inAll') : undefined;
  return [...tooCostly, ...(costliest ? [costliest] : [])].map((each) => describe(each, comparison));
}

/** One that cannot be compiled here has no proof either. */
function costed(rule: Rule, field: Field): Costed[] {
  const { expression } = rule.compiled;
  return expression ? [{ field, rule, ...costOf(expression, field) }] : [];
}

function asReached(whole: Costed, { budget }: Comparison): Costed {
  const { field, rule } = whole;
  const { expression } = rule.compiled;
  return expression ? { ...whole, ...costOf(reachedPart(expression, rule, field, budget), field) } : whole;
}

function costOfAll(field: Field): number {
  const [, schema] = field.schemas;
  if (!schema || !hasRules(schema)) return 0;
  const named = [...(schema.properties?.keys() ?? [])].map((name) => field.below(name));
  const inside = [...named, ...(schema.items ? [field.items] : []), ...(mapValues(schema) ? [field.otherKeys] : [])];
  return sumBy(rulesOf(schema), (rule) => costed(rule, field)[0]?.inAll ?? Infinity) + sumBy(inside, costOfAll);
}

/** Under the assumption `rule-cost`. */
function costsAsBefore({ field, rule: { compiled } }: Costed): boolean {
  const shape = compiled.expression && shapeOf(compiled.expression);
  return rulesOf(field.schemas[0]).some(({ compiled: { expression } }) => expression && shapeOf(expression) === shape);
}

function shapeOf(expression: Expression): string {
  if (isConstant(expression)) return 'constant';
  const label = /^[<>=!]=?$/.test(labelOf(expression)) ? 'comparison' : labelOf(expression);
  return `${label}(${operandsOf(expression).map(shapeOf).join()})`;
}

function describe({ field, rule }: Costed, comparison: Comparison): FieldChange {
  const { counterexamples } = comparison;
  const names = rule.compiled.expression ? namesIn(rule.compiled.expression) : new Set<string>();
  const identity = field.parent ? undefined : counterexamples.objects.identity();
  function* candidates(): Iterable<{ value: ReturnType<typeof counterexamples.objects.valueAt> }> {
    for (const value of largestValues(field.schemas[0] ?? ANYTHING, names, counterexamples.objects.instances))
      yield { value: identity ? Object.assign({}, value, identity) : value };
  }
  const witness = counterexamples.find({
    path: field.path,
    candidates: candidates(),
    shows: (responses) =>
      nowRefused(responses) && responses[1].violations?.some((violation) => violation.rule === rule) === true,
  });
  const isShown = typeof witness === 'object';
  const subject = { at: [...rule.at, 'rule'], name: field.name, path: field.path };
  return changeIn(
    subject,
    comparison,
    { kind: 'rule-cost', rule: shownRule(rule), isShown },
    isShown ? () => witness : undefined,
  );
}
