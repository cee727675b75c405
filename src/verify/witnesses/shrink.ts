import { isObject, type Json } from '../../json.js';
import { entriesOf } from '../../kubernetes/schema/validate-value.js';

const MOST_TRIES = 300;

/** The value without the fields and items that it does not need in order to stay wanted. */
export function shrink(value: Json, isWanted: (candidate: Json) => boolean): Json {
  let smallest = value;
  let triesLeft = MOST_TRIES;
  const firstWanted = (): Json | undefined => {
    for (const candidate of withOnePartLess(smallest)) {
      if (triesLeft-- <= 0) return undefined;
      if (isWanted(candidate)) return candidate;
    }
    return undefined;
  };
  for (let smaller = firstWanted(); smaller !== undefined; smaller = firstWanted()) smallest = smaller;
  return smallest;
}

function* withOnePartLess(value: Json): Iterable<Json> {
  const entries = entriesOf(value);
  for (const [key] of entries) yield withPart(value, key, undefined);
  for (const [key, part] of entries) for (const smaller of withOnePartLess(part)) yield withPart(value, key, smaller);
}

/** With undefined, the part is left out. */
export function withPart(value: Json, key: string | number, part: Json | undefined): Json {
  if (Array.isArray(value)) return value.toSpliced(Number(key), 1, ...(part === undefined ? [] : [part]));
  const entries = Object.entries({ ...(isObject(value) && value), [key]: part });
  return Object.fromEntries(entries.filter(([, inner]) => inner !== undefined));
}
