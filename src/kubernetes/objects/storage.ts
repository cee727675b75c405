// Mirrors apiextensions-apiserver: the coercing decoder and converter of pkg/apiserver/customresource_handler.go.
import {
  entriesOf,
  isObject,
  objectAt,
  stringAt,
  withPart,
  type Json,
  type JsonObject,
  type Path,
} from '../../json.js';
import type { Crd, Version } from '../definition.js';
import { decodeMetadata, type Fault } from '../schema/object-meta.js';
import { applyDefaults, dropNulls, KEEP_ALL, prune, pruningAtRoot, type Pruning } from '../schema/prune.js';
import { hasEmbeddedResources, schemaFor, type Schema } from '../schema/schema.js';

export function rootPruning(crd: Crd, version: Version | undefined): Pruning {
  return crd.keepsUnknownFields ? KEEP_ALL : pruningAtRoot(version?.schema);
}

/**
 * The version in which an object is stored that was written through `version`. No webhook is called, so behind one it
 * stays in its own, as if converting it there and back lost nothing.
 */
export function storageFor(crd: Crd, version: Version): Version {
  if (crd.conversion.strategy === 'Webhook') return version;
  return crd.versions.find(({ storage }) => storage) ?? version;
}

export function versionOf(crd: Crd, object: JsonObject): Version | undefined {
  return crd.versions.find(({ name }) => stringAt(object, 'apiVersion') === `${crd.group}/${name}`);
}

/** Prunes an object by a version's schema, and decodes the metadata in it. What cannot be decoded is dropped. */
export function coerce(crd: Crd, version: Version, object: JsonObject): { object: JsonObject; faults: Fault[] } {
  const faults: Fault[] = [];
  const withMetadata = (schema: Schema | undefined, value: Json, path: Path): Json => {
    let result = value;
    if ((path.length === 0 || schema?.embeddedResource) && isObject(value) && value.metadata !== undefined) {
      const decoded = decodeMetadata(value.metadata);
      faults.push(...decoded.faults.map((fault) => ({ ...fault, path: [...path, 'metadata', ...fault.path] })));
      result = { ...value, metadata: decoded.metadata };
    }
    if (!hasEmbeddedResources(schema)) return result;
    for (const [key, inner] of entriesOf(result)) {
      const below = schemaFor(schema, key);
      if (hasEmbeddedResources(below)) result = withPart(result, key, withMetadata(below, inner, [...path, key]));
    }
    return result;
  };

  const pruned = crd.keepsUnknownFields ? object : dropNulls(version.schema, prune(rootPruning(crd, version), object));
  return { object: objectAt(withMetadata(version.schema, pruned, [])), faults };
}

/** Without a webhook, only the apiVersion changes. The result is pruned, and gets no defaults. */
export function convert(crd: Crd, object: JsonObject, to: Version): JsonObject {
  return coerce(crd, to, { ...object, apiVersion: `${crd.group}/${to.name}` }).object;
}

/** What etcd holds of an object that got there through `version`, whether or not that would take it today. */
export function asStored(crd: Crd, version: Version, object: JsonObject): JsonObject {
  return convert(crd, read(crd, object, version, version), storageFor(crd, version));
}

/** A stored object as a client of `version` gets it. Its defaults are those of the version that it is stored in. */
export function read(crd: Crd, stored: JsonObject, storedIn: Version, version: Version): JsonObject {
  const decoded = applyDefaults(storedIn.schema, coerce(crd, storedIn, stored).object);
  return convert(crd, objectAt(decoded), version);
}
