// Mirrors apiserver: pkg/cel/library/lists.go, and cel-go: ext/sets.go.
import { fail, NotModelled } from '../values/errors.js';
import { compare, equals, typeNameOf, Whole, type Value } from '../values/values.js';
import { toInt, toUint } from './numbers.js';
import { BYTES_IN_A_CHARACTER, reading, traversal, type Functions, type Price } from './prices.js';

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

/** By the type of the items. The sum of no items is the zero of that type. */
const SUMS: Record<string, (list: never[]) => Value> = {
  int: (list: bigint[]) => list.reduce((total, item) => toInt(total + item), 0n),
  uint: (list: Whole[]) => list.reduce((total, item) => toUint(total.value + item.value), new Whole('uint', 0n)),
  double: (list: number[]) => list.reduce((total, item) => total + item, 0),
  duration: (list: Whole[]) =>
    new Whole(
      'duration',
      list.reduce((total, item) => toInt(total + item.value), 0n),
    ),
};

/** Only a list of `dyn` can have items of another type. */
function sumOf(type: string, list: Value[]): Value {
  if (list.some((item) => typeNameOf(item) !== type)) throw new NotModelled('sum() of such a list');
  return SUMS[type]?.(list as never[]);
}

function isSorted(list: Value[]): boolean {
  return list.every((item, index) => index === 0 || compare(list[index - 1], item) <= 0);
}

const TRAVERSAL: Price = {
  cost: ({ size, itemSize = 0 }) => size * (1 + reading(itemSize * BYTES_IN_A_CHARACTER)),
  actual: ([list]) => traversal(list),
  estimate: ({ size, itemSize = 0 }) => size * (1 + reading(itemSize)),
};

function allPairs(times: number): Price {
  return { cost: (a, b) => 1 + times * a.size * b.size };
}

function forOrdered(type: string): Functions {
  return {
    [`.isSorted(list<${type}>): bool`]: [isSorted, TRAVERSAL],
    [`.min(list<${type}>): ${type}`]: [(list: Value[]) => sorted(list)[0] ?? fail('min of an empty list'), TRAVERSAL],
    [`.max(list<${type}>): ${type}`]: [
      (list: Value[]) => sorted(list).at(-1) ?? fail('max of an empty list'),
      TRAVERSAL,
    ],
  };
}

export const LIST_FUNCTIONS: Functions = {
  ...Object.fromEntries(ORDERED.flatMap((type) => Object.entries(forOrdered(type)))),
  ...Object.fromEntries(
    Object.keys(SUMS).map((type) => [
      `.sum(list<${type}>): ${type}`,
      [(list: Value[]) => sumOf(type, list), TRAVERSAL],
    ]),
  ),
  '.indexOf(list<A>, A): int': [
    (list: Value[], item: Value) => BigInt(list.findIndex((other) => equals(other, item))),
    TRAVERSAL,
  ],
  '.lastIndexOf(list<A>, A): int': [
    (list: Value[], item: Value) => BigInt(list.findLastIndex((other) => equals(other, item))),
    TRAVERSAL,
  ],
  'sets.contains(list<A>, list<A>): bool': [includesAll, allPairs(1)],
  'sets.equivalent(list<A>, list<A>): bool': [
    (a: Value[], b: Value[]) => includesAll(a, b) && includesAll(b, a),
    allPairs(2),
  ],
  'sets.intersects(list<A>, list<A>): bool': [
    (a: Value[], b: Value[]) => a.some((item) => includes(b, item)),
    allPairs(1),
  ],
};
