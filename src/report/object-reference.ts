import { stringAt, type JsonObject } from '../json.js';

/** Names one of the user's objects. */
export interface ObjectReference {
  apiVersion: string;
  kind: string;
  namespace?: string;
  name: string;
}

export function referenceTo(object: JsonObject): ObjectReference {
  const namespace = stringAt(object, 'metadata', 'namespace');
  // A string that was cut from a file would keep all of that file in memory.
  return structuredClone({
    apiVersion: stringAt(object, 'apiVersion'),
    kind: stringAt(object, 'kind'),
    ...(namespace !== '' && { namespace }),
    name: stringAt(object, 'metadata', 'name'),
  });
}

/** "Widget default/mine" */
export function describeObject({ kind, namespace, name }: ObjectReference): string {
  return `${kind || 'an object'} ${[namespace, name].filter(Boolean).join('/') || 'without a name'}`;
}
