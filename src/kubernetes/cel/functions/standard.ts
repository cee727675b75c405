// Mirrors cel-go: common/stdlib/standard.go, and the optional types of cel/library.go.
import type { Optional } from '@marcbachmann/cel-js';
import type { UnsignedInt } from '@marcbachmann/cel-js/evaluator';
import { cel, NotModelled } from '../library.js';
import { parseDuration, parseTimestamp } from '../time.js';
import { equals, fail, isUnordered, type Functions, type Value } from '../values.js';

const NUMBERS = ['int', 'uint', 'double'];
const ORDERED = ['bool', 'string', 'bytes', 'duration', 'timestamp'];
const TIME_OF_DAY = ['getHours', 'getMinutes', 'getSeconds', 'getMilliseconds'];
const CALENDAR = ['getFullYear', 'getMonth', 'getDayOfYear', 'getDayOfMonth', 'getDate', 'getDayOfWeek'];

const OF_THE_EVALUATOR = [
  '&&(bool, bool): bool',
  '||(bool, bool): bool',
  '!_(bool): bool',
  '?:(bool, A, A): A',
  '-_(int): int',
  '-_(double): double',
  ...['+', '-', '*', '/'].flatMap((operator) => NUMBERS.map((type) => `${operator}(${type}, ${type}): ${type}`)),
  '%(int, int): int',
  '%(uint, uint): uint',
  ...['string', 'bytes', 'duration'].map((type) => `+(${type}, ${type}): ${type}`),
  '+(timestamp, duration): timestamp',
  '+(duration, timestamp): timestamp',
  '-(timestamp, timestamp): duration',
  '-(timestamp, duration): timestamp',
  '-(duration, duration): duration',
  ...['<', '<=', '>', '>='].flatMap((operator) => [
    ...ORDERED.map((type) => `${operator}(${type}, ${type}): bool`),
    ...NUMBERS.flatMap((left) => NUMBERS.map((right) => `${operator}(${left}, ${right}): bool`)),
  ]),
  ...['string', 'bytes', 'list<A>', 'map<K,V>'].flatMap((type) => [`size(${type}): int`, `.size(${type}): int`]),
  ...['.contains', '.startsWith', '.endsWith'].map((name) => `${name}(string, string): bool`),
  'dyn(A): dyn',
  'type(A): type',
  ...['bool', 'string'].map((type) => `bool(${type}): bool`),
  ...['bytes', 'string'].map((type) => `bytes(${type}): bytes`),
  ...[...NUMBERS, 'string'].flatMap((type) => [`double(${type}): double`, `uint(${type}): uint`]),
  ...[...TIME_OF_DAY, ...CALENDAR].flatMap((name) => [`.${name}(timestamp): int`, `.${name}(timestamp, string): int`]),
  ...TIME_OF_DAY.map((name) => `.${name}(duration): int`),
  'optional.of(A): optional<A>',
  'optional.none(): optional<A>',
  '.hasValue(optional<A>): bool',
  '.value(optional<A>): A',
  '.or(optional<A>, optional<A>): optional<A>',
  '.orValue(optional<A>, A): A',
];

const same = (value: Value): Value => value;

function toInt(value: bigint): bigint {
  return BigInt.asIntN(64, value) === value ? value : fail('integer overflow');
}

function lacking(what: string): () => never {
  return () => {
    throw new NotModelled(what);
  };
}

function isZero(value: Value): boolean {
  if (value instanceof Map) return value.size === 0;
  if (Array.isArray(value) || value instanceof Uint8Array) return value.length === 0;
  return !value?.valueOf();
}

function present(optionals: Optional[]): Value[] {
  return optionals.filter((optional) => optional.hasValue()).map((optional) => optional.value());
}

export const STANDARD_FUNCTIONS: Functions = {
  ...Object.fromEntries(OF_THE_EVALUATOR.map((signature) => [signature, undefined])),
  '==(A, A): bool': equals,
  '!=(A, A): bool': (a: Value, b: Value) => !equals(a, b),
  'in(A, list<A>): bool': (item: Value, list: Value[]) => list.some((other) => equals(item, other)),
  'in(K, map<K,V>): bool': (key: Value, map: Map<Value, Value>) => map.has(key),
  '+(list<A>, list<A>): list<A>': (a: Value[], b: Value[]) =>
    isUnordered(a) ? lacking('adding to a list of type set or map')() : [...a, ...b],

  'int(int): int': same,
  'int(uint): int': (value: UnsignedInt) => toInt(value.value),
  'int(double): int': (value: number) => (Number.isFinite(value) ? toInt(BigInt(Math.trunc(value))) : fail('overflow')),
  'int(string): int': (text: string) => (/^[-+]?\d+$/.test(text) ? toInt(BigInt(text)) : fail('not an integer')),
  'int(timestamp): int': (time: Date) => BigInt(Math.floor(time.getTime() / 1000)),
  'int(duration): int': lacking('int() of a duration'),
  ...Object.fromEntries(['string', 'bool', 'int', 'uint'].map((type) => [`string(${type}): string`, String])),
  'string(bytes): string': (bytes: Uint8Array) => Buffer.from(bytes).toString(),
  // Go turns to an exponent sooner than JavaScript does.
  'string(double): string': (value: number) =>
    value === 0 || (Math.abs(value) >= 1e-4 && Math.abs(value) < 1e6)
      ? String(value)
      : lacking('string() of a double')(),
  'string(duration): string': String,
  'string(timestamp): string': lacking('string() of a timestamp'),
  'duration(duration): duration': same,
  'duration(string): duration': (text: string) => parseDuration(text) ?? fail('not a duration'),
  'timestamp(timestamp): timestamp': same,
  'timestamp(int): timestamp': (seconds: bigint) => new Date(Number(seconds) * 1000),
  'timestamp(string): timestamp': (text: string) => parseTimestamp(text) ?? fail('not a timestamp'),

  'optional.ofNonZeroValue(A): optional<A>': (value: Value) => cel().Optional.of(isZero(value) ? undefined : value),
  'optional.unwrap(list<optional<A>>): list<A>': present,
  '.unwrapOpt(list<optional<A>>): list<A>': present,
  '.first(list<A>): optional<A>': (list: Value[]) => cel().Optional.of(list[0]),
  '.last(list<A>): optional<A>': (list: Value[]) => cel().Optional.of(list.at(-1)),
};
