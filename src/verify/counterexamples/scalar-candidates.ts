import type { Json } from '../../json.js';
import { checkedFormat } from '../../kubernetes/schema/formats.js';
import type { Schema } from '../../kubernetes/schema/schema.js';
import { patternExamples, resized } from './pattern-examples.js';

const STRINGS = ['a', 'b', '1', 'A', '!', 'a b', '1Gi', 'a.b', ''];

/** Their order is not that of their texts, or rules cannot read them. */
const ORDERED_OTHERWISE = new Map([
  ['duration', ['9s', '10s', '1m', '60s']],
  ['date-time', ['2020-01-01T01:00:00+02:00', '2999-01-01T00:00:00Z', '2020-01-01t00:00:00z']],
  ['byte', ['+/+/']],
]);

/** Sizes on both sides of each bound. */
function sizesAround(bounds: readonly (number | undefined)[]): number[] {
  const sizes = bounds.flatMap((bound) => (bound === undefined ? [] : [bound, bound - 1, bound + 1]));
  return [...new Set(sizes)].filter((size) => size >= 0).toSorted((a, b) => a - b);
}

const stringsBySchema = new WeakMap<Schema, string[]>();

export function stringCandidates(schemas: readonly Schema[]): string[] {
  const [only, ...others] = schemas;
  if (!only || others.length > 0) return findStrings(schemas);
  const strings = stringsBySchema.get(only) ?? findStrings(schemas);
  stringsBySchema.set(only, strings);
  return strings;
}

function findStrings(schemas: readonly Schema[]): string[] {
  const examples = schemas.flatMap(({ format, pattern }) => [
    ...[checkedFormat(format)?.example].filter((example) => example !== undefined),
    ...(pattern === undefined ? [] : patternExamples(pattern)),
  ]);
  const ordered = schemas.flatMap(({ format = '' }) => ORDERED_OTHERWISE.get(format) ?? []);
  const near = examples.slice(0, 4).flatMap((example) => [`${example}!`, `!${example}`, example.toUpperCase()]);
  const members = schemas.flatMap((schema) => schema.enum ?? []).filter((member) => typeof member === 'string');
  const outsider = members.length > 0 ? ['other', `${members[0]}x`] : [];
  const lengths = sizesAround(schemas.flatMap(({ minLength, maxLength }) => [minLength, maxLength]));
  const sized = lengths.flatMap((length) => [...examples, 'a', '!'].flatMap((text) => resized(text, length)));
  const plain = [...members, ...examples.filter(Boolean), ...ordered, ...outsider, ...STRINGS];
  return [...new Set([...plain, ...sized, ...near])];
}

export function numberCandidates(schemas: readonly Schema[]): number[] {
  const marks = schemas
    .flatMap((schema) => [schema.minimum, schema.maximum, ...(schema.enum ?? [])])
    .filter((mark) => typeof mark === 'number');
  const factors = schemas.flatMap(({ multipleOf }) => (multipleOf ? [multipleOf] : []));
  const steps = [1, ...factors, factors.reduce((product, factor) => product * factor, 1)];
  const whole = [1, ...marks].flatMap((mark) =>
    steps.flatMap((step) => [0, 1, -1, 2].map((by) => (Math.floor(mark / step) + by) * step)),
  );
  const sorted = marks.toSorted((a, b) => a - b);
  const between = sorted.slice(1).map((mark, index) => (mark + (sorted[index] ?? mark)) / 2);
  const fractions = [1, ...marks].flatMap((mark) => [mark + 0.5, mark - 0.5, mark]);
  return [...new Set([...whole, ...fractions, ...between])].filter(
    (value) => Math.abs(value) <= Number.MAX_SAFE_INTEGER,
  );
}

/** Strings, numbers and booleans on both sides of every rule of these schemas, and the members of their enums. */
export function scalarCandidates(schemas: readonly Schema[]): Json[] {
  const others = schemas
    .flatMap((schema) => schema.enum ?? [])
    .filter((member) => typeof member === 'object' && member !== null);
  return [...stringCandidates(schemas), ...numberCandidates(schemas), true, false, ...others];
}
