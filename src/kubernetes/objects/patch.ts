// Mirrors RFC 7386, and for server-side apply structured-merge-diff: typed/validate.go and typed/merge.go, with
// kube-openapi: pkg/schemaconv/openapi.go.
import { child, entriesOf, isObject, objectAt, put, type Json, type JsonObject, type Path } from '../../json.js';
import { isPlainMetadata } from '../schema/object-meta.js';
import { RESOURCE_FIELDS } from '../schema/prune.js';
import { schemaFor, typeOf, type Schema } from '../schema/schema.js';
import { identityOfItem, type Violation } from '../schema/validate-value.js';

export function mergePatch(target: Json | undefined, patch: Json): Json {
  if (!isObject(patch)) return patch;
  const merged: JsonObject = { ...objectAt(target) };
  for (const [key, value] of Object.entries(patch)) {
    if (value === null || value === undefined) delete merged[key];
    else put(merged, key, mergePatch(child(merged, key), value));
  }
  return merged;
}

/** Server-side apply goes by `type`, even beside int-or-string. It takes any number for an integer, and null for all. */
export function hasTypeForApply({ type }: Schema, value: Json): boolean {
  const asNumber = (name: string): string => (name === 'integer' ? 'number' : name);
  return !type || value === null || asNumber(type) === asNumber(typeOf(value));
}

/** Why an object cannot be applied, or applied to. A stored one may have duplicates. */
export function typingViolations(root: Schema | undefined, object: JsonObject, isStored: boolean): Violation[] {
  const found: Violation[] = [];
  const visit = (schema: Schema | undefined, value: Json, path: Path, keepsUnknown: boolean): void => {
    if (!schema?.type) return;
    const refuse = (at: Path, message: string): void => void found.push({ path: at, schema, message });
    if (!hasTypeForApply(schema, value)) return refuse(path, `must be of type ${schema.type}, to be applied`);

    const keeps = keepsUnknown || schema.preserveUnknown === true;
    const isResource = path.length === 0 || schema.embeddedResource === true;
    const isOpen = keeps || !schema.properties || schema.additionalProperties !== undefined;
    const metadata = isResource ? child(value, 'metadata') : undefined;
    if (metadata !== undefined && !isPlainMetadata(metadata))
      refuse([...path, 'metadata'], 'must have only the fields of metadata, to be applied');
    for (const [key, inner] of entriesOf(value)) {
      const below = schemaFor(schema, key);
      if (isResource && RESOURCE_FIELDS.includes(String(key))) continue;
      if (!below && !isOpen) refuse([...path, key], 'must be declared, to be applied');
      visit(below, inner, [...path, key], keeps);
    }
    if (Array.isArray(value) && isMerged(schema)) {
      const identities = value.map((item) => identityIn(schema, item));
      if (identities.includes(undefined)) refuse(path, 'must have items with keys, to be applied');
      else if (!isStored && new Set(identities).size < value.length) refuse(path, 'must have no duplicate items');
    }
  };
  visit(root, object, [], false);
  return found;
}

function isMerged({ listType }: Schema): boolean {
  return listType === 'set' || listType === 'map';
}

/** Undefined for an item that cannot be told from others. A key that is left out counts as its default. */
function identityIn({ listMapKeys, items }: Schema, item: Json): string | undefined {
  if (!listMapKeys) return typeof item === 'object' ? undefined : identityOfItem(item, undefined);
  if (!isObject(item)) return undefined;
  const keys = listMapKeys.map((key) => (Object.hasOwn(item, key) ? item[key] : schemaFor(items, key)?.default));
  return keys.every((key) => key === undefined) ? undefined : identityOfItem(keys as Json, undefined);
}

/** The live object with an applied one merged in, for a manager that owns no field yet and forces conflicts. */
export function mergeApplied(schema: Schema | undefined, live: Json | undefined, applied: Json): Json {
  if (isObject(applied) && isObject(live) && schema?.mapType !== 'atomic') {
    const merged: JsonObject = { ...live };
    for (const [key, value] of entriesOf(applied))
      put(merged, String(key), mergeApplied(schemaFor(schema, key), child(live, key), value));
    return merged;
  }
  if (Array.isArray(applied) && Array.isArray(live) && schema && isMerged(schema))
    return mergeItems(schema, live, applied);
  const isGranular = isObject(live) ? schema?.mapType !== 'atomic' : Array.isArray(live) && schema && isMerged(schema);
  // A null says nothing of what is inside a map or a merged list.
  return applied === null && schema?.type && isGranular && entriesOf(live ?? null).length > 0
    ? (live ?? null)
    : applied;
}

/** The applied items keep their order. Each of the others stays before the shared item that it stood before. */
function mergeItems(schema: Schema, live: readonly Json[], applied: readonly Json[]): Json[] {
  const identityOf = (item: Json): string | undefined => identityIn(schema, item);
  const appliedIdentities = new Set(applied.map(identityOf));
  const liveByIdentity = new Map(live.map((item) => [identityOf(item), item]));
  const shared = applied.map(identityOf).filter((identity) => liveByIdentity.has(identity));
  const waiting = [...live];
  const merged: Json[] = [];
  const takeLiveItemsUpTo = (identity: string | undefined): void => {
    const end = waiting.findIndex((item) => identityOf(item) === identity);
    merged.push(
      ...waiting.splice(0, end < 0 ? waiting.length : end).filter((item) => !appliedIdentities.has(identityOf(item))),
    );
  };

  for (const item of applied) {
    takeLiveItemsUpTo(shared[0]);
    if (shared[0] === identityOf(item)) shared.shift();
    merged.push(mergeApplied(schema.items, liveByIdentity.get(identityOf(item)), item));
  }
  takeLiveItemsUpTo(undefined);
  return merged;
}
