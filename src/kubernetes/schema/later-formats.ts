// Mirrors apiextensions-apiserver: pkg/apiserver/validation/formats.go, for the formats that 1.34 does not check.
import { entriesOf, type Json, type Path } from '../../json.js';
import { isDns1123Label, isDns1123Subdomain } from './names.js';
import { schemaFor, type Schema } from './schema.js';
import type { Violation } from './validate-value.js';

const NAME_FORMATS = new Map([
  ['k8s-short-name', isDns1123Label],
  ['k8s-long-name', isDns1123Subdomain],
]);

const LARGEST_FLOAT = 3.4028234663852886e38;
/** By type and format. The bounds of int64 are those of every integer. */
const RANGES = new Map([
  ['integer int32', [-(2 ** 31), 2 ** 31 - 1]],
  ['number float', [-LARGEST_FLOAT, LARGEST_FLOAT]],
]);

export function isNameFormat(format: string | undefined): boolean {
  return NAME_FORMATS.has(format ?? '');
}

export function fitsNameFormat({ format = '' }: Schema, value: Json): boolean {
  return typeof value !== 'string' || NAME_FORMATS.get(format)?.(value) !== false;
}

export function fitsNumberFormat({ type, format }: Schema, value: Json): boolean {
  const [least = -Infinity, most = Infinity] = RANGES.get(`${type} ${format}`) ?? [];
  return typeof value !== 'number' || (value >= least && value <= most);
}

export function formatViolations(
  fits: (schema: Schema, value: Json) => boolean,
  schema: Schema | undefined,
  value: Json,
  path: Path = [],
): Violation[] {
  if (!schema) return [];
  if (!fits(schema, value))
    return [{ path, schema, keyword: 'format', message: `must have the format ${schema.format}` }];
  return entriesOf(value).flatMap(([key, inner]) =>
    formatViolations(fits, schemaFor(schema, key), inner, [...path, key]),
  );
}
