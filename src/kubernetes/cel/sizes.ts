// Mirrors apiserver: pkg/cel/common/schemas.go and maplist.go, for how large the API server accepts a value to be at most.
import sumBy from 'lodash/sumBy.js';
import { altered, mapValues, type Schema } from '../schema/schema.js';
import { supports, type Server } from '../server.js';
import { typeOfSchema } from './values/types.js';

export const REQUEST_BYTES = 3 * 1024 * 1024;
/** What etcd takes, unless it is told otherwise. */
export const STORED_BYTES = 1.5 * 1024 * 1024;

/** The shortest and the longest text of each format that has a type of its own. */
const FORMAT_BYTES = new Map<string, [number, number]>([
  ['duration', [3, 32]],
  ['date', [12, 12]],
  ['date-time', [21, 32]],
]);

/** Characters, items or entries. With no bound in the schema, it is as many as fit in a request. */
export function mostElements(schema: Schema): number {
  const { type, format = '', maxLength, items } = schema;
  const values = mapValues(schema);
  const room = REQUEST_BYTES - 2;
  if (schema.intOrString) return maxLength === undefined ? room : maxLength * 4;
  if (items) return schema.maxItems ?? Math.floor(room / (leastBytes(items) + 1));
  if (values) return schema.maxProperties ?? Math.floor(room / (leastBytes(values) + 6));
  if (type !== 'string') return 0;

  if (format === 'byte') return maxLength ?? room;
  const fixed = FORMAT_BYTES.get(format);
  if (fixed) return fixed[1];
  if (maxLength !== undefined) return maxLength * 4;
  const members = schema.enum?.map((member) => (typeof member === 'string' ? Buffer.byteLength(member) : 0));
  return members ? members.reduce((longest, length) => Math.max(longest, length), 0) : room;
}

/** Older releases overlook some bounds. */
export function mostElementsOn(server: Server): (schema: Schema) => number {
  const sizeOf = supports(server, 'enumCost') ? mostElements : mostElementsIgnoringEnums;
  return (schema) =>
    schema.intOrString && !supports(server, 'intOrStringLength') ? REQUEST_BYTES - 2 : sizeOf(schema);
}

export function mostElementsIgnoringEnums(schema: Schema): number {
  return mostElements(schema.enum ? altered(schema, { enum: undefined }) : schema);
}

/** Of its shortest JSON. */
export function leastBytes(schema: Schema): number {
  const { type, format = '', properties = new Map<string, Schema>(), required = [] } = schema;
  if (schema.intOrString || type === 'integer' || type === 'number') return 1;
  if (type === 'boolean') return 4;
  if (type === 'string') return FORMAT_BYTES.get(format)?.[0] ?? 2;
  const needed = new Set(required);
  const fields = [...properties].filter(
    ([name, field]) => needed.has(name) && field.default === undefined && typeOfSchema(field),
  );
  return 2 + sumBy(fields, ([name, field]) => name.length + leastBytes(field) + 4);
}
