// Mirrors apiserver: pkg/cel/common/values.go.
import { isObject, type Json } from '../../json.js';
import { schemaFor, type Schema } from '../schema/schema.js';
import { entriesOf } from '../schema/validate-value.js';
import { cel, NotModelled } from './library.js';
import { parseDuration, parseTimestamp } from './time.js';
import { typeOfSchema } from './types.js';

/** A value as the evaluator holds it: an int is a bigint, and an object or a map is a Map. */
export type Value = unknown;

/** Its parameters are those of its signature, which the caller has checked the arguments against. */
export type Implementation = (...args: never[]) => Value;

/** By signature, as in `.split(string, string): list<string>`. Undefined stands for the evaluator's own function. */
export type Functions = Record<string, Implementation | undefined>;

/** A URL, an IP, a quantity or another value that only its own functions can look into. */
export class Opaque<Content = unknown> {
  /** Two are equal if their `type` and `identity` are. */
  constructor(
    readonly type: string,
    readonly identity: string,
    readonly content: Content,
  ) {}
}

/** An error of CEL, which fails the rule unless `&&`, `||` or a quantifier has its answer anyway. */
export function fail(message: string): never {
  throw new (cel().EvaluationError)(message);
}

/** The lists of type set or map, whose order does not count. */
const unordered = new WeakSet<Value[]>();

export function isUnordered(list: Value[]): boolean {
  return unordered.has(list);
}

/** `json` has passed the schema. */
export function toValue(json: Json, schema: Schema | undefined): Value {
  if (typeof json === 'number') return schema?.type === 'number' || !Number.isInteger(json) ? json : BigInt(json);
  if (typeof json === 'string') return fromString(json, schema);
  if (Array.isArray(json)) {
    const list = json.map((item) => toValue(item, schema?.items));
    if (schema?.listType === 'set' || schema?.listType === 'map') unordered.add(list);
    return list;
  }
  if (!isObject(json)) return json;
  // A declared field that is null counts as absent.
  const entries = entriesOf(json).filter(([key, inner]) => inner !== null || !schema?.properties?.has(String(key)));
  return new Map(entries.map(([key, inner]) => [key, toValue(inner, schemaFor(schema, key))]));
}

function fromString(text: string, schema: Schema | undefined): Value {
  const type = schema?.format ? typeOfSchema(schema)?.name : undefined;
  if (type === 'bytes') return Buffer.from(text, 'base64');
  if (type !== 'duration' && type !== 'timestamp') return text;
  const inFull = schema?.format === 'date' ? `${text}T00:00:00Z` : text;
  const value = type === 'duration' ? parseDuration(text) : parseTimestamp(inFull);
  if (value === undefined) throw new NotModelled(`the ${type} ${text}`);
  return value;
}

export function typeNameOf(value: Value): string {
  if (typeof value === 'string') return 'string';
  if (typeof value === 'bigint') return 'int';
  if (typeof value === 'number') return 'double';
  if (typeof value === 'boolean') return 'bool';
  if (value === null) return 'null';
  if (Array.isArray(value)) return 'list';
  if (value instanceof Map) return 'map';
  if (value instanceof Opaque) return value.type;
  if (value instanceof Uint8Array) return 'bytes';
  if (value instanceof Date) return 'timestamp';
  const { Duration, Optional, UnsignedInt } = cel();
  if (value instanceof Duration) return 'duration';
  if (value instanceof Optional) return 'optional';
  return value instanceof UnsignedInt ? 'uint' : 'type';
}

const NUMBERS = ['int', 'uint', 'double'];

export function equals(a: Value, b: Value): boolean {
  if (a === b) return true;
  const [type, otherType] = [typeNameOf(a), typeNameOf(b)];
  if (NUMBERS.includes(type) && NUMBERS.includes(otherType)) return compare(a, b) === 0;
  if (type !== otherType) return false;
  if (Array.isArray(a) && Array.isArray(b)) return listsEqual(a, b);
  if (a instanceof Map && b instanceof Map)
    return a.size === b.size && [...a].every(([key, inner]) => b.has(key) && equals(inner, b.get(key)));
  if (a instanceof Opaque && b instanceof Opaque) return a.identity === b.identity;
  const { Optional } = cel();
  if (a instanceof Optional && b instanceof Optional)
    return a.hasValue() === b.hasValue() && (!a.hasValue() || equals(a.value(), b.value()));
  return ['bytes', 'timestamp', 'duration'].includes(type) && compare(a, b) === 0;
}

function listsEqual(a: Value[], b: Value[]): boolean {
  if (a.length !== b.length) return false;
  if (a.every((item, index) => equals(item, b[index]))) return true;
  return isUnordered(a) && b.every((item) => a.some((other) => equals(other, item)));
}

/** For two values of a type that has an order. */
export function compare(a: Value, b: Value): number {
  if (a instanceof Uint8Array && b instanceof Uint8Array) return Buffer.compare(a, b);
  const [left, right] = [a as number, b as number];
  if (left < right) return -1;
  return left <= right ? 0 : 1;
}
