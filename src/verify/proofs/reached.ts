import { keyOf, type Expression } from '../../kubernetes/cel/expression.js';
import type { Rule } from '../../kubernetes/cel/rules.js';
import type { Budget } from '../budget.js';
import type { Field } from '../fields/field.js';
import { alwaysGives } from './prove.js';

/**
 * The part of a rule that runs on the custom resources which the first CRD accepts. If `strict` is a new field, that of
 * `!has(self.strict) || self.hosts.all(h, h != '')` is `!has(self.strict)`, so the loop costs nothing.
 */
export function reachedPart(expression: Expression, rule: Rule, field: Field, budget: Budget): Expression {
  if (expression.kind !== 'call' || !['||', '&&', '?:', '!_'].includes(expression.name)) return expression;
  const reached = (part: Expression): Expression => reachedPart(part, rule, field, budget);
  const [first, second, third] = expression.args;
  const isAlways = (value: boolean): boolean =>
    first !== undefined &&
    alwaysGives({ ...rule, source: keyOf(first), compiled: { expression: first } }, value, field, budget);

  if (first && second && third) {
    if (isAlways(true)) return { ...expression, args: [reached(first), reached(second)] };
    if (isAlways(false)) return { ...expression, args: [reached(first), reached(third)] };
  } else if (first && second && isAlways(expression.name === '||')) return reached(first);
  return { ...expression, args: expression.args.map(reached) };
}
