import { checkedFormat } from '../../kubernetes/schema/formats.js';
import { isValidPattern } from '../../kubernetes/schema/patterns.js';
import { allowsType, type Schema } from '../../kubernetes/schema/schema.js';
import type { Direction } from '../changes.js';
import { mapPair } from '../pair.js';
import { compareInclusion } from '../proofs/pattern-inclusion.js';
import { groupsBelow, type FieldGroup } from '../witnesses/field-group.js';
import { MOST_ENTRIES } from '../witnesses/instances.js';
import { LONGEST_EXAMPLE } from '../witnesses/pattern-examples.js';

const BOUNDS = ['minLength', 'maxLength', 'minItems', 'maxItems', 'minProperties', 'maxProperties'] as const;

/**
 * A rule that may have narrowed or widened the field, although no value was found to show it. Trying values proves
 * nothing about a pattern, a format, a length or an enum beside either, or a bound too large to try.
 */
export function undecidedRule(group: FieldGroup, direction: Direction): string | undefined {
  const { reduced, inJunctors } = group;
  // The side that would accept such a value, and the side that would refuse it.
  const [accepting, refusing] = direction === 'narrowed' ? ([0, 1] as const) : ([1, 0] as const);
  // Every member of an enum has been tried on the other side.
  if (reduced[accepting].enum) return undefined;

  const bothMayHold = (type: 'string' | 'array' | 'object'): boolean =>
    reduced.every((schema) => mayHold(schema, type));
  const schemas = mapPair([0, 1] as const, (side) => [reduced[side], ...inJunctors[side]]);
  const shapes = mapPair(schemas, (side) => (bothMayHold('string') ? side.flatMap(shapesOf) : []));
  // Beside a pattern or a format, a string of a given length may exist and still not be found.
  const longestTried = shapes.flat().length > 0 ? 1 : LONGEST_EXAMPLE;
  const rulesOf = (side: 0 | 1): string[] => [
    ...shapes[side],
    ...(shapes[accepting].length > 0 ? schemas[side].flatMap(stringEnumOf) : []),
    ...schemas[side].flatMap((schema) => untriedBounds(schema, longestTried, reduced[accepting])),
  ];

  const proven = provenPatterns(reduced[accepting], reduced[refusing], inJunctors[refusing]);
  const added = rulesOf(refusing).find((rule) => !rulesOf(accepting).includes(rule) && !proven.includes(rule));
  // Under `not` or `oneOf`, taking a rule away can refuse more too.
  const removed = inJunctors[accepting]
    .flatMap(shapesOf)
    .find((shape) => shapes[accepting].includes(shape) && !shapes[refusing].includes(shape));
  if (added ?? removed) return added ?? removed;

  const reachable = groupsBelow(group).filter((below) => bothMayHold(below === group.items ? 'array' : 'object'));
  return reachable.map((below) => undecidedRule(below, direction)).find(Boolean);
}

/** The pattern of `refusing`, if every string of `accepting` is sure to match it. */
function provenPatterns(accepting: Schema, { pattern }: Schema, inJunctors: readonly Schema[]): string[] {
  if (pattern === undefined || inJunctors.some((branch) => branch.pattern === pattern)) return [];
  const inclusion = compareInclusion(accepting.pattern ?? '', pattern);
  const isTooLong =
    typeof inclusion === 'object' && Array.from(inclusion.example).length > (accepting.maxLength ?? Infinity);
  return inclusion === 'included' || isTooLong ? [`the pattern ${pattern}`] : [];
}

function mayHold(schema: Schema, type: 'string' | 'array' | 'object'): boolean {
  const holds = (branch: Schema): boolean => mayHold(branch, type);
  return (
    allowsType(schema, type) &&
    (schema.allOf?.every(holds) ?? true) &&
    [schema.anyOf, schema.oneOf].every((branches) => branches?.some(holds) ?? true)
  );
}

/** Its pattern and its format, in words, as far as they have any effect. */
export function shapesOf(schema: Schema): string[] {
  if (!allowsType(schema, 'string')) return [];
  const { pattern, format } = schema;
  return [
    ...(pattern && isValidPattern(pattern) ? [`the pattern ${pattern}`] : []),
    ...(checkedFormat(format) ? [`the format ${format?.replaceAll('-', '')}`] : []),
  ];
}

function stringEnumOf(schema: Schema): string[] {
  const members = schema.enum?.filter((member) => typeof member === 'string') ?? [];
  return members.length > 0 ? [`the enum ${members.toSorted().join(', ')}`] : [];
}

/** The bounds that no value was built for, but for those that all values of `accepting` meet anyway. */
function untriedBounds(schema: Schema, longestTried: number, accepting: Schema): string[] {
  return BOUNDS.flatMap((rule) => {
    const bound = schema[rule] ?? 0;
    const isTried = bound <= (rule.endsWith('Length') ? longestTried : MOST_ENTRIES);
    const isMet = rule.startsWith('min') ? (accepting[rule] ?? 0) >= bound : (accepting[rule] ?? Infinity) <= bound;
    return isTried || isMet ? [] : [`${rule} ${bound}`];
  });
}
