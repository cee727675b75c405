// Mirrors apiextensions-apiserver: pkg/apiserver/validation/formats.go, for the formats that 1.34 does not check.
import { entriesOf, type Json, type Path } from '../../json.js';
import { supports, type Feature, type Server } from '../server.js';
import { matches } from './patterns.js';
import { schemaFor, type Schema } from './schema.js';
import type { Check, Violation } from './validate-value.js';

/** A check that only releases with `feature` make. A string must match `pattern`, and a number be within `range`. */
export interface LaterCheck extends Check {
  feature: Feature;
  pattern?: string;
  maxLength?: number;
  range?: readonly [least: number, most: number];
}

const LABEL = '[a-z0-9]([-a-z0-9]*[a-z0-9])?';
const NAME_FORMATS = new Map([
  ['k8s-short-name', { pattern: `^${LABEL}$`, maxLength: 63 }],
  ['k8s-long-name', { pattern: String.raw`^${LABEL}(\.${LABEL})*$`, maxLength: 253 }],
]);

const LARGEST_FLOAT = 3.4028234663852886e38;
/** By type and format. The bounds of int64 are those of every integer. */
const RANGES = new Map<string, LaterCheck['range']>([
  ['integer int32', [-(2 ** 31), 2 ** 31 - 1]],
  ['number float', [-LARGEST_FLOAT, LARGEST_FLOAT]],
]);
const EMPTY_RANGE = [1, 0] as const;

export function isNameFormat(format: string | undefined): boolean {
  return NAME_FORMATS.has(format ?? '');
}

export function isLater(check: Check): check is LaterCheck {
  return 'feature' in check;
}

function isWithin(range: LaterCheck['range'], value: Json): boolean {
  return !range || (typeof value !== 'number' && typeof value !== 'bigint') || (value >= range[0] && value <= range[1]);
}

export function fitsNumberFormat({ type, format }: Schema, value: Json): boolean {
  return isWithin(RANGES.get(`${type} ${format}`), value);
}

/** The bounds that do not fit the format. The API server checks them along with each number, and then rejects that. */
export function boundsOutsideFormat(schema: Schema): ('minimum' | 'maximum' | 'multipleOf')[] {
  const isOfIntegers = schema.type === 'integer' && (schema.format === 'int32' || schema.format === 'int64');
  const fits = (bound: number): boolean =>
    fitsNumberFormat(schema, bound) && (!isOfIntegers || (Number.isInteger(bound) && Math.abs(bound) < 2 ** 63));
  return (['minimum', 'maximum', 'multipleOf'] as const).filter((keyword) => !fits(schema[keyword] ?? 0));
}

/** For numbers, mirrors kube-openapi: numberValidator in pkg/validation/validate/validator.go. */
export function laterChecksOf(schema: Schema | undefined): LaterCheck[] {
  if (schema?.format === undefined) return [];
  const { type, format } = schema;
  const message = `must have the format ${format}`;
  const name = NAME_FORMATS.get(format);
  if (name) {
    const holds = (value: Json): boolean =>
      typeof value !== 'string' || (value.length <= name.maxLength && matches(name.pattern, value));
    return [{ keyword: 'format', feature: 'nameFormats', message, holds, ...name }];
  }
  const within = (range: LaterCheck['range'], keyword: Check['keyword'], text: string): LaterCheck[] =>
    range
      ? [{ keyword, feature: 'numberFormats', message: text, range, holds: (value) => isWithin(range, value) }]
      : [];
  const [bound] = boundsOutsideFormat(schema);
  return bound
    ? within(EMPTY_RANGE, bound, `can have no value, since a bound of its schema does not fit the format ${format}`)
    : within(RANGES.get(`${type} ${format}`), 'format', message);
}

export function laterViolations(server: Server, schema: Schema | undefined, value: Json, path: Path = []): Violation[] {
  if (!schema || !supports(server, 'nameFormats')) return [];
  const failed = laterChecksOf(schema).filter((check) => supports(server, check.feature) && !check.holds(value));
  return [
    ...failed.map(({ message }): Violation => ({ path, schema, keyword: 'format', message })),
    ...entriesOf(value).flatMap(([key, inner]) =>
      laterViolations(server, schemaFor(schema, key), inner, [...path, key]),
    ),
  ];
}
