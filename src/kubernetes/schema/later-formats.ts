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

/** The bounds that do not fit the format. The server checks them along with each number, and then rejects that. */
export function boundsOutsideFormat(schema: Schema): ('minimum' | 'maximum' | 'multipleOf')[] {
  const isOfIntegers = schema.type === 'integer' && (schema.format === 'int32' || schema.format === 'int64');
  const fits = (bound: number): boolean =>
    fitsNumberFormat(schema, bound) && (!isOfIntegers || (Number.isInteger(bound) && Math.abs(bound) < 2 ** 63));
  return (['minimum', 'maximum', 'multipleOf'] as const).filter((keyword) => !fits(schema[keyword] ?? 0));
}

/** Mirrors kube-openapi: numberValidator in pkg/validation/validate/validator.go. */
export function numberFormatViolations(schema: Schema | undefined, object: Json): Violation[] {
  const hasUsableBounds = (own: Schema, value: Json): boolean =>
    typeof value !== 'number' || boundsOutsideFormat(own).length === 0;
  const ofBounds = formatViolations(hasUsableBounds, schema, object).map((violation) => ({
    ...violation,
    message: `can have no value, since a bound of its schema does not fit the format ${violation.schema?.format}`,
  }));
  return [...formatViolations(fitsNumberFormat, schema, object), ...ofBounds];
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
