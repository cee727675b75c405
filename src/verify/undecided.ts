import xor from 'lodash/xor.js';
import { checkedFormat } from '../kubernetes/formats.js';
import { isValidPattern } from '../kubernetes/patterns.js';
import { allowsType, type Schema } from '../kubernetes/schema.js';
import { innerFoci, type Focus } from './focus.js';
import { MOST_ENTRIES } from './instances.js';
import { LONGEST_EXAMPLE } from './pattern-examples.js';

const BOUNDS = ['minLength', 'maxLength', 'minItems', 'maxItems', 'minProperties', 'maxProperties'] as const;

/**
 * A rule that only one side has, and for which finding no difference proves nothing: a pattern, a format, a length
 * beside either, or a bound too large to try. The candidates cover every other rule in full.
 */
export function undecidedRule(focus: Focus): string | undefined {
  const { cut, inner } = focus;
  // The members of an enum are all tried.
  if (cut.some((schema) => schema.enum)) return undefined;
  const takesStrings = cut.every((schema) => mayHold(schema, 'string'));
  const [before, after] = ([0, 1] as const).map((side) => openRules([cut[side], ...inner[side]], takesStrings));
  const below = innerFoci(focus).filter((field) =>
    cut.every((schema) => mayHold(schema, field === focus.items ? 'array' : 'object')),
  );
  return xor(before, after)[0] ?? below.map(undecidedRule).find(Boolean);
}

function mayHold(schema: Schema, type: 'string' | 'array' | 'object'): boolean {
  const holds = (branch: Schema): boolean => mayHold(branch, type);
  return (
    allowsType(schema, type) &&
    (schema.allOf?.every(holds) ?? true) &&
    [schema.anyOf, schema.oneOf].every((branches) => branches?.some(holds) ?? true)
  );
}

function openRules(schemas: readonly Schema[], takesStrings: boolean): string[] {
  const shapes = schemas
    .filter((schema) => takesStrings && allowsType(schema, 'string'))
    .flatMap(({ pattern, format }) => [
      ...(pattern && isValidPattern(pattern) ? [`the pattern ${pattern}`] : []),
      ...(checkedFormat(format) ? [`the format ${format?.replaceAll('-', '')}`] : []),
    ]);
  const bounds = BOUNDS.flatMap((rule) => {
    const tried = rule.endsWith('Length') ? (shapes.length > 0 ? 1 : LONGEST_EXAMPLE) : MOST_ENTRIES;
    return schemas.flatMap(({ [rule]: bound = 0 }) => (bound > tried ? [`${rule} ${bound}`] : []));
  });
  return [...shapes, ...bounds];
}
