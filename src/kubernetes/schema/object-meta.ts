// Mirrors apimachinery: pkg/api/validation/objectmeta.go, and apiextensions-apiserver: pkg/apiserver/schema/objectmeta.
import sumBy from 'lodash/sumBy.js';
import { child, isObject, listAt, objectAt, stringAt, type Json, type JsonObject, type Path } from '../../json.js';
import { isDns1035Label, isDns1123Label, isLabelValue, isQualifiedName } from './names.js';

export const ANNOTATION_BYTES = 256 * 1024;

/** What is wrong, and where. */
export interface Fault {
  path: Path;
  message: string;
}

type Test = (value: Json) => boolean;

const isString: Test = (value) => value === null || typeof value === 'string';
const isInteger: Test = (value) => Number.isInteger(value);
const isTime: Test = (value) => typeof value === 'string' && /^\d{4}-\d\d-\d\dT\d\d:\d\d:\d\d/.test(value);
const isStringMap: Test = (value) => isObject(value) && Object.values(value).every((each) => isString(each ?? null));
const listOf =
  (isItem: Test): Test =>
  (value) =>
    Array.isArray(value) && value.every(isItem);

const isBoolean: Test = (value) => typeof value === 'boolean';
const struct =
  (fields: Record<string, Test>): Test =>
  (value) =>
    isObject(value) &&
    Object.entries(fields).every(
      ([name, canDecode]) => (value[name] ?? null) === null || canDecode(value[name] ?? null),
    );

/** The fields of ObjectMeta, with what Go can decode into each. */
const FIELDS = new Map<string, Test>(
  Object.entries({
    name: isString,
    generateName: isString,
    namespace: isString,
    selfLink: isString,
    uid: isString,
    resourceVersion: isString,
    generation: isInteger,
    creationTimestamp: isTime,
    deletionTimestamp: isTime,
    deletionGracePeriodSeconds: isInteger,
    labels: isStringMap,
    annotations: isStringMap,
    ownerReferences: listOf(
      struct({
        apiVersion: isString,
        kind: isString,
        name: isString,
        uid: isString,
        controller: isBoolean,
        blockOwnerDeletion: isBoolean,
      }),
    ),
    finalizers: listOf(isString),
    managedFields: listOf(
      struct({
        manager: isString,
        operation: isString,
        apiVersion: isString,
        time: isTime,
        fieldsType: isString,
        subresource: isString,
      }),
    ),
  }),
);

export const METADATA_FIELDS: readonly string[] = [...FIELDS.keys()];

/** Metadata as it comes back from Go's ObjectMeta: without unknown and empty fields, and those that have a fault. */
export function decodeMetadata(written: Json): { metadata: JsonObject; faults: Fault[] } {
  const metadata: JsonObject = {};
  if (written !== null && !isObject(written)) return { metadata, faults: [{ path: [], message: 'must be an object' }] };
  const faults: Fault[] = [];
  for (const [name, canDecode] of FIELDS) {
    const value = child(written, name) ?? null;
    if (value === null) continue;
    if (!canDecode(value)) faults.push({ path: [name], message: 'has the wrong type' });
    else if (!isEmpty(value)) metadata[name] = canDecode === isStringMap ? withEmptyForNull(objectAt(value)) : value;
  }
  return { metadata, faults };
}

/** Whether it has only the fields of ObjectMeta, each of its type. */
export function isPlainMetadata(written: Json): boolean {
  return decodeMetadata(written).faults.length === 0 && Object.keys(objectAt(written)).every((key) => FIELDS.has(key));
}

function isEmpty(value: Json): boolean {
  return typeof value === 'object' ? Object.keys(value ?? {}).length === 0 : !value;
}

function withEmptyForNull(map: JsonObject): JsonObject {
  return Object.fromEntries(Object.entries(map).map(([key, value]) => [key, value ?? '']));
}

const KEY = 'must have a key of at most 63 letters, digits, -, _ and ., with an optional domain and / before it';
const LABEL_VALUE = 'must be at most 63 letters, digits, -, _ and ., from and to a letter or digit';

/** All but the names, whose form depends on what the metadata belongs to. */
export function* metadataFaults(metadata: JsonObject): Iterable<Fault> {
  const labels = objectAt(metadata, 'labels');
  for (const key of Object.keys(labels)) {
    if (!isQualifiedName(key)) yield { path: ['labels', key], message: KEY };
    else if (!isLabelValue(stringAt(labels, key))) yield { path: ['labels', key], message: LABEL_VALUE };
  }

  const annotations = objectAt(metadata, 'annotations');
  const keys = Object.keys(annotations);
  for (const key of keys) if (!isQualifiedName(key.toLowerCase())) yield { path: ['annotations', key], message: KEY };
  if (sumBy(keys, (key) => Buffer.byteLength(key + stringAt(annotations, key))) > ANNOTATION_BYTES)
    yield { path: ['annotations'], message: 'must have at most 256 KiB in all' };

  const finalizers = listAt(metadata, 'finalizers');
  for (const [index, finalizer] of finalizers.entries()) {
    if (!isQualifiedName(stringAt(finalizer)))
      yield { path: ['finalizers', index], message: 'must be a qualified name' };
  }
  if (finalizers.includes('orphan') && finalizers.includes('foregroundDeletion'))
    yield { path: ['finalizers'], message: 'cannot have both orphan and foregroundDeletion' };

  const owners = listAt(metadata, 'ownerReferences');
  for (const [index, owner] of owners.entries()) {
    if (['apiVersion', 'kind', 'name', 'uid'].some((key) => stringAt(owner, key) === ''))
      yield { path: ['ownerReferences', index], message: 'must have an apiVersion, a kind, a name and a uid' };
  }
  if (owners.filter((owner) => child(owner, 'controller') === true).length > 1)
    yield { path: ['ownerReferences'], message: 'must have at most one controller' };
}

export function* namespaceFaults(metadata: JsonObject): Iterable<Fault> {
  const namespace = stringAt(metadata, 'namespace');
  if (namespace !== '' && !isDns1123Label(namespace)) yield { path: ['namespace'], message: 'must be a DNS label' };
}

export function hasTypeMeta(resource: JsonObject): boolean {
  const apiVersion = stringAt(resource, 'apiVersion');
  const kind = stringAt(resource, 'kind');
  return apiVersion !== '' && apiVersion.split('/').length <= 2 && isDns1035Label(kind.toLowerCase());
}

/** The name of an embedded resource only has to fit into a URL. */
export function isEmbeddedMetadata(written: Json): boolean {
  const { metadata, faults } = decodeMetadata(written);
  const name = stringAt(metadata, 'name');
  const hasUsableNames = name !== '.' && name !== '..' && !/[/%]/.test(name + stringAt(metadata, 'generateName'));
  const allFaults = [...faults, ...metadataFaults(metadata), ...namespaceFaults(metadata)];
  return hasUsableNames && allFaults.length === 0 && Number(metadata.generation ?? 0) >= 0;
}
