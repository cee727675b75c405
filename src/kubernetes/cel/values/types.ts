// Mirrors apiserver: pkg/cel/common/schemas.go and pkg/cel/escaping.go, with the assignability of cel-go's checker.
import { mapValues, type Schema } from '../../schema/schema.js';

/** `name` is as in CEL, such as `int` or `list`, or `object` for a schema with fields. */
export interface CelType {
  name: string;
  /** The item of a list or an optional, or the key and the value of a map. */
  parameters: readonly CelType[];
  /** For an object. */
  schema?: Schema;
  isResource?: boolean;
}

export function celType(name: string, ...parameters: CelType[]): CelType {
  return { name, parameters };
}

export const DYN = celType('dyn');
export const BOOL = celType('bool');
export const INT = celType('int');
export const STRING = celType('string');

const BY_FORMAT = new Map(
  Object.entries({ byte: 'bytes', duration: 'duration', date: 'timestamp', 'date-time': 'timestamp' }),
);
const SCALARS = new Map(Object.entries({ boolean: 'bool', integer: 'int', number: 'double' }));
const TAKES_NULL = ['object', 'duration', 'timestamp', 'optional', 'null'];
const RESERVED =
  /^(true|false|null|in|as|break|const|continue|else|for|function|if|import|let|loop|package|namespace|return|var|void|while)$/;
const ESCAPES = new Map(Object.entries({ underscores: '__', dot: '.', dash: '-', slash: '/' }));

/** Undefined for a schema with no type, which rules cannot see. */
export function typeOfSchema(schema: Schema | undefined, isRoot = false): CelType | undefined {
  if (!schema) return undefined;
  if (schema.intOrString) return DYN;
  if (schema.type === 'string') return celType(BY_FORMAT.get(schema.format ?? '') ?? 'string');
  if (schema.type === 'array') {
    const item = typeOfSchema(schema.items);
    return item && celType('list', item);
  }
  if (schema.type !== 'object') {
    const name = SCALARS.get(schema.type ?? '');
    return name === undefined ? undefined : celType(name);
  }
  if (!mapValues(schema)) return { ...celType('object'), schema, isResource: isRoot || schema.embeddedResource };
  const value = typeOfSchema(mapValues(schema));
  return value && celType('map', STRING, value);
}

const RESOURCE_METADATA = celType('metadata');

/** The type of a field of an object, by the field's own name. */
export function typeOfField({ name, schema, isResource }: CelType, field: string): CelType | undefined {
  if (name === RESOURCE_METADATA.name) return field === 'name' || field === 'generateName' ? STRING : undefined;
  if (isResource && (field === 'apiVersion' || field === 'kind')) return STRING;
  if (isResource && field === 'metadata' && !declaresIdentity(schema)) return RESOURCE_METADATA;
  return typeOfSchema(schema?.properties?.get(field));
}

/** Only then does the API server leave the schema of a resource's metadata as it was written. */
export function declaresIdentity(resource: Schema | undefined): boolean {
  const metadata = resource?.properties?.get('metadata');
  const inResource = ['apiVersion', 'kind'].map((name) => resource?.properties?.get(name));
  const inMetadata = ['name', 'generateName'].map((name) => metadata?.properties?.get(name));
  return [...inResource, ...inMetadata].every((schema) => schema?.type === 'string');
}

export function hasFields({ name }: CelType): boolean {
  return name === 'object' || name === RESOURCE_METADATA.name;
}

export function isReservedWord(word: string): boolean {
  return RESERVED.test(word);
}

/** `x__dash__prop` is the field `x-prop`, and `__namespace__` is `namespace`. */
export function unescapeField(identifier: string): string {
  const word = /^__([a-z]+)__$/.exec(identifier)?.[1];
  if (word !== undefined && RESERVED.test(word)) return word;
  return identifier.replaceAll(/__([a-z]+)__/g, (escape, name: string) => ESCAPES.get(name) ?? escape);
}

export function escapeField(name: string): string {
  const names = new Map([...ESCAPES].map(([word, text]) => [text, word]));
  return name.replaceAll(/__|[./-]/g, (text) => `__${names.get(text)}__`);
}

/** The type that values of both have. Undefined where the checker does not let them mix. */
export function commonType(a: CelType, b: CelType): CelType | undefined {
  if (a.name === 'dyn' || b.name === 'dyn') return DYN;
  if (a.name === 'null' && TAKES_NULL.includes(b.name)) return b;
  if (b.name === 'null' && TAKES_NULL.includes(a.name)) return a;
  if (a.name !== b.name || a.schema !== b.schema) return undefined;
  const parameters = a.parameters.map((parameter, index) => commonType(parameter, b.parameters[index] ?? DYN));
  return parameters.every((parameter) => parameter !== undefined) ? { ...a, parameters } : undefined;
}

export function describeType({ name, parameters }: CelType): string {
  return parameters.length > 0 ? `${name}(${parameters.map(describeType).join(', ')})` : name;
}
