// Mirrors apiextensions-apiserver: pkg/apiserver/validation/validation.go with pkg/validation/validate of kube-openapi,
// and pkg/apiserver/schema/listtype.
import {
  canonicalJson,
  child,
  entriesOf,
  isObject,
  listAt,
  valueAt,
  type Json,
  type JsonObject,
  type Path,
} from '../../json.js';
import { holdsLargeNumber, isPastSafeRange } from '../../large-integers.js';
import { countCharacters } from '../go/strings.js';
import { checkedFormat } from './formats.js';
import { boundFor, isInt64, isMultiple } from './numbers.js';
import { hasTypeMeta, isEmbeddedMetadata } from './object-meta.js';
import { matches } from './patterns.js';
import { RESOURCE_FIELDS } from './prune.js';
import { exactly, schemaFor, typeOf, type Keyword, type Schema } from './schema.js';
import { holdsUnknownValue, isUnknownValue } from './unknown-values.js';

/** One constraint of a schema on a value. What its fields and items must be is for their own schemas to say. */
export interface Check {
  keyword: Keyword;
  /** What a value must be. */
  message: string;
  holds(value: Json): boolean;
  /** For `required`, the field. */
  name?: string;
}

export interface Violation {
  path: Path;
  message: string;
  /** The schema that it breaks, where it is one. */
  schema?: Schema;
  keyword?: Keyword;
  /** Set where it is a CEL rule. */
  rule?: { source: string; written: JsonObject };
  /** Set where the rule came to an error, and not to false. */
  isError?: boolean;
}

type Constraint = Omit<Check, 'keyword'>;
type Constraints = (schema: Schema) => Constraint[];

// A keyword lets pass the types that it is not about. Null meets only the type and the enum, not even a junctor.
const ofNumbers = (message: string, holds: (value: number | bigint) => boolean): Constraint[] => [
  { message, holds: (value) => (typeof value !== 'number' && typeof value !== 'bigint') || holds(value) },
];
const ofStrings = (message: string, holds: (value: string) => boolean): Constraint[] => [
  { message, holds: (value) => typeof value !== 'string' || holds(value) },
];
const ofLists = (message: string, holds: (value: Json[]) => boolean): Constraint[] => [
  { message, holds: (value) => !Array.isArray(value) || holds(value) },
];
const ofObjects = (message: string, holds: (value: JsonObject) => boolean): Constraint[] => [
  { message, holds: (value) => !isObject(value) || holds(value) },
];
const ofBranches = (
  message: string,
  branches: Schema[] | undefined,
  holds: (passed: number) => boolean,
): Constraint[] => [
  { message, holds: (value) => value === null || holds(branches?.filter((each) => accepts(each, value)).length ?? 0) },
];
const none: Constraints = () => [];

/** What each keyword demands, where it is set. One that only qualifies another has its effect in that one's row. */
const CONSTRAINTS: Record<Keyword, Constraints> = {
  type: (schema) => (schema.intOrString ? [] : [typeConstraint(schema)]),
  intOrString: (schema) => [typeConstraint(schema)],
  nullable: none,
  format: (schema) => formatConstraints(schema),
  enum: (schema) => [{ message: 'must be one of the values in its enum', holds: isAmong(schema) }],
  minimum: ({ minimum = 0, exclusiveMinimum }) =>
    exclusiveMinimum
      ? ofNumbers(`must be above ${minimum}`, (value) => value > boundFor(value, minimum))
      : ofNumbers(`must be at least ${minimum}`, (value) => value >= boundFor(value, minimum)),
  maximum: ({ maximum = 0, exclusiveMaximum }) =>
    exclusiveMaximum
      ? ofNumbers(`must be below ${maximum}`, (value) => value < boundFor(value, maximum))
      : ofNumbers(`must be at most ${maximum}`, (value) => value <= boundFor(value, maximum)),
  exclusiveMinimum: none,
  exclusiveMaximum: none,
  multipleOf: ({ multipleOf = 1 }) =>
    ofNumbers(`must be a multiple of ${multipleOf}`, (value) => isMultiple(value, multipleOf)),
  minLength: ({ minLength = 0 }) =>
    ofStrings(`must have at least ${minLength} characters`, (text) => countCharacters(text) >= minLength),
  maxLength: ({ maxLength = 0 }) =>
    ofStrings(`must have at most ${maxLength} characters`, (text) => countCharacters(text) <= maxLength),
  pattern: ({ pattern = '' }) => ofStrings(`must match the pattern ${pattern}`, (text) => matches(pattern, text)),
  minItems: ({ minItems = 0 }) => ofLists(`must have at least ${minItems} items`, ({ length }) => length >= minItems),
  maxItems: ({ maxItems = 0 }) => ofLists(`must have at most ${maxItems} items`, ({ length }) => length <= maxItems),
  listType: ({ listType, listMapKeys }) =>
    listType === 'set' || listType === 'map'
      ? ofLists('must have no duplicate items', (list) => isUnique(list, listMapKeys))
      : [],
  listMapKeys: none,
  items: none,
  minProperties: ({ minProperties = 0 }) =>
    ofObjects(`must have at least ${minProperties} fields`, (object) => Object.keys(object).length >= minProperties),
  maxProperties: ({ maxProperties = 0 }) =>
    ofObjects(`must have at most ${maxProperties} fields`, (object) => Object.keys(object).length <= maxProperties),
  required: ({ required }) =>
    [...new Set(required)].map((name) => ({
      name,
      message: `must have the field ${name}`,
      holds: (value) => !isObject(value) || Object.hasOwn(value, name),
    })),
  properties: none,
  additionalProperties: ({ additionalProperties, properties }) =>
    additionalProperties === false
      ? ofObjects('must have no undeclared field', (object) => Object.keys(object).every((key) => properties?.has(key)))
      : [],
  embeddedResource: () => [
    ...ofObjects('must have a valid apiVersion and kind', hasTypeMeta),
    ...ofObjects('must have valid metadata', ({ metadata = null }) => isEmbeddedMetadata(metadata)),
  ],
  allOf: ({ allOf }) => ofBranches('must match all of its allOf', allOf, (passed) => passed === allOf?.length),
  anyOf: ({ anyOf }) => ofBranches('must match one of its anyOf', anyOf, (passed) => passed > 0),
  oneOf: ({ oneOf }) => ofBranches('must match exactly one of its oneOf', oneOf, (passed) => passed === 1),
  not: ({ not }) => ofBranches('must not match its "not"', not && [not], (passed) => passed === 0),
  default: none,
  preserveUnknown: none,
  mapType: none,
  // Rules run later, in cel/validate-rules.ts.
  celRules: none,
};

export const KEYWORDS = Object.keys(CONSTRAINTS) as readonly Keyword[];

const checksBySchema = new WeakMap<Schema, readonly Check[]>();

export function checksOf(schema: Schema): readonly Check[] {
  const known = checksBySchema.get(schema);
  if (known) return known;
  const checks = KEYWORDS.filter((keyword) => schema[keyword] !== undefined).flatMap((keyword) =>
    CONSTRAINTS[keyword](schema).map((constraint) => ({ keyword, ...constraint })),
  );
  checksBySchema.set(schema, checks);
  return checks;
}

export function accepts(schema: Schema | undefined, value: Json): boolean {
  if (!schema) return true;
  if (!checksOf(schema).every((check) => check.holds(value))) return false;
  return entriesOf(value).every(([key, inner]) => accepts(schemaFor(schema, key), inner));
}

export function violations(root: Schema | undefined, object: Json): Violation[] {
  const found: Violation[] = [];
  const visit = (schema: Schema | undefined, value: Json, path: Path): void => {
    if (!schema) return;
    for (const check of checksOf(schema)) {
      if (!check.holds(value)) found.push({ path, schema, keyword: check.keyword, message: check.message });
    }
    for (const [key, inner] of entriesOf(value)) visit(schemaFor(schema, key), inner, [...path, key]);
  };
  visit(root, object, []);
  return found;
}

function typeConstraint(schema: Schema): Constraint {
  const name = schema.intOrString ? 'integer or string' : (schema.type ?? schema.format);
  return { message: `must be of type ${name}`, holds: (value) => hasType(schema, value) };
}

function hasType({ type, intOrString, nullable, format }: Schema, value: Json): boolean {
  if (value === null) return nullable === true || (!type && !intOrString);
  const isNumber = typeof value === 'number' || typeof value === 'bigint';
  const actual = isNumber && !isInt64(value) ? 'number' : typeOf(value);
  if (intOrString) return actual === 'integer' || actual === 'string';
  if (actual === type || (actual === 'integer' && type === 'number')) return true;
  // A format that the API server checks implies a string, whatever the type says.
  return checkedFormat(format) !== undefined && actual === 'string' && type !== 'integer' && type !== 'number';
}

function formatConstraints(schema: Schema): Constraint[] {
  const format = checkedFormat(schema.format);
  if (!format) return [];
  const ofType = (schema.type ?? schema.intOrString) ? [] : [typeConstraint(schema)];
  return [...ofType, ...ofStrings(`must have the format ${schema.format}`, (text) => format.test(text))];
}

/** The API server converts the value to the member's Go type first, so 1.5 matches 1. Null matches nothing. */
function isAmong(schema: Schema): (value: Json) => boolean {
  const { enum: members = [] } = schema;
  // A default is checked as the rounded number that it is here.
  const exact = holdsLargeNumber(members) ? listAt(exactly(schema, 'enum')) : [];
  const known = new Set([...members.map(roundedJson), ...exact.map(canonicalJson)]);
  return (value) =>
    value !== null &&
    (known.has(roundedJson(value)) || (typeof value === 'number' && known.has(canonicalJson(Math.trunc(value)))));
}

/** Marks a number that may have been rounded, so that it equals no exact integer. */
function roundedJson(value: Json): string {
  return `${isPastSafeRange(value) ? '~' : ''}${canonicalJson(value)}`;
}

/** A list of type map tells its items apart by their keys. */
export function identityOfItem(item: Json | undefined, keys: readonly string[] | undefined): string {
  return keys ? keys.map((key) => canonicalJson(child(item, key))).join() : canonicalJson(item);
}

function isUnique(list: readonly Json[], keys: readonly string[] | undefined): boolean {
  return new Set(list.map((item) => identityOfItem(item, keys))).size === list.length;
}

/** Whether the check that an object fails reads a value that is not known, so that it may pass after all. */
export function readsUnknownValue({ path, schema, keyword }: Violation, object: Json): boolean {
  const value = valueAt(object, path) ?? null;
  if (isUnknownValue(value)) return true;
  if (keyword === 'enum') return holdsUnknownValue(value);
  if (keyword === 'embeddedResource')
    return RESOURCE_FIELDS.some((name) => holdsUnknownValue(child(value, name) ?? null));
  const isJunctor = keyword === 'allOf' || keyword === 'anyOf' || keyword === 'oneOf' || keyword === 'not';
  return isJunctor && [schema?.[keyword] ?? []].flat().some((branch) => looksAtUnknownValue(branch, value));
}

function looksAtUnknownValue(schema: Schema | undefined, value: Json): boolean {
  if (!schema) return false;
  const isRead = checksOf(schema).some(({ keyword, message }) =>
    readsUnknownValue({ path: [], schema, keyword, message }, value),
  );
  return isRead || entriesOf(value).some(([key, inner]) => looksAtUnknownValue(schemaFor(schema, key), inner));
}
