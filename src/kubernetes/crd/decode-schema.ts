// Mirrors apiextensions-apiserver: pkg/apis/apiextensions/{v1,v1beta1}/types_jsonschema.go and marshal.go.
import isEqual from 'lodash/isEqual.js';
import { extended, isObject, listAt, type Json, type JsonObject, type Path } from '../../json.js';
import type { Complain } from '../schema/problems.js';
import { Schema, typeOf, type Keyword } from '../schema/schema.js';
import { checkParts } from './crd-shape.js';

type Expected = 'string' | 'number' | 'integer' | 'boolean' | 'strings' | 'array' | 'object' | 'any';
type Reading = Expected | 'schema' | 'schemas' | 'named schemas' | 'unsupported';

/** What each keyword holds, and how a CRD spells it where that is not its name here. */
const READINGS: Record<Keyword, Reading | readonly [Reading, string]> = {
  type: 'string',
  format: 'string',
  pattern: 'string',
  minimum: 'number',
  maximum: 'number',
  multipleOf: 'number',
  minLength: 'integer',
  maxLength: 'integer',
  minItems: 'integer',
  maxItems: 'integer',
  minProperties: 'integer',
  maxProperties: 'integer',
  nullable: 'boolean',
  exclusiveMinimum: 'boolean',
  exclusiveMaximum: 'boolean',
  items: 'schema',
  additionalProperties: 'schema',
  not: 'schema',
  allOf: 'schemas',
  anyOf: 'schemas',
  oneOf: 'schemas',
  properties: 'named schemas',
  required: 'strings',
  enum: 'array',
  default: 'any',
  preserveUnknown: ['boolean', 'x-kubernetes-preserve-unknown-fields'],
  embeddedResource: ['boolean', 'x-kubernetes-embedded-resource'],
  intOrString: ['boolean', 'x-kubernetes-int-or-string'],
  listType: ['string', 'x-kubernetes-list-type'],
  listMapKeys: ['strings', 'x-kubernetes-list-map-keys'],
  mapType: ['string', 'x-kubernetes-map-type'],
  celRules: ['array', 'x-kubernetes-validations'],
};

export function spellingOf(keyword: Keyword): string {
  const row = READINGS[keyword];
  return typeof row === 'string' ? keyword : row[1];
}

/** These have no effect on objects, and no place in `Schema`. */
const PROSE = { description: 'string', title: 'string', example: 'any', externalDocs: 'object' } as const;
const UNSUPPORTED = 'id $ref $schema uniqueItems patternProperties dependencies additionalItems definitions'.split(' ');

type Entry = [spelling: string, { reading: Reading; field?: Keyword }];

/** By spelling, what it holds and the field of `Schema` that it fills. */
const KEYWORDS = new Map([
  ...Object.entries(READINGS).map(([keyword, row]): Entry => {
    const [reading, spelling] = typeof row === 'string' ? [row, keyword] : row;
    return [spelling, { reading, field: keyword as Keyword }];
  }),
  ...Object.entries(PROSE).map(([spelling, reading]): Entry => [spelling, { reading }]),
  ...UNSUPPORTED.map((spelling): Entry => [spelling, { reading: 'unsupported' }]),
]);

export const KEYWORD_NAMES: readonly string[] = [...KEYWORDS.keys()];

/** The one value of each unsupported keyword that is as good as none. */
const HARMLESS: JsonObject = { id: '', $schema: '', uniqueItems: false, patternProperties: {}, definitions: {} };

const ADVICE = new Map([
  ['$ref', 'write the referenced schema out in its place'],
  ['uniqueItems', 'use x-kubernetes-list-type: set, or remove it'],
  ['required', 'list the name under "required" of the parent'],
]);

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
  const inner = (item: Json | undefined, steps: Path, anyCaseBelow = anyCase): Schema =>
    decodeSchema(item, extended(at, ...steps), isBeta, complain, anyCaseBelow);
  for (const key of Object.keys(written)) {
    const value = written[key] ?? null;
    const keyword = anyCase && !KEYWORDS.has(key) ? respell(key, written) : key;
    const entry = KEYWORDS.get(keyword);
    if (!entry || (isBeta && entry.field === 'celRules')) {
      complain([...at, key], 'is no keyword of a CRD schema', 'unknown-key');
      continue;
    }
    if (value === null) continue;
    const { reading, field } = entry;
    if (!field && reading === 'string' && typeof value === 'string') continue;
    const anyCaseBelow = anyCase || (isBeta && reading === 'schema' && keyword !== 'not');

    let decoded: unknown;
    if (reading === 'unsupported') {
      if (!isEqual(value, HARMLESS[keyword])) complain([...at, key], advised('is not supported', keyword));
    } else if (keyword === 'items' && !isObject(value)) {
      if (Array.isArray(value) && value.length > 0)
        complain([...at, key], 'must be one schema for all items, not a list');
    } else if (reading === 'schema') {
      decoded =
        keyword === 'additionalProperties' && typeof value === 'boolean' ? value : inner(value, [key], anyCaseBelow);
    } else if (reading === 'schemas' && Array.isArray(value)) {
      if (value.length > 0) decoded = value.map((item, index) => inner(item, [key, index]));
    } else if (reading === 'named schemas' && isObject(value)) {
      const properties = new Map<string, Schema>();
      for (const name of Object.keys(value)) properties.set(name, inner(value[name], [key, name]));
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
