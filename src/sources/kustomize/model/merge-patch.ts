// Mirrors kustomize: kyaml/yaml/merge2, and ApplySmPatch in api/resource/resource.go.
import { child, isObject, objectAt, put, type Json, type JsonObject } from '../../../json.js';

/** What a patch may change of an object's identity. */
export interface MergeOptions {
  allowNameChange?: boolean;
  allowKindChange?: boolean;
}

/** A strategic-merge patch. With a target it may give any name and kind, and the object keeps its own. */
export function applyMergePatch(target: JsonObject, patch: JsonObject, options: MergeOptions = {}): JsonObject {
  const merged = merge(target, patch);
  const { name, namespace } = objectAt(target, 'metadata');
  const metadata: JsonObject = { ...objectAt(merged, 'metadata'), namespace };
  if (namespace === undefined) delete metadata.namespace;
  if (!options.allowNameChange) metadata.name = name;
  return {
    ...merged,
    apiVersion: target.apiVersion,
    kind: options.allowKindChange ? merged.kind : target.kind,
    metadata,
  };
}

/** The lists of a CRD have no merge keys, so each is replaced whole, with any directive in it left as it is. */
function merge(target: Json | undefined, patch: JsonObject): JsonObject {
  const result = patch.$patch === 'replace' ? {} : { ...objectAt(target) };
  for (const [key, value] of Object.entries(patch)) {
    if (key === '$patch' || value === undefined) continue;
    if (value === null || child(value, '$patch') === 'delete') delete result[key];
    else put(result, key, isObject(value) ? merge(child(result, key), value) : value);
  }
  return result;
}
