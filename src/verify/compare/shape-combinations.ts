import { altered, JUNCTOR_LISTS, mapValues, type Schema } from '../../kubernetes/schema/schema.js';
import { mapPair, type Pair } from '../pair.js';
import { groupsBelow, type FieldGroup } from '../witnesses/field-group.js';
import { shapesOf } from './undecided.js';

// Both CRDs may have the same patterns and formats, and join them differently, as with oneOf for anyOf. A string that
// shows this has to match several at once, and is rarely found. So each is supposed in turn to match all or nothing.

/** With more than this, only each one and each pair of them is supposed to match. */
const MOST_SHAPES_IN_FULL = 5;
const MATCHES_NOTHING = '[^\\s\\S]';

export interface Supposition {
  matching: string[];
  /** The field's schemas, with the patterns and formats in their junctors decided. */
  schemas: Pair<Schema>;
}

/** None where the junctors have fewer than two patterns and formats, since the search then covers them. */
export function suppositionsFor(group: FieldGroup): Supposition[] {
  const shapes = [...new Set(shapesInJunctors(group))];
  if (shapes.length < 2) return [];
  const mostMatching = shapes.length <= MOST_SHAPES_IN_FULL ? shapes.length : 2;
  const subsets: string[][] = [[]];
  for (const shape of shapes) {
    subsets.push(...subsets.filter(({ length }) => length < mostMatching).map((subset) => [...subset, shape]));
  }
  return subsets
    .filter(({ length }) => length > 0)
    .map((matching) => ({ matching, schemas: mapPair(group.reduced, (schema) => decided(schema, shapes, matching)) }));
}

function shapesInJunctors(group: FieldGroup): string[] {
  return [...group.inJunctors.flat().flatMap(shapesOf), ...groupsBelow(group).flatMap(shapesInJunctors)];
}

function decided(schema: Schema, shapes: readonly string[], matching: readonly string[]): Schema {
  const decide = (inner: Schema): Schema => decided(inner, shapes, matching);
  const values = mapValues(schema);
  const result = altered(schema, {
    not: schema.not && decide(schema.not),
    items: schema.items && decide(schema.items),
    properties: schema.properties && new Map([...schema.properties].map(([name, inner]) => [name, decide(inner)])),
    additionalProperties: values ? decide(values) : schema.additionalProperties,
  });
  for (const junctor of JUNCTOR_LISTS) result[junctor] = schema[junctor]?.map(decide);

  const own = shapesOf(schema).filter((shape) => shapes.includes(shape));
  if (own.some((shape) => shape.startsWith('the format'))) result.format = undefined;
  if (own.some((shape) => shape.startsWith('the pattern'))) result.pattern = undefined;
  if (!own.every((shape) => matching.includes(shape))) result.pattern = MATCHES_NOTHING;
  return result;
}
