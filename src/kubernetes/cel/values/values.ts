// Mirrors cel-go: common/types.
import { countCharacters } from '../../go/strings.js';
import { UnknownValueRead } from './errors.js';

/** An int is a bigint, a double a number, a list an array and a map a Map. The other types have a class here. */
export type Value = unknown;

/** A uint, or a duration or a timestamp in nanoseconds. */
export class Whole {
  constructor(
    readonly type: 'uint' | 'duration' | 'timestamp',
    readonly value: bigint,
  ) {}
}

export class Optional {
  /** Undefined where it has none. */
  constructor(readonly value?: Value) {}
}

/** A URL, an IP, a quantity, a type, or another value that only its own functions can look into. */
export class Opaque<Content = unknown> {
  /** Two are equal if their `type` and `identity` are. */
  constructor(
    readonly type: string,
    readonly identity: string,
    readonly content: Content,
  ) {}
}

/** An object with declared fields. */
export abstract class Struct {
  abstract readonly size: number;
  /** Undefined where it is absent. */
  abstract field(name: string): Value;
  abstract equals(other: Struct): boolean;
}

/** The lists of type set or map, whose order does not count. */
export const unorderedLists = new WeakSet<Value[]>();

export function typeNameOf(value: Value): string {
  if (typeof value === 'string') return 'string';
  if (typeof value === 'bigint') return 'int';
  if (typeof value === 'number') return 'double';
  if (typeof value === 'boolean') return 'bool';
  if (Array.isArray(value)) return 'list';
  if (value instanceof Map || value instanceof Struct) return 'map';
  if (value instanceof Whole || value instanceof Opaque) return value.type;
  if (value instanceof Uint8Array) return 'bytes';
  return value instanceof Optional ? 'optional' : 'null';
}

/** Characters, bytes, items or entries. Any other value counts as one. */
export function sizeOf(value: Value): number {
  if (typeof value === 'string') return countCharacters(value);
  if (Array.isArray(value) || value instanceof Uint8Array) return value.length;
  if (value instanceof Optional && value.value !== undefined) return sizeOf(value.value);
  return value instanceof Map || value instanceof Struct ? value.size : 1;
}

const NUMBERS = ['int', 'uint', 'double'];

/** An item of a list or a map that is filled in later. A rule can count it, and cannot read it. */
export const UNKNOWN_ITEM = new Opaque('unknown', '', null);
export const withUnknownItems = new WeakSet<object>();

export function hasUnknownItem(value: Value): boolean {
  if (value instanceof Optional) return hasUnknownItem(value.value);
  return value === UNKNOWN_ITEM || (typeof value === 'object' && value !== null && withUnknownItems.has(value));
}

export function equals(a: Value, b: Value): boolean {
  if (a === UNKNOWN_ITEM || b === UNKNOWN_ITEM) throw new UnknownValueRead();
  if (a === b) return true;
  const [type, otherType] = [typeNameOf(a), typeNameOf(b)];
  if (NUMBERS.includes(type) && NUMBERS.includes(otherType)) return compare(a, b) === 0;
  if (type !== otherType) return false;
  if (Array.isArray(a) && Array.isArray(b)) return listsEqual(a, b);
  if (a instanceof Struct && b instanceof Struct) return a.equals(b);
  if (a instanceof Map && b instanceof Map)
    return (
      a.size === b.size &&
      [...a].every(([key, inner]) => valueInMap(b, key) !== undefined && equals(inner, valueInMap(b, key)))
    );
  if (a instanceof Opaque && b instanceof Opaque) return a.identity === b.identity;
  if (a instanceof Optional && b instanceof Optional)
    return (a.value === undefined) === (b.value === undefined) && equals(a.value, b.value);
  return (a instanceof Whole || a instanceof Uint8Array) && compare(a, b) === 0;
}

/** A number finds the key that equals it, whatever its type. */
export function valueInMap(map: ReadonlyMap<Value, Value>, key: Value): Value {
  return NUMBERS.includes(typeNameOf(key)) ? [...map].find(([other]) => equals(other, key))?.[1] : map.get(key);
}

function listsEqual(a: Value[], b: Value[]): boolean {
  if (a.length !== b.length) return false;
  if (a.every((item, index) => equals(item, b[index]))) return true;
  return unorderedLists.has(a) && b.every((item) => a.some((other) => equals(other, item)));
}

/** Negative, zero or positive, for two values of a type that has an order. NaN where one is not a number. */
export function compare(a: Value, b: Value): number {
  // Go orders strings by their bytes, and JavaScript by UTF-16 units.
  if (typeof a === 'string' && typeof b === 'string') return Buffer.compare(Buffer.from(a), Buffer.from(b));
  if (a instanceof Uint8Array && b instanceof Uint8Array) return Buffer.compare(a, b);
  // An integer is compared with a double as a double.
  const hasDouble = typeof a === 'number' || typeof b === 'number';
  const [left, right] = [a, b]
    .map((value) => (value instanceof Whole ? value.value : value))
    .map((value) => (hasDouble ? Number(value) : value)) as [number, number];
  if (left < right) return -1;
  if (left > right) return 1;
  return left <= right ? 0 : Number.NaN;
}
