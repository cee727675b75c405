import { entriesOf, withPart, type Json } from '../../json.js';
import { schemaFor, type Schema } from '../../kubernetes/schema/schema.js';
import { accepts } from '../../kubernetes/schema/validate-value.js';
import { stringCandidates } from './scalar-candidates.js';

const MOST_TRIES = 300;
const SHORT_ENOUGH = 12;

/** The value without the fields, items and characters that it does not need in order to stay wanted. */
export function shrink(value: Json, schema: Schema | undefined, isWanted: (candidate: Json) => boolean): Json {
  let smallest = value;
  let triesLeft = MOST_TRIES;
  const firstWanted = (): Json | undefined => {
    for (const candidate of smallerThan(smallest, schema)) {
      if (triesLeft-- <= 0) return undefined;
      if (isWanted(candidate)) return candidate;
    }
    return undefined;
  };
  for (let smaller = firstWanted(); smaller !== undefined; smaller = firstWanted()) smallest = smaller;
  return smallest;
}

function* smallerThan(value: Json, schema: Schema | undefined): Iterable<Json> {
  if (typeof value === 'string' && value.length > SHORT_ENOUGH && schema)
    yield* stringCandidates([schema])
      .filter((text) => text.length < value.length && accepts(schema, text))
      .slice(0, 2);
  const entries = entriesOf(value);
  if (Array.isArray(value) && value.length > 4) yield value.slice(0, value.length / 2);
  for (const [key] of entries) yield withPart(value, key, undefined);
  for (const [key, part] of entries)
    for (const smaller of smallerThan(part, schemaFor(schema, key))) yield withPart(value, key, smaller);
}
