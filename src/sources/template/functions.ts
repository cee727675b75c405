import isEqual from 'lodash/isEqual.js';
import { coerce, satisfies } from 'semver';
import { isObject, type Json } from '../../json.js';
import { firstMatch, matches, replaceMatches } from '../../kubernetes/schema/patterns.js';

/** Undefined where the result cannot be told. */
type TemplateFunction = (...args: Json[]) => Json | undefined;

export function isTruthy(value: Json): boolean {
  return typeof value === 'object' && value !== null ? Object.keys(value).length > 0 : Boolean(value);
}

/** How Go prints a scalar. Undefined for a list or a map. */
export function printed(value: Json): string | undefined {
  if (value === null) return '';
  return typeof value === 'object' ? undefined : String(value);
}

function onStrings(action: (...args: string[]) => Json | undefined): TemplateFunction {
  return (...args) => {
    const strings = args.map(printed).filter((text) => text !== undefined);
    return strings.length === args.length ? action(...strings) : undefined;
  };
}

/** Go compares numbers with numbers and strings with strings, so "9" is greater than "22". */
function comparison(holds: (a: number | string, b: number | string) => boolean): TemplateFunction {
  return (a, b) => {
    const areComparable =
      (typeof a === 'number' && typeof b === 'number') || (typeof a === 'string' && typeof b === 'string');
    return areComparable ? holds(a, b) : undefined;
  };
}

const toInteger = onStrings((text) => Math.trunc(Number(text)) || 0);

/** Helm's ranges may join with commas, exclude with `!=`, and end in `-0` to take in a vendor's suffix. */
export function isInRange(range: string, version: string): boolean | undefined {
  const parsed = coerce(version);
  if (!parsed) return undefined;
  return range.split('||').some((alternative) => {
    const plain = alternative
      .replaceAll(/(?<=[\dx*])-0\b/g, '')
      .replaceAll(',', ' ')
      .replaceAll('=>', '>=')
      .replaceAll('=<', '<=');
    const excluded = Array.from(plain.matchAll(/!=\s*(\S+)/g), ([, other = '']) => other);
    return satisfies(parsed, plain.replaceAll(/!=\s*\S+/g, '')) && !excluded.some((other) => satisfies(parsed, other));
  });
}

function printf(format: string, ...args: string[]): string | undefined {
  if (/%[^sdv]/.test(format)) return undefined;
  return format.replaceAll(/%[sdv]/g, () => args.shift() ?? '');
}

/** Go's and Sprig's functions, as far as guards use them. Any other gives an unknown value. */
export const FUNCTIONS = new Map<string, TemplateFunction>(
  Object.entries<TemplateFunction>({
    eq: (first, ...others) => others.some((other) => isEqual(first, other)),
    ne: (a, b) => !isEqual(a, b),
    lt: comparison((a, b) => a < b),
    le: comparison((a, b) => a <= b),
    gt: comparison((a, b) => a > b),
    ge: comparison((a, b) => a >= b),
    int: toInteger,
    int64: toInteger,
    atoi: toInteger,
    float64: onStrings((text) => Number(text) || 0),
    toString: onStrings((text) => text),
    print: onStrings((...texts) => texts.join('')),
    printf: onStrings(printf),
    quote: onStrings((text) => JSON.stringify(text)),
    trim: onStrings((text) => text.trim()),
    trimPrefix: onStrings((prefix, text) => (text.startsWith(prefix) ? text.slice(prefix.length) : text)),
    trimSuffix: onStrings((suffix, text) =>
      text.endsWith(suffix) ? text.slice(0, text.length - suffix.length) : text,
    ),
    replace: onStrings((old, replacement, text) => text.split(old).join(replacement)),
    contains: onStrings((part, text) => text.includes(part)),
    hasPrefix: onStrings((prefix, text) => text.startsWith(prefix)),
    hasSuffix: onStrings((suffix, text) => text.endsWith(suffix)),
    regexReplaceAll: onStrings(replaceMatches),
    regexFind: onStrings(firstMatch),
    regexMatch: onStrings(matches),
    hasKey: (map, key) => (isObject(map) && typeof key === 'string' ? Object.hasOwn(map, key) : undefined),
    semverCompare: onStrings(isInRange),
    semver: onStrings((text) => {
      const version = coerce(text);
      return version ? { Major: version.major, Minor: version.minor, Patch: version.patch } : undefined;
    }),
  }),
);
