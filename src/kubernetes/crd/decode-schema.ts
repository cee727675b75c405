// Mirrors apiextensions-apiserver: pkg/apis/apiextensions/{v1,v1beta1}/types_jsonschema.go and marshal.go.
import isEqual from 'lodash/isEqual.js';
import { isObject, listAt, type Json, type JsonObject, type Path } from '../../json.js';
import type { Complain } from '../schema/problems.js';
import { Schema, typeOf } from '../schema/schema.js';
import { checkParts } from './crd-shape.js';

type Expected = 'string' | 'number' | 'integer' | 'boolean' | 'strings' | 'array' | 'object' | 'any';
type Reading = Expected | 'schema' | 'schemas' | 'named schemas' | 'unsupported';

/** For each keyword, what it holds and the field of `Schema` that it fills. */
const KEYWORDS = new Map<string, readonly [Reading, (keyof Schema)?]>([
  ...keywords('string', 'type format pattern'),
  ...keywords('number', 'minimum maximum multipleOf'),
  ...keywords('integer', 'minLength maxLength minItems maxItems minProperties maxProperties'),
  ...keywords('boolean', 'nullable exclusiveMinimum exclusiveMaximum'),
  ...keywords('schema', 'items additionalProperties not'),
  ...keywords('schemas', 'allOf anyOf oneOf'),
  ...keywords('unsupported', 'id $ref $schema uniqueItems patternProperties dependencies additionalItems definitions'),
  ['properties', ['named schemas', 'properties']],
  ['required', ['strings', 'required']],
  ['enum', ['array', 'enum']],
  ['default', ['any', 'default']],
  ['description', ['string']],
  ['title', ['string']],
  ['example', ['any']],
  ['externalDocs', ['object']],
  ['x-kubernetes-preserve-unknown-fields', ['boolean', 'preserveUnknown']],
  ['x-kubernetes-embedded-resource', ['boolean', 'embeddedResource']],
  ['x-kubernetes-int-or-string', ['boolean', 'intOrString']],
  ['x-kubernetes-list-type', ['string', 'listType']],
  ['x-kubernetes-list-map-keys', ['strings', 'listMapKeys']],
  ['x-kubernetes-map-type', ['string', 'mapType']],
  ['x-kubernetes-validations', ['array', 'celRules']],
]);

export const KEYWORD_NAMES: readonly string[] = [...KEYWORDS.keys()];

/** The one value of each unsupported keyword that is as good as none. */
const HARMLESS: JsonObject = { id: '', $schema: '', uniqueItems: false, patternProperties: {}, definitions: {} };

const ADVICE = new Map([
  ['$ref', 'write the referenced schema out in its place'],
  ['uniqueItems', 'use x-kubernetes-list-type: set, or remove it'],
  ['required', 'list the name under "required" of the parent'],
]);

function keywords(reading: Reading, names: string): [string, readonly [Reading, keyof Schema]][] {
  return names.split(' ').map((name) => [name, [reading, name as keyof Schema]]);
}

/** `anyCase`: below `items` and `additionalProperties` the v1beta1 decoder took keywords in any letter case. */
export function decodeSchema(
  json: Json | undefined,
  at: Path,
  isBeta: boolean,
  complain: Complain,
  anyCase = false,
): Schema {
  const written = isObject(json) ? json : {};
  if (json !== written && json !== null) complain(at, 'must be a schema, which is a map', 'shape');
  const schema = new Schema(at, written);
  for (const key of Object.keys(written)) {
    const value = written[key] ?? null;
    const keyword = anyCase && !KEYWORDS.has(key) ? respell(key, written) : key;
    const entry = KEYWORDS.get(keyword);
    if (!entry || (isBeta && entry[1] === 'celRules')) {
      complain([...at, key], 'is no keyword of a CRD schema', 'unknown-key');
      continue;
    }
    if (value === null) continue;
    const [reading, field] = entry;
    if (!field && reading === 'string' && typeof value === 'string') continue;
    const inner = (item: Json | undefined, ...steps: Path): Schema =>
      decodeSchema(
        item,
        [...at, key, ...steps],
        isBeta,
        complain,
        anyCase || (isBeta && reading === 'schema' && keyword !== 'not'),
      );

    let decoded: unknown;
    if (reading === 'unsupported') {
      if (!isEqual(value, HARMLESS[keyword])) complain([...at, key], advised('is not supported', keyword));
    } else if (keyword === 'items' && !isObject(value)) {
      if (Array.isArray(value) && value.length > 0)
        complain([...at, key], 'must be one schema for all items, not a list');
    } else if (reading === 'schema') {
      decoded = keyword === 'additionalProperties' && typeof value === 'boolean' ? value : inner(value);
    } else if (reading === 'schemas' && Array.isArray(value)) {
      if (value.length > 0) decoded = value.map((item, index) => inner(item, index));
    } else if (reading === 'named schemas' && isObject(value)) {
      const properties = new Map<string, Schema>();
      for (const name of Object.keys(value)) properties.set(name, inner(value[name], name));
      if (properties.size > 0) decoded = properties;
    } else if (!isOf(reading, value)) {
      complain([...at, key], advised(`must be ${describe(reading)}, not ${typeOf(value)}`, keyword), 'shape');
    } else if (reading === 'strings' && !isEmpty(value)) {
      decoded = listAt(value).map((name) => name ?? '');
    } else if (reading === 'any' || !isEmpty(value)) {
      const isSound = checkParts(keyword, value, [...at, key], complain);
      decoded = isSound ? value : undefined;
    } else if (field === 'listType' || field === 'mapType') {
      complain([...at, key], 'must not be empty');
    } else if (field === 'preserveUnknown') {
      complain([...at, key], 'must be true or left out');
    }
    if (field && decoded !== undefined) (schema as Record<keyof Schema, unknown>)[field] = decoded;
  }
  return schema;
}

function respell(key: string, written: JsonObject): string {
  return KEYWORD_NAMES.find((name) => name.toLowerCase() === key.toLowerCase() && !(name in written)) ?? key;
}

function isEmpty(value: Json): boolean {
  return value === '' || value === false || (typeof value === 'object' && Object.keys(value ?? {}).length === 0);
}

function isOf(reading: Reading, value: Json): boolean {
  if (reading === 'strings')
    return Array.isArray(value) && value.every((item) => typeof item === 'string' || item === null);
  return reading === 'any' || reading === typeOf(value) || (reading === 'number' && typeof value === 'number');
}

function describe(reading: Reading): string {
  if (reading === 'strings' || reading === 'schemas') return `a list of ${reading}`;
  return reading === 'named schemas' ? 'a map of schemas' : `of type ${reading}`;
}

function advised(message: string, keyword: string): string {
  return ADVICE.has(keyword) ? `${message}: ${ADVICE.get(keyword)}` : message;
}
