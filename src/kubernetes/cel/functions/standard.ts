// Mirrors cel-go: common/stdlib/standard.go, and the optional types of cel/library.go.
import { fail, NotModelled } from '../values/errors.js';
import {
  compare,
  equals,
  Opaque,
  Optional,
  sizeOf,
  Struct,
  typeNameOf,
  unorderedLists,
  valueInMap,
  Whole,
  type Value,
} from '../values/values.js';
import { COMPARISON, reading, UNIT, type Functions, type Price } from './prices.js';

const NUMBERS = ['int', 'uint', 'double'];

/** For each comparison, whether it holds for that result of `compare`. */
export const ORDERS = new Map<string, (sign: number) => boolean>([
  ['<', (sign) => sign < 0],
  ['<=', (sign) => sign <= 0],
  ['>', (sign) => sign > 0],
  ['>=', (sign) => sign >= 0],
]);

function comparisons([operator, holds]: [string, (sign: number) => boolean]): Functions {
  const run = (a: Value, b: Value): boolean =>
    Number.isNaN(compare(a, b)) ? fail('NaN has no order') : holds(compare(a, b));
  const pairs = [
    ...['bool', 'duration', 'timestamp'].map((type) => `${type}, ${type}`),
    ...NUMBERS.flatMap((left) => NUMBERS.map((right) => `${left}, ${right}`)),
  ];
  return {
    ...Object.fromEntries(pairs.map((pair) => [`${operator}(${pair}): bool`, run])),
    [`${operator}(string, string): bool`]: [run, COMPARISON],
    [`${operator}(bytes, bytes): bool`]: [run, COMPARISON],
  };
}

function size(value: Value): bigint {
  return BigInt(sizeOf(value));
}

function concatenate(a: Value[], b: Value[]): Value[] {
  if (unorderedLists.has(a)) throw new NotModelled('adding to a list of type set or map');
  return [...a, ...b];
}

function isZero(value: Value): boolean {
  if (value instanceof Whole) return value.type !== 'timestamp' && value.value === 0n;
  if (value instanceof Struct) return false;
  return typeof value === 'object' && value !== null ? sizeOf(value) === 0 : !value;
}

function present(optionals: Optional[]): Value[] {
  return optionals.map(({ value }) => value).filter((value) => value !== undefined);
}

export function typeNamed(name: string): Value {
  return new Opaque('type', name, undefined);
}

/** The evaluator takes these itself, since they need not have all their arguments. */
function lazy(): never {
  throw new NotModelled('a lazy operator as a function');
}

const FREE: Price = { cost: () => 0 };
const JOINING: Price = { cost: (a, b) => reading(a.size + b.size), size: (a, b) => a.size + b.size };

export const STANDARD_FUNCTIONS: Functions = {
  '&&(bool, bool): bool': [lazy, FREE],
  '||(bool, bool): bool': [lazy, FREE],
  '?:(bool, A, A): A': [lazy, FREE],
  '!_(bool): bool': (value: boolean) => !value,
  '==(A, A): bool': [equals, COMPARISON],
  '!=(A, A): bool': [(a: Value, b: Value) => !equals(a, b), COMPARISON],
  ...Object.fromEntries([...ORDERS].flatMap((order) => Object.entries(comparisons(order)))),
  'in(A, list<A>): bool': [
    (item: Value, list: Value[]) => list.some((other) => equals(item, other)),
    { cost: (_item, list) => list.size },
  ],
  'in(K, map<K,V>): bool': (key: Value, map: Map<Value, Value> | Struct) =>
    map instanceof Struct ? map.field(String(key)) !== undefined : valueInMap(map, key) !== undefined,

  '+(string, string): string': [(a: string, b: string) => a + b, JOINING],
  '+(bytes, bytes): bytes': [(a: Uint8Array, b: Uint8Array) => Buffer.concat([a, b]), JOINING],
  '+(list<A>, list<A>): list<A>': [concatenate, { ...JOINING, ...UNIT }],
  ...Object.fromEntries(
    ['string', 'bytes', 'list<A>', 'map<K,V>'].flatMap((type) => [
      [`size(${type}): int`, size],
      [`.size(${type}): int`, size],
    ]),
  ),
  'dyn(A): dyn': [(value: Value) => value, { ...UNIT, size: (value) => value.size }],
  'type(A): type': (value: Value) => typeNamed(typeNameOf(value)),

  'optional.of(A): optional<A>': (value: Value) => new Optional(value),
  'optional.none(): optional<A>': () => new Optional(),
  'optional.ofNonZeroValue(A): optional<A>': (value: Value) => new Optional(isZero(value) ? undefined : value),
  'optional.unwrap(list<optional<A>>): list<A>': present,
  '.unwrapOpt(list<optional<A>>): list<A>': present,
  '.hasValue(optional<A>): bool': ({ value }: Optional) => value !== undefined,
  '.value(optional<A>): A': ({ value }: Optional) => (value === undefined ? fail('the optional has no value') : value),
  '.or(optional<A>, optional<A>): optional<A>': lazy,
  '.orValue(optional<A>, A): A': lazy,
  '.first(list<A>): optional<A>': (list: Value[]) => new Optional(list[0]),
  '.last(list<A>): optional<A>': (list: Value[]) => new Optional(list.at(-1)),
};
