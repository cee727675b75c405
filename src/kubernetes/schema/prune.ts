// Mirrors apiextensions-apiserver: pkg/apiserver/schema/pruning/algorithm.go and pkg/apiserver/schema/defaulting.
import { entriesOf, isObject, put, type Json, type JsonObject } from '../../json.js';
import { hasDefaults, schemaFor, type Schema } from './schema.js';

/** How pruning treats one place in an object. */
export interface Pruning {
  schema: Schema | undefined;
  /** Whether undeclared keys stay. It passes from a list to its items, but never to a declared field. */
  preserves: boolean;
  isResource: boolean;
}

export const KEEP_ALL: Pruning = { schema: undefined, preserves: true, isResource: false };
export const RESOURCE_FIELDS: readonly string[] = ['apiVersion', 'kind', 'metadata'];

export function pruningAtRoot(schema: Schema | undefined): Pruning {
  return schema ? { ...pruningOf(schema, false), isResource: true } : KEEP_ALL;
}

/** Undefined where the key is dropped. */
export function pruningAt({ schema, preserves, isResource }: Pruning, key: string | number): Pruning | undefined {
  const inner = schemaFor(schema, key);
  if (typeof key === 'number') return preserves && !inner ? KEEP_ALL : pruningOf(inner, preserves);
  if (isResource && RESOURCE_FIELDS.includes(key)) return KEEP_ALL;
  if (inner || schema?.additionalProperties !== undefined) return pruningOf(inner, false);
  return preserves ? KEEP_ALL : undefined;
}

export function pruningOf(schema: Schema | undefined, inherited: boolean): Pruning {
  return {
    schema,
    preserves: inherited || schema?.preserveUnknown === true,
    isResource: schema?.embeddedResource === true,
  };
}

/** Whether a null in an object's field is removed, or replaced by its default. */
export function dropsNull({ schema }: Pruning): boolean {
  return schema !== undefined && !schema.nullable;
}

/** Drops undeclared fields. */
export function prune(pruning: Pruning, value: Json): Json {
  if (pruning === KEEP_ALL) return value;
  if (Array.isArray(value)) return value.map((item) => prune(pruningAt(pruning, 0) ?? KEEP_ALL, item));
  if (!isObject(value)) return value;
  const kept: JsonObject = {};
  for (const [key, item] of entriesOf(value)) {
    const inner = pruningAt(pruning, key);
    if (inner) put(kept, String(key), prune(inner, item));
  }
  return kept;
}

/** Drops the fields that are null, and are neither nullable nor have a default to take its place. */
export function dropNulls(schema: Schema | undefined, value: Json): Json {
  if (!schema) return value;
  if (Array.isArray(value)) return value.map((item) => dropNulls(schema.items, item));
  if (!isObject(value)) return value;
  const kept: JsonObject = {};
  for (const [key, item] of entriesOf(value)) {
    const inner = schemaFor(schema, key);
    const isDropped = item === null && inner && !inner.nullable && inner.default === undefined;
    if (!isDropped) put(kept, String(key), dropNulls(inner, item));
  }
  return kept;
}

export function applyDefaults(schema: Schema | undefined, given: Json): Json {
  if (!schema || !hasDefaults(schema)) return given;
  const value = given === null && !schema.nullable ? (schema.default ?? null) : given;
  if (Array.isArray(value)) return value.map((item) => applyDefaults(schema.items, item));
  if (!isObject(value)) return value;
  const filled: JsonObject = {};
  for (const [key, item] of entriesOf(value)) put(filled, String(key), applyDefaults(schemaFor(schema, key), item));
  for (const [key, property] of defaultedProperties(schema)) {
    if (!Object.hasOwn(filled, key)) put(filled, key, applyDefaults(property, property.default ?? null));
  }
  return filled;
}

const defaultedBySchema = new WeakMap<Schema, ReadonlyMap<string, Schema>>();

/** Listed once, since each counterexample passes through objects that may have thousands of properties. */
export function defaultedProperties(schema: Schema): ReadonlyMap<string, Schema> {
  const known = defaultedBySchema.get(schema);
  if (known) return known;
  const defaulted = new Map([...(schema.properties ?? [])].filter(([, property]) => property.default !== undefined));
  defaultedBySchema.set(schema, defaulted);
  return defaulted;
}
