import type { Overload } from './functions/overloads.js';
import type { CelType } from './values/types.js';
import type { Value } from './values/values.js';

export type Literal = string | bigint | number | boolean | null;

/** A rule that was parsed and checked. Spacing, quotes, parentheses and the names of loop variables are gone. */
export type Expression = { type: CelType } & (
  | { kind: 'literal'; value: Literal }
  /** Bytes, an unsigned integer or the name of a type, as CEL writes it. */
  | { kind: 'constant'; source: string; value: Value }
  | { kind: 'variable'; name: string }
  /** `field` is the name that the schema has, with no escapes. In `a.?b.c` both steps are optional, and one has the mark. */
  | { kind: 'select'; of: Expression; field: string; isOptional: boolean; hasQuestionMark: boolean }
  | { kind: 'has'; of: Expression; field: string }
  | { kind: 'index'; of: Expression; index: Expression; isOptional: boolean }
  /** A function or an operator. A method has its receiver as the first argument, and a dot before its name. */
  | { kind: 'call'; name: string; args: Expression[]; overloads: Overload[] }
  | { kind: 'list'; items: Expression[] }
  | { kind: 'map'; entries: [Expression, Expression][] }
  /** A macro such as `all` or `map`. Its `body` has the filter first, where there is one. */
  | { kind: 'loop'; name: string; range: Expression; variables: string[]; body: Expression[] }
);

export type ExpressionOf<Kind extends Expression['kind']> = Extract<Expression, { kind: Kind }>;

export function operandsOf(expression: Expression): Expression[] {
  switch (expression.kind) {
    case 'select':
    case 'has':
      return [expression.of];
    case 'index':
      return [expression.of, expression.index];
    case 'call':
      return expression.args;
    case 'list':
      return expression.items;
    case 'map':
      return expression.entries.flat();
    case 'loop':
      return [expression.range, ...expression.body];
    default:
      return [];
  }
}

/** The expression and all that is in it. */
export function partsOf(expression: Expression): Expression[] {
  const parts = [expression];
  for (const part of parts) parts.push(...operandsOf(part));
  return parts;
}

const CONVERSIONS = /^(int|uint|double|bool|string|bytes|duration|timestamp|type|dyn)$/;

/** Whether the API server works it out when it compiles the rule: a literal, or a list, a map or a conversion of such. */
export function isConstant(expression: Expression): boolean {
  const { kind } = expression;
  const mayBe = kind === 'call' ? CONVERSIONS.test(expression.name) : /^(literal|constant|list|map)$/.test(kind);
  return mayBe && operandsOf(expression).every(isConstant);
}

const keys = new WeakMap<Expression, string>();

/** Equal for two expressions that are the same but for their spelling. */
export function keyOf(expression: Expression): string {
  const key = keys.get(expression) ?? `${labelOf(expression)}(${operandsOf(expression).map(keyOf).join()})`;
  keys.set(expression, key);
  return key;
}

/** The type counts, since `self < oldSelf` orders timestamps otherwise than strings. */
export function labelOf(expression: Expression): string {
  const { kind, type } = expression;
  switch (expression.kind) {
    case 'literal':
      return `${type.name} ${JSON.stringify(String(expression.value))}`;
    case 'constant':
      return expression.source;
    case 'select':
      return `${expression.isOptional ? '?' : '.'}${JSON.stringify(expression.field)} ${type.name}`;
    case 'has':
      return `has ${JSON.stringify(expression.field)}`;
    case 'index':
      return `${expression.isOptional ? '?' : '.'}index ${type.name}`;
    case 'variable':
      return `${expression.name} ${type.name}`;
    case 'call':
      return expression.name === '.size' ? 'size' : expression.name;
    case 'loop':
      return `${expression.name} ${expression.variables.join()}`;
    default:
      return kind;
  }
}
