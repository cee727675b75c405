import { operandsOf, type Expression } from '../../kubernetes/cel/expression.js';
import { BOOL, DYN } from '../../kubernetes/cel/types.js';
import { asSum } from './unions.js';

// Forms of an expression that mean the same, and that the prover can take apart.

function call(name: string, type: Expression['type'], ...args: Expression[]): Expression {
  return { kind: 'call', name, args, type };
}

/** `a.?b.c` as the condition `has(a.b) && has(a.b.c)`, and the value `a.b.c`. */
function withoutOptional(expression: Expression): { isSet: Expression; value: Expression } | undefined {
  if (expression.kind !== 'select' || !expression.isOptional) return undefined;
  const { of, field, type } = expression;
  const above = of.type.name === 'optional' ? withoutOptional(of) : { isSet: undefined, value: of };
  if (!above) return undefined;
  const has: Expression = { kind: 'has', of: above.value, field, type: BOOL };
  const no: Expression = { kind: 'literal', value: false, type: BOOL };
  return {
    isSet: above.isSet ? call('?:', BOOL, above.isSet, has, no) : has,
    value: { kind: 'select', of: above.value, field, isOptional: false, type: type.parameters[0] ?? DYN },
  };
}

/** Writes `hasValue`, `value` and `orValue` of an optional field with `has`, and a count of fields as a sum. */
export function withPlainFields(written: Expression): Expression {
  const expression = asSum(written) ?? written;
  if (expression.kind !== 'call') return expression;
  const [receiver, fallback] = expression.args;
  const plain = receiver && withoutOptional(receiver);
  if (plain && expression.name === '.hasValue') return plain.isSet;
  if (plain && expression.name === '.value') return plain.value;
  if (plain && expression.name === '.orValue' && fallback)
    return call('?:', expression.type, plain.isSet, plain.value, fallback);
  return expression;
}

const LAZY = ['&&', '||', '?:', '.or', '.orValue'];

/** The operands without which it has no value. */
export function neededOperands(expression: Expression): Expression[] {
  if (expression.kind === 'loop') return [expression.range];
  return expression.kind === 'call' && LAZY.includes(expression.name) ? [] : operandsOf(expression);
}

/** `f(c ? a : b)` as `c ? f(a) : f(b)`. Undefined where it holds no such choice. */
export function withChoiceOutside(written: Expression): [Expression, Expression, Expression] | undefined {
  const expression = withPlainFields(written);
  if (expression.kind === 'call' && expression.name === '?:')
    return expression.args as [Expression, Expression, Expression];
  if (expression.kind !== 'call' && expression.kind !== 'loop') return undefined;

  for (const operand of neededOperands(expression)) {
    const [condition, whenTrue, whenFalse] = withChoiceOutside(operand) ?? [];
    if (!condition || !whenTrue || !whenFalse) continue;
    const replaced = (branch: Expression): Expression =>
      expression.kind === 'loop'
        ? { ...expression, range: branch }
        : { ...expression, args: expression.args.map((each) => (each === operand ? branch : each)) };
    return [condition, replaced(whenTrue), replaced(whenFalse)];
  }
  return undefined;
}
