import { isObject, listAt, stringAt, type Json, type JsonObject } from '../json.js';

/** A user's custom resource, and the file and line that it came from. */
export interface Sample {
  object: JsonObject;
  source?: string;
  /** Found in the tree, not named by the user. */
  isIncidental?: boolean;
}

/** The objects in a document: itself, the items of a list, or the examples of an OLM ClusterServiceVersion. */
export function objectsIn(document: Json | undefined): JsonObject[] {
  if (Array.isArray(document)) return document.flatMap(objectsIn);
  if (!isObject(document)) return [];
  if (stringAt(document, 'kind').endsWith('List') && Array.isArray(document.items))
    return listAt(document, 'items').flatMap(objectsIn);
  const examples = stringAt(document, 'metadata', 'annotations', 'alm-examples');
  try {
    return examples ? objectsIn(JSON.parse(examples) as Json) : [document];
  } catch {
    return [document];
  }
}

export function samplesOf(crd: JsonObject, samples: readonly Sample[]): Sample[] {
  const [group, kind] = [stringAt(crd, 'spec', 'group'), stringAt(crd, 'spec', 'names', 'kind')];
  return samples.filter(({ object }) => object.kind === kind && stringAt(object, 'apiVersion').startsWith(`${group}/`));
}
