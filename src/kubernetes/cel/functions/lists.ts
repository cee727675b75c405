// Mirrors apiserver: pkg/cel/library/lists.go, and cel-go: ext/sets.go.
import { NotModelled } from '../library.js';
import { compare, equals, fail, type Functions, type Value } from '../values.js';

const ORDERED = ['int', 'uint', 'double', 'bool', 'duration', 'timestamp', 'string', 'bytes'];

function includes(list: Value[], item: Value): boolean {
  return list.some((other) => equals(other, item));
}

function includesAll(list: Value[], items: Value[]): boolean {
  return items.every((item) => includes(list, item));
}

function sorted(list: Value[]): Value[] {
  return list.toSorted(compare);
}

/** The sum of no doubles is the int 0 here, which equals 0.0. */
function sum(list: Value[]): Value {
  if (list.every((item) => typeof item === 'bigint')) return list.reduce((total, item) => total + item, 0n);
  if (list.every((item) => typeof item === 'number')) return list.reduce((total, item) => total + item, 0);
  throw new NotModelled('sum() of such a list');
}

function forOrdered(type: string): Functions {
  return {
    [`.isSorted(list<${type}>): bool`]: (list: Value[]) =>
      list.every((item, index) => index === 0 || compare(list[index - 1], item) <= 0),
    [`.min(list<${type}>): ${type}`]: (list: Value[]) => sorted(list)[0] ?? fail('min of an empty list'),
    [`.max(list<${type}>): ${type}`]: (list: Value[]) => sorted(list).at(-1) ?? fail('max of an empty list'),
  };
}

export const LIST_FUNCTIONS: Functions = {
  ...Object.fromEntries(ORDERED.flatMap((type) => Object.entries(forOrdered(type)))),
  ...Object.fromEntries(['int', 'uint', 'double', 'duration'].map((type) => [`.sum(list<${type}>): ${type}`, sum])),
  '.indexOf(list<A>, A): int': (list: Value[], item: Value) => BigInt(list.findIndex((other) => equals(other, item))),
  '.lastIndexOf(list<A>, A): int': (list: Value[], item: Value) =>
    BigInt(list.findLastIndex((other) => equals(other, item))),
  'sets.contains(list<A>, list<A>): bool': includesAll,
  'sets.equivalent(list<A>, list<A>): bool': (a: Value[], b: Value[]) => includesAll(a, b) && includesAll(b, a),
  'sets.intersects(list<A>, list<A>): bool': (a: Value[], b: Value[]) => a.some((item) => includes(b, item)),
};
