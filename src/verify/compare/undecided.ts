import xor from 'lodash/xor.js';
import { checkedFormat } from '../../kubernetes/formats.js';
import { isValidPattern } from '../../kubernetes/patterns.js';
import { allowsType, type Schema } from '../../kubernetes/schema.js';
import { groupsBelow, type FieldGroup } from '../witnesses/field-group.js';
import { MOST_ENTRIES } from '../witnesses/instances.js';
import { LONGEST_EXAMPLE } from '../witnesses/pattern-examples.js';

const BOUNDS = ['minLength', 'maxLength', 'minItems', 'maxItems', 'minProperties', 'maxProperties'] as const;

/**
 * A rule that only one side has, and for which finding no difference proves nothing: a pattern, a format, a length
 * beside either, or a bound too large to try. The candidates cover every other rule in full.
 */
export function undecidedRule(group: FieldGroup): string | undefined {
  const { reduced, inJunctors } = group;
  // The members of an enum are all tried.
  if (reduced.some((schema) => schema.enum)) return undefined;
  const bothMayHold = (type: 'string' | 'array' | 'object'): boolean =>
    reduced.every((schema) => mayHold(schema, type));
  const before = openRules([reduced[0], ...inJunctors[0]], bothMayHold('string'));
  const after = openRules([reduced[1], ...inJunctors[1]], bothMayHold('string'));
  const [onOneSide] = xor(before, after);
  if (onOneSide) return onOneSide;
  const reachable = groupsBelow(group).filter((below) => bothMayHold(below === group.items ? 'array' : 'object'));
  return reachable.map(undecidedRule).find(Boolean);
}

function mayHold(schema: Schema, type: 'string' | 'array' | 'object'): boolean {
  const holds = (branch: Schema): boolean => mayHold(branch, type);
  return (
    allowsType(schema, type) &&
    (schema.allOf?.every(holds) ?? true) &&
    [schema.anyOf, schema.oneOf].every((branches) => branches?.some(holds) ?? true)
  );
}

/** The rules that trying values cannot cover in full. */
function openRules(schemas: readonly Schema[], takesStrings: boolean): string[] {
  const shapes = schemas
    .filter((schema) => takesStrings && allowsType(schema, 'string'))
    .flatMap(({ pattern, format }) => [
      ...(pattern && isValidPattern(pattern) ? [`the pattern ${pattern}`] : []),
      ...(checkedFormat(format) ? [`the format ${format?.replaceAll('-', '')}`] : []),
    ]);
  // Beside a pattern or a format, a string of a given length may exist and still not be found.
  const longestTried = shapes.length > 0 ? 1 : LONGEST_EXAMPLE;
  const bounds = BOUNDS.flatMap((rule) => {
    const largestTried = rule.endsWith('Length') ? longestTried : MOST_ENTRIES;
    return schemas.filter((schema) => (schema[rule] ?? 0) > largestTried).map((schema) => `${rule} ${schema[rule]}`);
  });
  return [...shapes, ...bounds];
}
