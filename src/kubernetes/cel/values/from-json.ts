// Mirrors apiserver: pkg/cel/common/values.go.
import { canonicalJson, child, isObject, isSameJson, type Json, type JsonObject } from '../../../json.js';
import { largeInteger } from '../../../large-integers.js';
import { altered, ANYTHING, anywhereIn, mapValues, type Schema } from '../../schema/schema.js';
import { isUnknownValue } from '../../schema/unknown-values.js';
import { EvaluationError, fail, NotModelled, UnknownValueRead } from './errors.js';
import { parseDurationFormat, parseTimestamp } from './time.js';
import { declaresIdentity, typeOfSchema } from './types.js';
import {
  equals,
  hasUnknownItem,
  Opaque,
  Struct,
  UNKNOWN_ITEM,
  unorderedLists,
  withUnknownItems,
  type Value,
} from './values.js';

const URL_BASE64 = /^([\w-]{4})*([\w-]{2}==|[\w-]{3}=)?$/;
const STRING = altered(ANYTHING, { type: 'string' });
const METADATA = altered(ANYTHING, {
  type: 'object',
  properties: new Map(Object.entries({ name: STRING, generateName: STRING })),
});
/** What rules see of a resource without its schema saying so. */
export const RESOURCE_SCHEMAS = new Map(Object.entries({ apiVersion: STRING, kind: STRING, metadata: METADATA }));

/** A value as rules see it. One that is not of its schema's type, as ratcheting can leave it, is an error. */
export function toValue(json: Json, schema: Schema, isResource = schema.embeddedResource === true): Value {
  const type = schema.intOrString && typeof json !== 'string' ? 'integer' : schema.intOrString ? 'string' : schema.type;
  if (json === null && schema.nullable) return null;
  if (isUnknownValue(json)) throw new UnknownValueRead();
  if (type === 'string' && typeof json === 'string') return fromString(json, schema);
  const large = largeInteger(json);
  if (large !== undefined && (type === 'integer' || type === 'number'))
    return type === 'integer' ? large : Number(large);
  if (type === 'integer' && typeof json === 'number' && Number.isInteger(json)) return fromInteger(json);
  if ((type === 'number' || type === 'boolean') && typeof json === type) return json;
  if (type === 'array' && Array.isArray(json)) return fromList(json, schema);
  if (type === 'object' && isObject(json)) return fromObject(json, schema, isResource);
  if (type === undefined) return new Opaque('unknown', canonicalJson(json), json);
  return fail(`invalid data: expected ${type}`);
}

/** Whether rules can read all that is in a value. */
export function isReadable(json: Json, schema: Schema): boolean {
  try {
    return equals(toValue(json, schema), toValue(json, schema));
  } catch (error) {
    if (error instanceof EvaluationError || error instanceof NotModelled) return false;
    throw error;
  }
}

/** Whether a value that is valid may have a part that rules cannot read. */
export const mayBeUnreadable = anywhereIn(({ format }) => format === 'byte' || format === 'date-time');

/** Validation accepts more than rules can read: base64 with `+` or `/`, and a date-time in lower case. */
function fromString(text: string, schema: Schema): Value {
  const type = schema.format ? typeOfSchema(schema)?.name : undefined;
  if (type === 'bytes') return URL_BASE64.test(text) ? Buffer.from(text, 'base64url') : fail('illegal base64 data');
  if (type === 'duration') return parseDurationFormat(text) ?? fail('not a duration');
  if (type !== 'timestamp') return text;
  return parseTimestamp(schema.format === 'date' ? `${text}T00:00:00Z` : text) ?? fail('not a date-time');
}

/** A larger number may have been rounded when it was read. */
function fromInteger(json: number): bigint {
  if (!Number.isSafeInteger(json)) throw new NotModelled('an integer past 2^53');
  return BigInt(json);
}

/** The API server fails only on the items that a rule reads. Which those are is not known here. */
function toItem(json: Json, schema: Schema): Value {
  if (isUnknownValue(json)) return UNKNOWN_ITEM;
  try {
    return toValue(json, schema);
  } catch {
    throw new NotModelled('an item that is not of its type');
  }
}

function fromList(json: Json[], { items = ANYTHING, listType }: Schema): Value[] {
  const list = json.map((item) => toItem(item, items));
  if (list.some(hasUnknownItem)) withUnknownItems.add(list);
  if (listType === 'set' || listType === 'map') unorderedLists.add(list);
  return list;
}

function fromObject(json: JsonObject, schema: Schema, isResource: boolean): Value {
  const values = mapValues(schema);
  if (!values) return new JsonStruct(json, schema, isResource);
  const map = new Map(Object.entries(json).map(([key, inner]) => [key, toItem(inner ?? null, values)]));
  if ([...map.values()].some(hasUnknownItem)) withUnknownItems.add(map);
  return map;
}

/** Its fields are converted as they are read. */
class JsonStruct extends Struct {
  private readonly read = new Map<string, Value>();

  constructor(
    private readonly json: JsonObject,
    private readonly schema: Schema,
    private readonly isResource: boolean,
  ) {
    super();
  }

  get size(): number {
    return Object.keys(this.json).length;
  }

  /** A field that is null counts as absent. */
  field(name: string): Value {
    const json = child(this.json, name);
    const schema = this.schemaOf(name);
    if (json === undefined || json === null || !schema) return undefined;
    if (!this.read.has(name)) this.read.set(name, toValue(json, schema));
    return this.read.get(name);
  }

  /** An undeclared field is compared only where both have it. */
  equals(other: JsonStruct): boolean {
    const isSameIn = (name: string): boolean =>
      this.schemaOf(name)
        ? equals(this.field(name), other.field(name))
        : !Object.hasOwn(other.json, name) || isSameJson(this.json[name], other.json[name]);
    return this.size === other.size && Object.keys(this.json).every(isSameIn);
  }

  private schemaOf(name: string): Schema | undefined {
    const declared = this.schema.properties?.get(name);
    const implied = this.isResource ? RESOURCE_SCHEMAS.get(name) : undefined;
    return implied && !declaresIdentity(this.schema) ? implied : declared;
  }
}
