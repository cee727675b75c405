// Mirrors apiextensions-apiserver: the unknown field paths of pkg/apiserver/schema/{pruning,objectmeta}.
import { entriesOf, isObject, listAt, objectAt, type Json, type JsonObject, type Path } from '../../json.js';
import type { Crd, Version } from '../definition.js';
import { METADATA_FIELDS } from '../schema/object-meta.js';
import { KEEP_ALL, pruningAt, RESOURCE_FIELDS, type Pruning } from '../schema/prune.js';
import { rootPruning } from './storage.js';

/** A field for which strict validation rejects a request. */
export interface UnknownField {
  path: Path;
  /** The fields that may stand there. */
  known: readonly string[];
}

const OWNER_FIELDS = ['apiVersion', 'kind', 'name', 'uid', 'controller', 'blockOwnerDeletion'];

export function unknownFields(crd: Crd, version: Version, object: JsonObject): UnknownField[] {
  const found: UnknownField[] = [];
  const checkKeys = (holder: Json | undefined, path: Path, known: readonly string[]): void => {
    for (const key of Object.keys(objectAt(holder)))
      if (!known.includes(key)) found.push({ path: [...path, key], known });
  };
  const visit = (pruning: Pruning, value: Json, path: Path): void => {
    if (isObject(value) && (pruning.isResource || path.length === 0)) {
      checkKeys(value.metadata, [...path, 'metadata'], METADATA_FIELDS);
      for (const [index, owner] of listAt(value, 'metadata', 'ownerReferences').entries())
        checkKeys(owner, [...path, 'metadata', 'ownerReferences', index], OWNER_FIELDS);
    }
    if (pruning === KEEP_ALL || !hasExpectedShape(pruning, value)) return;
    for (const [key, inner] of entriesOf(value)) {
      const below = pruningAt(pruning, key);
      if (!below) found.push({ path: [...path, key], known: knownAt(pruning) });
      else if (typeof inner === 'object') visit(below, inner, [...path, key]);
    }
  };
  visit(rootPruning(crd, version), object, []);
  return found;
}

/** A value of the wrong type is rejected for that, and its fields are no further news. */
function hasExpectedShape({ schema }: Pruning, value: Json): boolean {
  return !schema?.type || schema.type === (Array.isArray(value) ? 'array' : 'object');
}

function knownAt({ schema, isResource }: Pruning): string[] {
  return [...(schema?.properties?.keys() ?? []), ...(isResource ? RESOURCE_FIELDS : [])];
}
