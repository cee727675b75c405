// Mirrors apiextensions-apiserver: pkg/apiserver/schema/validation.go and complete.go, and the schema rules of
// pkg/apis/apiextensions/validation/validation.go.
import isEqual from 'lodash/isEqual.js';
import { isValidPattern } from '../schema/patterns.js';
import type { Complain } from '../schema/problems.js';
import { branches, subschemas, TYPES, type Schema } from '../schema/schema.js';
import { checkResourceMeta } from './defaults.js';

const ROOT_KEYWORDS_WITH_STATUS = new Set(
  `description type format title maximum exclusiveMaximum minimum exclusiveMinimum maxLength minLength pattern maxItems
  minItems uniqueItems multipleOf required items properties externalDocs example x-kubernetes-preserve-unknown-fields
  x-kubernetes-validations`.split(/\s+/),
);
const FORBIDDEN_IN_JUNCTORS = /^(type|description|title|default|nullable|additionalProperties|x-kubernetes-.*)$/;

/** The rules that v1 has for a version's schema. */
export function checkSchema(root: Schema, hasStatus: boolean, complain: Complain): void {
  const refuse = (keyword: string, message: string): void => complain([...root.at, keyword], message, 'structure');
  if (root.type ? root.type !== 'object' : !root.preserveUnknown) refuse('type', 'must be object at the root');
  if (root.additionalProperties !== undefined) refuse('additionalProperties', 'must not be used at the root');
  if (root.nullable) refuse('nullable', 'must not be true at the root');
  if (hasStatus) {
    for (const keyword of rootKeywords(root)) {
      if (!ROOT_KEYWORDS_WITH_STATUS.has(keyword))
        complain([...root.at, keyword], 'is not allowed at the root beside the status subresource');
    }
  }
  checkResourceFields(root, complain);
  checkResourceMeta(root, true, complain);
  checkRootMetadata(root.properties?.get('metadata'), complain);
  for (const branch of branches(root)) checkDeclaredOutside(branch, root, complain);
  checkField(root, complain, true);
}

/** Go tells these apart from unset even when they are empty, zero or false. */
const SET_WHEN_EMPTY = /^(default|example|additionalProperties|x-kubernetes-(list|map)-type)$/;

function setKeywords({ written }: Schema): string[] {
  return Object.keys(written).filter((keyword) => {
    const value = written[keyword];
    if (value === null || value === undefined) return false;
    return SET_WHEN_EMPTY.test(keyword) || (value !== '' && value !== false && !isEqual(value, []));
  });
}

/** Beside the status subresource, an empty list counts too. */
function rootKeywords(root: Schema): string[] {
  return [...setKeywords(root), ...Object.keys(root.written).filter((keyword) => isEqual(root.written[keyword], []))];
}

function checkField(schema: Schema, complain: Complain, isRoot = false): void {
  const { at, type } = schema;
  if (!type && !schema.intOrString && !schema.preserveUnknown && !isRoot) complain(at, 'must have a type', 'structure');
  if (type === 'array' && !schema.items) complain(at, 'must have items, as an array', 'structure');
  if (schema.intOrString && (schema.preserveUnknown ?? schema.embeddedResource)) {
    complain(at, 'is int-or-string, and so cannot preserve unknown fields or embed a resource', 'structure');
  }
  if (schema.embeddedResource) {
    if (type !== 'object' || schema.additionalProperties !== undefined)
      complain(at, 'embeds a resource, and so must be an object and no map');
    if (!schema.properties && !schema.preserveUnknown)
      complain(at, 'embeds a resource, and so needs properties or must preserve unknown fields');
    checkResourceFields(schema, complain);
    checkResourceMeta(schema, false, complain);
  }
  checkKeywords(schema, complain);
  if (schema.listType ?? schema.listMapKeys ?? schema.mapType) checkListType(schema, complain);
  for (const branch of branches(schema)) {
    const isIntOrString = schema.anyOf?.includes(branch) && isIntOrStringAnyOf(schema);
    if (!isIntOrString) checkBranch(branch, complain, branch === schema.allOf?.[0]);
  }
  for (const inner of subschemas(schema)) checkField(inner, complain);
}

function checkKeywords({ at, type, pattern, properties, additionalProperties }: Schema, complain: Complain): void {
  if (type && !TYPES.includes(type)) {
    complain(
      [...at, 'type'],
      type === 'null' ? 'cannot be null: use nullable' : `must be one of ${TYPES.join(', ')}`,
      'structure',
    );
  }
  if (pattern && !isValidPattern(pattern)) complain([...at, 'pattern'], 'is no valid RE2 expression', 'structure');
  if (properties && (additionalProperties ?? true) !== true)
    complain([...at, 'additionalProperties'], 'cannot stand beside properties: remove one of them');
}

function isIntOrStringAnyOf({ anyOf }: Schema): boolean {
  const isOnlyType = (branch: Schema): boolean =>
    setKeywords(branch).every((keyword) => ['type', 'example', 'externalDocs'].includes(keyword));
  return anyOf !== undefined && anyOf.map(({ type }) => type).join() === 'integer,string' && anyOf.every(isOnlyType);
}

function checkBranch(schema: Schema, complain: Complain, mayBeIntOrString = false): void {
  for (const keyword of setKeywords(schema)) {
    const isClosed = keyword === 'additionalProperties' && schema.additionalProperties === false;
    if (FORBIDDEN_IN_JUNCTORS.test(keyword) && !isClosed)
      complain([...schema.at, keyword], 'is not allowed inside allOf, anyOf, oneOf or not', 'structure');
  }
  const metadata = schema.properties?.get('metadata');
  if (metadata) complain(metadata.at, 'is not allowed inside allOf, anyOf, oneOf or not', 'structure');
  checkKeywords(schema, complain);
  const exempt = mayBeIntOrString && isIntOrStringAnyOf(schema) ? schema.anyOf : undefined;
  for (const inner of [...branches(schema), ...subschemas(schema)])
    if (!exempt?.includes(inner)) checkBranch(inner, complain);
}

/** The API server checks this for the root's junctors only. */
function checkDeclaredOutside(inner: Schema, outer: Schema | undefined, complain: Complain): void {
  if (!outer) return complain(inner.at, 'must be declared outside the junctor too', 'structure');
  for (const branch of branches(inner)) checkDeclaredOutside(branch, outer, complain);
  if (inner.items) checkDeclaredOutside(inner.items, outer.items, complain);
  for (const [name, property] of inner.properties ?? [])
    checkDeclaredOutside(property, outer.properties?.get(name), complain);
}

function checkResourceFields(schema: Schema, complain: Complain): void {
  for (const [name, type] of Object.entries({ apiVersion: 'string', kind: 'string', metadata: 'object' })) {
    const field = schema.properties?.get(name);
    if (field && field.type !== type) complain(field.at, `must be of type ${type}`, 'structure');
  }
}

function checkRootMetadata(metadata: Schema | undefined, complain: Complain): void {
  if (!metadata) return;
  const keywords = [...setKeywords(metadata), ...(metadata.written.required ? ['required'] : [])];
  const hasOtherKeyword = keywords.some(
    (keyword) => !['type', 'properties', 'example', 'externalDocs'].includes(keyword),
  );
  const hasOtherField = [...(metadata.properties?.keys() ?? [])].some(
    (name) => name !== 'name' && name !== 'generateName',
  );
  if (hasOtherKeyword || hasOtherField)
    complain(metadata.at, 'may hold only type: object and rules for name and generateName', 'structure');
}

function checkListType({ at, type, listType, listMapKeys, mapType, items }: Schema, complain: Complain): void {
  if (mapType && (type !== 'object' || !['atomic', 'granular'].includes(mapType)))
    complain(at, 'may have x-kubernetes-map-type atomic or granular only, and only as an object');
  if (listType && (type !== 'array' || !['atomic', 'set', 'map'].includes(listType)))
    complain(at, 'may have x-kubernetes-list-type atomic, set or map only, and only as an array');
  if ((listType === 'map') !== Boolean(listMapKeys))
    complain(at, 'must have x-kubernetes-list-type: map and x-kubernetes-list-map-keys together');
  if (!items || (listType !== 'set' && listType !== 'map')) return;
  if (items.nullable) complain(items.at, `cannot be nullable in a ${listType} list`);
  const isAtomic = items.type === 'object' ? items.mapType === 'atomic' : (items.listType ?? 'atomic') === 'atomic';
  if (listType === 'set' && !isAtomic) complain(items.at, 'must be atomic in a set list');
  if (listType === 'map' && items.type !== 'object') complain(items.at, 'must be an object in a map list');
  for (const [index, name] of (listMapKeys ?? []).entries()) {
    const key = items.properties?.get(name);
    if (!key || key.type === 'object' || key.type === 'array' || key.nullable || listMapKeys?.indexOf(name) !== index) {
      complain(
        key?.at ?? at,
        `needs "${name}", a list-map key, listed once and declared as a scalar that is not nullable`,
      );
    } else if (key.default === undefined && !items.required?.includes(name)) {
      complain(key.at, 'is a list-map key, and so must be required or have a default');
    }
  }
}
