// Mirrors apiextensions-apiserver:
// pkg/apiserver/validation/validation.go, with pkg/validation/validate of kube-openapi.
import isEqual from 'lodash/isEqual.js';
import { child, isObject, stringAt, type Json, type JsonObject, type Path } from '../../json.js';
import { checkedFormat } from './formats.js';
import { isDns1035Label } from './names.js';
import { matches } from './patterns.js';
import { schemaFor, typeOf, type Schema } from './schema.js';

export interface Violation {
  path: Path;
  /** The schema whose rule is broken. */
  schema: Schema;
  message: string;
  /** Set where it is a CEL rule. */
  rule?: { source: string; isTransition: boolean };
}

export const HAS_DUPLICATES = 'must have no duplicate items';

export function accepts(schema: Schema | undefined, value: Json): boolean {
  if (!schema) return true;
  if (brokenRules(schema, value).length > 0) return false;
  return entriesOf(value).every(([key, inner]) => accepts(schemaFor(schema, key), inner));
}

export function violations(schema: Schema | undefined, value: Json, path: Path = []): Violation[] {
  if (!schema) return [];
  return [
    ...brokenRules(schema, value).map((message) => ({ path, schema, message })),
    ...entriesOf(value).flatMap(([key, inner]) => violations(schemaFor(schema, key), inner, [...path, key])),
  ];
}

export function entriesOf(value: Json): [string | number, Json][] {
  if (Array.isArray(value)) return [...value.entries()];
  return isObject(value)
    ? Object.entries(value).filter((entry): entry is [string, Json] => entry[1] !== undefined)
    : [];
}

function brokenRules(schema: Schema, value: Json): string[] {
  const broken: string[] = [];
  if (!hasType(schema, value))
    broken.push(`must be of type ${schema.intOrString ? 'integer or string' : (schema.type ?? schema.format)}`);
  if (schema.enum && !schema.enum.some((member) => isEnumMatch(member, value)))
    broken.push('must be one of the values in its enum');
  // Null meets no other rule, not even a junctor.
  if (value === null) return broken;
  if (typeof value === 'number') checkNumber(schema, value, broken);
  else if (typeof value === 'string') checkString(schema, value, broken);
  else if (Array.isArray(value)) checkList(schema, value, broken);
  else if (isObject(value)) checkObject(schema, value, broken);

  const passes = (branch: Schema): boolean => accepts(branch, value);
  if (schema.allOf && !schema.allOf.every(passes)) broken.push('must match all of its allOf');
  if (schema.anyOf && !schema.anyOf.some(passes)) broken.push('must match one of its anyOf');
  if (schema.oneOf && schema.oneOf.filter(passes).length !== 1) broken.push('must match exactly one of its oneOf');
  if (schema.not && passes(schema.not)) broken.push('must not match its "not"');
  return broken;
}

function hasType(schema: Schema, value: Json): boolean {
  const { type, intOrString } = schema;
  if (value === null) return schema.nullable === true || (!type && !intOrString);
  // The server reads a whole number that is too large for 64 bits as a float.
  const actual = typeof value === 'number' && Math.abs(value) > 2 ** 63 ? 'number' : typeOf(value);
  if (intOrString) return actual === 'integer' || actual === 'string';
  if (actual === type || (actual === 'integer' && type === 'number')) return true;
  // A format that the server checks implies a string, whatever the type says.
  return checkedFormat(schema.format) ? actual === 'string' && type !== 'integer' && type !== 'number' : !type;
}

/** The server converts the value to the member's Go type first, so 1.5 matches 1. Null matches nothing. */
function isEnumMatch(member: Json, value: Json): boolean {
  if (typeof value === 'number' && Number.isInteger(member)) return Math.trunc(value) === member;
  return value !== null && isEqual(member, value);
}

function checkNumber(
  { minimum, maximum, exclusiveMinimum, exclusiveMaximum, multipleOf }: Schema,
  value: number,
  broken: string[],
): void {
  // Against an integer, the server cuts the fraction off the bound.
  const bound = (limit: number): number =>
    Number.isInteger(value) && Math.abs(value) <= 2 ** 63 ? toInt64(limit) : limit;
  if (minimum !== undefined && (exclusiveMinimum ? value <= bound(minimum) : value < bound(minimum))) {
    broken.push(`must be ${exclusiveMinimum ? 'above' : 'at least'} ${minimum}`);
  }
  if (maximum !== undefined && (exclusiveMaximum ? value >= bound(maximum) : value > bound(maximum))) {
    broken.push(`must be ${exclusiveMaximum ? 'below' : 'at most'} ${maximum}`);
  }
  if (multipleOf !== undefined && !isMultiple(value, bound(multipleOf)))
    broken.push(`must be a multiple of ${multipleOf}`);
}

/** For fractions the server forgives a quotient that is a little above a whole number, but not one below. */
function isMultiple(value: number, factor: number): boolean {
  if (factor <= 0) return false;
  if (Number.isInteger(value) && Math.abs(value) <= 2 ** 63) return value % factor === 0;
  const quotient = factor < 1 ? (1 / factor) * value : value / factor;
  const whole = Math.trunc(quotient);
  return (
    Number.isSafeInteger(whole) && (quotient === whole || (whole > 0 && (quotient - whole) / (quotient + whole) < 1e-9))
  );
}

/** Bounds are floats, in which the largest int64 is one too large, and converts to the smallest. */
function toInt64(bound: number): number {
  return Math.abs(bound) >= 2 ** 63 ? -(2 ** 63) : Math.trunc(bound);
}

function checkString({ minLength, maxLength, pattern, format }: Schema, value: string, broken: string[]): void {
  if (minLength !== undefined || maxLength !== undefined)
    checkCount(Array.from(value).length, minLength, maxLength, 'characters', broken);
  if (pattern !== undefined && !matches(pattern, value)) broken.push(`must match the pattern ${pattern}`);
  if (checkedFormat(format)?.test(value) === false) broken.push(`must have the format ${format}`);
}

function checkList({ minItems, maxItems, listType, listMapKeys = [] }: Schema, value: Json[], broken: string[]): void {
  checkCount(value.length, minItems, maxItems, 'items', broken);
  if (listType !== 'set' && listType !== 'map') return;
  const identities = listType === 'set' ? value : value.map((item) => listMapKeys.map((key) => child(item, key)));
  if (new Set(identities.map(identityOf)).size < value.length) broken.push(HAS_DUPLICATES);
}

/** Equal for equal values, whatever the order of their keys. */
function identityOf(value: unknown): string {
  return JSON.stringify(value, (_key, inner: unknown) =>
    isObject(inner) ? Object.fromEntries(Object.entries(inner).toSorted(([a], [b]) => (a < b ? -1 : 1))) : inner,
  );
}

function checkObject(schema: Schema, value: JsonObject, broken: string[]): void {
  const keys = Object.keys(value);
  checkCount(keys.length, schema.minProperties, schema.maxProperties, 'fields', broken);
  for (const key of schema.required ?? []) if (!Object.hasOwn(value, key)) broken.push(`must have the field ${key}`);
  if (schema.additionalProperties === false && keys.some((key) => !schema.properties?.has(key)))
    broken.push('must have no undeclared field');
  if (schema.embeddedResource && !hasTypeMeta(value)) broken.push('must have a valid apiVersion and kind');
}

function hasTypeMeta(resource: JsonObject): boolean {
  const apiVersion = stringAt(resource, 'apiVersion');
  return (
    apiVersion !== '' && apiVersion.split('/').length <= 2 && isDns1035Label(stringAt(resource, 'kind').toLowerCase())
  );
}

function checkCount(
  count: number,
  least: number | undefined,
  most: number | undefined,
  what: string,
  broken: string[],
): void {
  if (least !== undefined && count < least) broken.push(`must have at least ${least} ${what}`);
  if (most !== undefined && count > most) broken.push(`must have at most ${most} ${what}`);
}
