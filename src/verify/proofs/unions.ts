import { partsOf, type Expression, type ExpressionOf } from '../../kubernetes/cel/expression.js';
import { BOOL, hasFields, INT } from '../../kubernetes/cel/types.js';

// "Exactly one of these fields" is often written as a loop over `[has(self.a), has(self.b)]`. As a sum of ones and
// zeros, the prover can take it apart.

/** The expression with such a loop written as a sum. Undefined where it is none. */
export function asSum(expression: Expression): Expression | undefined {
  if (expression.kind === 'loop' && expression.name === 'exists_one') {
    const count = countOfMatches(expression);
    return count && { kind: 'call', name: '==', args: [count, integer(1)], type: BOOL };
  }
  const list = expression.kind === 'call' && /^\.?size$/.test(expression.name) ? expression.args[0] : undefined;
  return list?.kind === 'loop' && list.name === 'filter' ? countOfMatches(list) : undefined;
}

function countOfMatches({ range, variables, body: [condition] }: ExpressionOf<'loop'>): Expression | undefined {
  const [variable] = variables;
  if (range.kind !== 'list' || variable === undefined || variables.length > 1 || !condition) return undefined;
  // None of these can fail, so it does not matter in which order they are evaluated.
  const isPresenceTest = (item: Expression): boolean =>
    item.kind === 'has' && item.of.kind === 'variable' && hasFields(item.of.type);
  const isSimple = (part: Expression): boolean =>
    part.kind === 'literal' ||
    (part.kind === 'variable' && part.name === variable) ||
    (part.kind === 'call' && ['==', '!=', '!_'].includes(part.name));
  if (!range.items.every(isPresenceTest) || !partsOf(condition).every(isSimple)) return undefined;

  let sum = integer(0);
  for (const item of range.items) {
    const args = [withVariableAs(condition, item), integer(1), integer(0)];
    sum = { kind: 'call', name: '+', args: [sum, { kind: 'call', name: '?:', args, type: INT }], type: INT };
  }
  return sum;
}

function withVariableAs(expression: Expression, value: Expression): Expression {
  if (expression.kind === 'variable') return value;
  if (expression.kind !== 'call') return expression;
  return { ...expression, args: expression.args.map((argument) => withVariableAs(argument, value)) };
}

function integer(value: number): Expression {
  return { kind: 'literal', value: BigInt(value), type: INT };
}
