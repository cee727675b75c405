import type { Environment } from '@marcbachmann/cel-js';
import once from 'lodash/once.js';
import { LIMITS } from '../../limits.js';
import { partsOf, type Expression } from './expression.js';
import { overloadsOf } from './functions.js';
import { cel, NotModelled } from './library.js';
import { toSource } from './lower.js';
import type { CelType } from './types.js';
import { fail, Opaque, typeNameOf, type Value } from './values.js';

/** `unknown` where the rule needs something that is not modelled, or more work than the limit allows. */
export type Verdict = 'holds' | 'fails' | 'unknown';

export type Program = (variables: Record<string, Value>) => Verdict;

/** Errors by which the evaluator says that it lacks an overload. Only on a value of type dyn can the server's too. */
const LACKS_OVERLOAD = ['no_such_overload', 'no_matching_overload', 'unsupported_type'];

/** The evaluation that is under way. The evaluator gives its functions no context of their own. */
const current = { stepsLeft: 0, isInDoubt: false };

export function toProgram(expression: Expression): Program {
  const prepare = once(() => {
    const run = environment().parse(toSource(expression));
    return run.check().valid ? run : undefined;
  });
  const hasDyn = once(() => partsOf(expression).some(({ type }) => type.name === 'dyn'));
  return (variables) => {
    Object.assign(current, { stepsLeft: LIMITS.ruleSteps, isInDoubt: false });
    try {
      const run = prepare();
      if (!run) return 'unknown';
      return run(variables) === true ? 'holds' : 'fails';
    } catch (error) {
      if (!(error instanceof cel().EvaluationError) || current.isInDoubt) return 'unknown';
      return LACKS_OVERLOAD.includes(error.code) && !hasDyn() ? 'unknown' : 'fails';
    }
  };
}

/** With the few functions that `toSource` writes. */
const environment = once((): Environment => {
  const options = {
    unlistedVariablesAreDyn: true,
    enableOptionalTypes: true,
    homogeneousAggregateLiterals: false,
    limits: { maxDepth: 2000 },
  };
  const functions = {
    'invoke(string, dyn): dyn': invoke,
    'has_field(dyn, string): bool': hasField,
    'counted(dyn): dyn': counted,
    'keys_of(dyn): dyn': keysOf,
    'to_map(dyn): dyn': (entries: [Value, Value][]) => toMap(entries),
    'merged(dyn): dyn': (maps: Map<Value, Value>[]) => toMap(maps.flatMap((map) => [...map])),
  };
  const created = new (cel().Environment)(options).registerType('Opaque', Opaque);
  for (const [signature, handler] of Object.entries(functions))
    created.registerFunction(signature, { handler, async: false });
  return created;
});

function invoke(name: string, args: Value[]): Value {
  const overload = overloadsOf(name).find(
    ({ parameters }) => parameters.length === args.length && parameters.every((type, at) => isOfType(args[at], type)),
  );
  if (!overload?.run) return fail(`no overload of ${name} takes these values`);
  const result = notingDoubt(() => {
    spend(args.reduce<number>((steps, value) => steps + weightOf(value), 1));
    return overload.run?.(...(args as never[]));
  });
  counted(result);
  return result;
}

function isOfType(value: Value, { name }: CelType): boolean {
  return name.length === 1 || name === 'dyn' || name === typeNameOf(value);
}

/** `||` may go on to return another error, which then says nothing either. */
function notingDoubt(action: () => Value): Value {
  try {
    return action();
  } catch (error) {
    current.isInDoubt ||= !(error instanceof cel().EvaluationError);
    throw error;
  }
}

function weightOf(value: Value): number {
  if (typeof value === 'string') return value.length / 10;
  if (Array.isArray(value)) return value.length;
  return value instanceof Map ? value.size : 0;
}

function spend(steps: number): void {
  current.stepsLeft -= steps;
  if (current.stepsLeft < 0) throw new NotModelled('so much work');
}

function counted(value: Value): Value {
  notingDoubt(() => spend(weightOf(value)));
  return value;
}

function hasField(of: Value, field: string): boolean {
  if (of instanceof cel().Optional) return of.hasValue() && hasField(of.value(), field);
  return of instanceof Map ? of.has(field) : fail(`no such key: ${field}`);
}

function keysOf(range: Value): Value[] {
  if (Array.isArray(range)) return range.map((_item, index) => BigInt(index));
  return range instanceof Map ? [...range.keys()] : fail('not a list or a map');
}

function toMap(entries: [Value, Value][]): Map<Value, Value> {
  const map = new Map(entries);
  return map.size === entries.length ? map : fail('a key is repeated');
}
