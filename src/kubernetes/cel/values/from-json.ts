// Mirrors apiserver: pkg/cel/common/values.go.
import { canonicalJson, child, isObject, isSameJson, type Json, type JsonObject } from '../../../json.js';
import { altered, ANYTHING, mapValues, type Schema } from '../../schema/schema.js';
import { isUnknownValue } from '../../schema/unknown-values.js';
import { fail, NotModelled, UnknownValueRead } from './errors.js';
import { parseDuration, parseTimestamp } from './time.js';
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

const STRING = altered(ANYTHING, { type: 'string' });
const METADATA = altered(ANYTHING, {
  type: 'object',
  properties: new Map(Object.entries({ name: STRING, generateName: STRING })),
});
/** What rules see of a resource without its schema saying so. */
export const RESOURCE_SCHEMAS = new Map(Object.entries({ apiVersion: STRING, kind: STRING, metadata: METADATA }));

/** A value as rules see it. One that is not of its schema's type, as ratcheting can leave it, is an error. */
export function toValue(json: Json, schema: Schema, isResource = schema.embeddedResource === true): Value {
  const type = schema.intOrString && typeof json === 'number' ? 'integer' : schema.intOrString ? 'string' : schema.type;
  if (json === null && schema.nullable) return null;
  if (isUnknownValue(json)) throw new UnknownValueRead();
  if (type === 'string' && typeof json === 'string') return fromString(json, schema);
  if (type === 'integer' && typeof json === 'number' && Number.isInteger(json)) return BigInt(json);
  if ((type === 'number' || type === 'boolean') && typeof json === type) return json;
  if (type === 'array' && Array.isArray(json)) return fromList(json, schema);
  if (type === 'object' && isObject(json)) return fromObject(json, schema, isResource);
  if (type === undefined) return new Opaque('unknown', canonicalJson(json), json);
  return fail(`invalid data: expected ${type}`);
}

function fromString(text: string, schema: Schema): Value {
  const type = schema.format ? typeOfSchema(schema)?.name : undefined;
  if (type === 'bytes') return Buffer.from(text, 'base64');
  if (type !== 'duration' && type !== 'timestamp') return text;
  const inFull = schema.format === 'date' ? `${text}T00:00:00Z` : text;
  const value = type === 'duration' ? parseDuration(text) : parseTimestamp(inFull);
  if (value === undefined) throw new NotModelled(`the ${type} ${text}`);
  return value;
}

/** The server fails only on the items that a rule reads. Which those are is not known here. */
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
