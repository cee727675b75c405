// Mirrors cel-go: interpreter/interpretable.go, and interpreter/runtimecost.go for what each step costs.
import { isConstant, type Expression, type ExpressionOf } from './expression.js';
import type { Overload } from './functions/overloads.js';
import { reckon } from './functions/prices.js';
import { macroOf, NEW_LIST, NEW_MAP } from './macros.js';
import { EvaluationError, fail, NotModelled, UnknownValueRead } from './values/errors.js';
import type { CelType } from './values/types.js';
import {
  hasUnknownItem,
  Optional,
  sizeOf,
  Struct,
  typeNameOf,
  UNKNOWN_ITEM,
  valueInMap,
  Whole,
  withUnknownItems,
  type Value,
} from './values/values.js';

/** What one rule may cost on one value. */
export const CALL_LIMIT = 1_000_000;
/** Costs are counted to within this factor, so that nearer to a limit the verdict is unknown. */
export const COST_MARGIN = 1.1;

export type Evaluation = { cost: number } & (
  | { result: 'value'; value: Value }
  | { result: 'error'; message: string }
  | { result: 'too-costly' }
  /** It needs something that is not modelled, or costs about as much as the limit. */
  | { result: 'unknown' }
  /** It reads a value that is filled in later. */
  | { result: 'skipped' }
);

/** Each gives its value when it is read, which may be an error. */
export type Variables = Record<string, () => Value>;

class TooCostly extends Error {}

export function evaluate(expression: Expression, variables: Variables = {}): Evaluation {
  const evaluator = new Evaluator({ ...variables });
  try {
    const value = evaluator.evaluate(expression);
    const { cost } = evaluator;
    return cost > CALL_LIMIT / COST_MARGIN ? { result: 'unknown', cost } : { result: 'value', value, cost };
  } catch (error) {
    const { cost } = evaluator;
    if (error instanceof EvaluationError) return { result: 'error', message: error.message, cost };
    if (error instanceof TooCostly) return { result: 'too-costly', cost };
    if (error instanceof NotModelled)
      return { result: error instanceof UnknownValueRead ? 'skipped' : 'unknown', cost };
    throw error;
  }
}

class Evaluator {
  cost = 0;

  constructor(private readonly variables: Variables) {}

  evaluate(expression: Expression): Value {
    switch (expression.kind) {
      case 'literal':
      case 'constant':
        return expression.value;
      case 'variable':
        this.spend(1);
        return (this.variables[expression.name] ?? fail(`${expression.name} has no value`))();
      case 'select':
        return this.lookUp(this.evaluate(expression.of), expression.field, expression.isOptional);
      case 'index':
        return this.lookUp(this.evaluate(expression.of), this.evaluate(expression.index), expression.isOptional);
      case 'has':
        return hasPart(this.evaluate(expression.of), expression.field);
      case 'list':
        this.spend(isConstant(expression) ? 0 : NEW_LIST);
        return expression.items.map((item) => this.evaluate(item));
      case 'map':
        this.spend(isConstant(expression) ? 0 : NEW_MAP);
        return new Map(expression.entries.map(([key, value]) => [this.evaluate(key), this.evaluate(value)]));
      case 'call':
        return this.call(expression);
      case 'loop':
        return this.loop(expression);
    }
  }

  private spend(cost: number): void {
    this.cost += cost;
    if (this.cost > CALL_LIMIT * COST_MARGIN) throw new TooCostly();
  }

  private lookUp(holder: Value, key: Value, isOptional: boolean): Value {
    const found = known(partOf(holder, key));
    this.spend(isOptional && found === undefined ? 0 : 1);
    if (isOptional) return new Optional(found);
    return found === undefined ? fail(Array.isArray(holder) ? 'index out of bounds' : 'no such key') : found;
  }

  private call(expression: ExpressionOf<'call'>): Value {
    const { name, args, overloads } = expression;
    const [first, second, third] = args as [Expression, Expression, Expression];
    if (name === '&&' || name === '||') return firstDecisive(args, name === '||', (each) => this.evaluate(each));
    if (name === '?:') return this.evaluate(asBool(this.evaluate(first)) ? second : third);
    if (name === '.or' || name === '.orValue') {
      const optional = this.evaluate(first) as Optional;
      if (optional.value === undefined) return this.evaluate(second);
      return name === '.or' ? optional : optional.value;
    }

    const values = args.map((argument) => this.evaluate(argument));
    const readsOnlyKeys = name === 'size' || name === '.size' || (name === 'in' && values[1] instanceof Map);
    if (!readsOnlyKeys && values.some(hasUnknownItem)) throw new UnknownValueRead();
    const { run, price } = overloads.find((each) => takes(each, values)) ?? fail('no such overload');
    // The API server works out constants beforehand, and makes a set of a constant list.
    const isFree = isConstant(expression) || (name === 'in' && second.kind === 'list' && isConstant(second));
    const extents = values.map((value) => ({ size: sizeOf(value) }));
    if (!isFree && !price.actual) this.spend(reckon(price.cost, extents));
    const result = run(...(values as never[]));
    if (price.actual) this.spend(price.actual(values, result));
    return result;
  }

  private loop(expression: ExpressionOf<'loop'>): Value {
    const { name, variables, body } = expression;
    const macro = macroOf(expression);
    const range = this.evaluate(expression.range);
    const rounds = roundsOver(range, variables.length);
    const [condition] = macro.conditions > 0 ? body : [];
    const [transform] = body.slice(macro.conditions);
    const passes = (values: readonly Value[]): boolean => {
      for (const [position, variable] of variables.entries()) this.variables[variable] = () => known(values[position]);
      this.spend(macro.cost.perItem);
      return !condition || asBool(this.evaluate(condition));
    };

    this.spend(macro.cost.once);
    if (name === 'all' || name === 'exists') return firstDecisive(rounds, name === 'exists', passes);
    const kept: [key: Value, result: Value][] = [];
    for (const values of rounds) {
      if (!passes(values)) continue;
      this.spend(macro.cost.perResult);
      kept.push([values[0], transform ? this.evaluate(transform) : values[0]]);
    }
    const collected = macro.collect(kept);
    if (hasUnknownItem(range) && typeof collected === 'object' && collected) withUnknownItems.add(collected);
    return collected;
  }
}

function asBool(value: Value): boolean {
  return typeof value === 'boolean' ? value : fail('no such overload');
}

/** `||` or `&&` over any number of operands. An error counts only if no other operand decides. */
function firstDecisive<Operand>(
  operands: readonly Operand[],
  decisive: boolean,
  valueOf: (operand: Operand) => Value,
): boolean {
  let fault: EvaluationError | NotModelled | undefined;
  for (const operand of operands) {
    try {
      if (asBool(valueOf(operand)) === decisive) return decisive;
    } catch (error) {
      if (error instanceof NotModelled) fault = error;
      else if (error instanceof EvaluationError) fault ??= error;
      else throw error;
    }
  }
  if (fault) throw fault;
  return !decisive;
}

function known(value: Value): Value {
  if (value === UNKNOWN_ITEM) throw new UnknownValueRead();
  return value;
}

function hasPart(holder: Value, key: string): boolean {
  try {
    return partOf(holder, key) !== undefined;
  } catch (error) {
    if (error instanceof UnknownValueRead) return true;
    throw error;
  }
}

/** Undefined where it has none. */
function partOf(holder: Value, key: Value): Value {
  if (holder instanceof Optional) return holder.value === undefined ? undefined : partOf(holder.value, key);
  if (holder instanceof Struct) return holder.field(String(key));
  if (holder instanceof Map) return valueInMap(holder, asKey(key));
  // A scalar has no fields, and asking whether it has one is no error.
  if (!Array.isArray(holder)) return undefined;
  const index = key instanceof Whole ? key.value : key;
  return typeof index === 'bigint' || Number.isInteger(index) ? holder[Number(index)] : fail('no such key');
}

function asKey(key: Value): Value {
  if (key === null || key instanceof Uint8Array) throw new NotModelled(`${typeNameOf(key)} as the key of a map`);
  return key;
}

/** The values of the loop's variables in each round. */
function roundsOver(range: Value, variables: number): Value[][] {
  if (range instanceof Optional) return range.value === undefined ? [] : [[range.value]];
  if (range instanceof Map) return [...(range as Map<Value, Value>)];
  if (range instanceof Struct) throw new NotModelled('a loop over an object');
  if (!Array.isArray(range)) return fail('no such overload');
  return range.map((item: Value, index) => (variables === 1 ? [item] : [BigInt(index), item]));
}

function takes({ parameters }: Overload, values: readonly Value[]): boolean {
  return parameters.every((type, position) => isOfType(values[position], type));
}

function isOfType(value: Value, { name }: CelType): boolean {
  return name.length === 1 || name === 'dyn' || name === typeNameOf(value);
}
