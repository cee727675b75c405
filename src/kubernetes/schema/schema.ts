// Mirrors apiextensions-apiserver: pkg/apiserver/schema/structural.go.
import { isObject, type Json, type JsonObject, type Path } from '../../json.js';
import { exactCopy, holdsLargeNumber } from '../../large-integers.js';

/**
 * A schema as the API server holds it once decoded: empty values are unset, and prose is left out.
 * It is a class so that all schemas have one shape, which keeps the walks over them fast.
 */
export class Schema {
  type?: string;
  format?: string;
  nullable?: boolean;
  default?: Json;
  enum?: Json[];
  minimum?: number;
  maximum?: number;
  exclusiveMinimum?: boolean;
  exclusiveMaximum?: boolean;
  multipleOf?: number;
  minLength?: number;
  maxLength?: number;
  pattern?: string;
  minItems?: number;
  maxItems?: number;
  items?: Schema;
  minProperties?: number;
  maxProperties?: number;
  required?: string[];
  properties?: Map<string, Schema>;
  additionalProperties?: Schema | boolean;
  allOf?: Schema[];
  anyOf?: Schema[];
  oneOf?: Schema[];
  not?: Schema;
  preserveUnknown?: boolean;
  embeddedResource?: boolean;
  intOrString?: boolean;
  listType?: string;
  listMapKeys?: string[];
  mapType?: string;
  celRules?: Json[];

  /** Its place in the CRD, and what was written there. */
  constructor(
    readonly at: Path = [],
    readonly written: JsonObject = {},
  ) {}
}

/** Each has a row in the tables that decode, check, compare and prove, so that a new one does not compile without. */
export type Keyword = Exclude<keyof Schema, 'at' | 'written'>;

export const ANYTHING = new Schema();
export const JUNCTOR_LISTS = ['allOf', 'anyOf', 'oneOf'] as const;
export const TYPES: readonly string[] = ['array', 'boolean', 'integer', 'number', 'object', 'string'];

export function altered(schema: Schema, changes: Partial<Schema>): Schema {
  return Object.assign(new Schema(), schema, changes);
}

/** With each integer past 2^53 as it was written. */
export function exactly(schema: Schema, keyword: 'enum' | 'default'): Json | undefined {
  return holdsLargeNumber(schema[keyword]) ? (exactCopy(schema.written, keyword) ?? schema[keyword]) : schema[keyword];
}

const NONE: readonly Schema[] = [];

export function hasJunctors(schema: Schema): boolean {
  return Boolean(schema.allOf ?? schema.anyOf ?? schema.oneOf ?? schema.not);
}

export function branches(schema: Schema): readonly Schema[] {
  if (!hasJunctors(schema)) return NONE;
  return [...JUNCTOR_LISTS.flatMap((keyword) => schema[keyword] ?? []), ...(schema.not ? [schema.not] : [])];
}

/** The schema and all that its junctors apply to the same value. */
export function withBranches(schema: Schema): Schema[] {
  return [schema, ...branches(schema).flatMap(withBranches)];
}

export function mapValues(schema: Schema | undefined): Schema | undefined {
  return typeof schema?.additionalProperties === 'object' ? schema.additionalProperties : undefined;
}

/** The schema that governs a key of an object, or an item of a list. */
export function schemaFor(schema: Schema | undefined, key: string | number): Schema | undefined {
  return typeof key === 'number' ? schema?.items : (schema?.properties?.get(key) ?? mapValues(schema));
}

export function subschemas(schema: Schema): Schema[] {
  const all = schema.properties ? Array.from(schema.properties.values()) : [];
  const values = mapValues(schema);
  if (schema.items) all.push(schema.items);
  if (values) all.push(values);
  return all;
}

/** Makes a test of whether a schema, or that of any field below it, has something. The answers are remembered. */
export function anywhereIn(has: (schema: Schema) => boolean): (schema: Schema | undefined) => boolean {
  const known = new WeakMap<Schema, boolean>();
  const test = (schema: Schema | undefined): boolean => {
    if (!schema) return false;
    if (has(schema)) return true;
    if (!schema.properties && !schema.items && !schema.additionalProperties) return false;
    const found = known.get(schema) ?? subschemas(schema).some(test);
    known.set(schema, found);
    return found;
  };
  return test;
}

export const hasEmbeddedResources = anywhereIn(({ embeddedResource }) => embeddedResource === true);
export const hasDefaults = anywhereIn((schema) => schema.default !== undefined);

export function allowsType(schema: Schema | undefined, type: 'object' | 'array' | 'string' | 'integer'): boolean {
  if (schema?.intOrString) return type === 'string' || type === 'integer';
  return !schema?.type || schema.type === type || (type === 'integer' && schema.type === 'number');
}

export function typeOf(value: Json): string {
  if (value === null) return 'null';
  if (typeof value === 'bigint') return 'integer';
  if (typeof value === 'number') return Number.isInteger(value) ? 'integer' : 'number';
  return Array.isArray(value) ? 'array' : isObject(value) ? 'object' : typeof value;
}
