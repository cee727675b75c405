import { hasRules } from '../../kubernetes/cel/rules.js';
import { KEEP_ALL } from '../../kubernetes/schema/prune.js';
import { hasJunctors, mapValues, type Schema } from '../../kubernetes/schema/schema.js';
import { KEYWORDS } from '../../kubernetes/schema/validate-value.js';
import type { Field } from '../fields/field.js';
import { isSameKeyword, isSameSchema } from '../fields/keywords.js';
import { isUnchangedAlone } from './alone.js';

// In a migration, nearly every field has the schema that it had, with a marker on each object. That needs no solver.

const ABOUT_PARTS = new Set(['properties', 'items', 'additionalProperties', 'preserveUnknown']);
const OWN_KEYWORDS = KEYWORDS.filter((keyword) => !ABOUT_PARTS.has(keyword));

/** Whether the field of that name takes and stores what it did, with all that is in it. */
export function isCarriedOver({ original, schemas, sides, endpoints }: Field, name: string): boolean {
  const [before, after] = sides;
  const wasKeptWhole = before.own.pruning === KEEP_ALL && before.storage.pruning === KEEP_ALL;
  if (!endpoints.isMigration || !wasKeptWhole) return false;

  const is = schemas[1]?.properties?.get(name);
  const isStoredAlike = after.storage === after.own || isSameSchema(after.storage.schema?.properties?.get(name), is);
  const wasStoredAlike = before.storage === before.own || isSameSchema(before.storage.schema, original);
  return isStoredAlike && wasStoredAlike && keepsAll(original?.properties?.get(name), is);
}

const known = new WeakMap<Schema, { was: Schema; isSo: boolean }>();

/** Remembered, since the walk asks again at each level above a field that differs. */
function keepsAll(was: Schema | undefined, is: Schema | undefined): boolean {
  if (!was || !is) return false;
  // What a rule costs depends on the lists above it.
  if (is.intOrString) return !hasRules(is) && isUnchangedAlone(was, is);
  if (!is.properties) return isAlike(was, is);
  const earlier = known.get(is);
  const isSo = earlier?.was === was ? earlier.isSo : isAlike(was, is);
  known.set(is, { was, isSo });
  return isSo;
}

function isAlike(was: Schema, is: Schema): boolean {
  if (!isPlain(is) || !OWN_KEYWORDS.every((keyword) => isSameKeyword(was, is, keyword))) return false;
  if (is.type === 'array') return keepsAll(was.items, is.items);
  if (is.type !== 'object') return true;

  const isMap = is.additionalProperties !== undefined || was.additionalProperties !== undefined;
  if (isMap) return !is.properties && !was.properties && keepsAll(mapValues(was), mapValues(is));
  if (is.preserveUnknown !== true || is.properties?.size !== was.properties?.size) return false;
  for (const [name, inner] of is.properties ?? []) if (!keepsAll(was.properties?.get(name), inner)) return false;
  return true;
}

/** A null under a type was rejected and is now dropped, which comes with v1. A default, a rule or a junctor may see that. */
function isPlain(schema: Schema): boolean {
  const seesNulls = schema.default !== undefined || schema.celRules !== undefined || hasJunctors(schema);
  return schema.type !== undefined && !seesNulls && !schema.embeddedResource;
}
