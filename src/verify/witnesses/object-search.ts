import uniqBy from 'lodash/uniqBy.js';
import type { Json, JsonObject } from '../../json.js';
import { schemaFor, type Schema } from '../../kubernetes/schema/schema.js';
import { accepts } from '../../kubernetes/schema/validate-value.js';
import type { Budget } from './budget.js';
import type { FieldGroup } from './field-group.js';
import { partialVerdict, type OwnVerdict } from './partial-verdict.js';

/** An object that is built key by key. */
export interface PartialObject {
  object: JsonObject;
  /** The schemas whose own rules one of its keys has broken. */
  failed: ReadonlySet<Schema>;
}

/**
 * Builds objects from every combination of the options for each key. There would be far too many, so after each key
 * only one is kept of those that no schema can tell apart, then or later.
 *
 * An option of undefined leaves the key out. Objects with more than `largestBound` keys all count as equally large.
 */
export function combineKeys(
  group: FieldGroup,
  optionsByKey: ReadonlyMap<string, readonly (Json | undefined)[]>,
  largestBound: number,
  budget: Budget,
): PartialObject[] {
  const { allSchemas, decidingSchemas } = group;
  const keys = [...optionsByKey.keys()];
  const decidedAt = new Map(allSchemas.map((schema) => [schema, lastKeyThatMatters(schema, keys)]));

  const fingerprint = ({ object, failed }: PartialObject, position: number): string => {
    const ownVerdict: OwnVerdict = (schema) => {
      if (failed.has(schema)) return false;
      return position >= (decidedAt.get(schema) ?? Infinity) ? true : 'open';
    };
    const verdicts = decidingSchemas.map((schema) => partialVerdict(schema, ownVerdict));
    const size = Math.min(Object.keys(object).length, largestBound);
    return JSON.stringify([verdicts, size]);
  };

  let partials: PartialObject[] = [{ object: {}, failed: new Set() }];
  for (const [position, key] of keys.entries()) {
    const options = (optionsByKey.get(key) ?? []).map((value) => ({
      value,
      breaks: allSchemas.filter((schema) => !allowsKey(schema, key, value)),
    }));
    budget.spend(partials.length * options.length * allSchemas.length);
    const extended = partials.flatMap(({ object, failed }) =>
      options.map(({ value, breaks }) => ({
        object: value === undefined ? object : { ...object, [key]: value },
        failed: breaks.length === 0 ? failed : new Set([...failed, ...breaks]),
      })),
    );
    partials = uniqBy(extended, (partial) => fingerprint(partial, position));
  }
  return partials;
}

/** The position of the last key that a schema's own rules depend on. */
function lastKeyThatMatters(schema: Schema, keys: readonly string[]): number {
  const { additionalProperties, minProperties, maxProperties, embeddedResource } = schema;
  const rulesOnAllKeys = [additionalProperties, minProperties, maxProperties, schema.enum, embeddedResource];
  if (rulesOnAllKeys.some((rule) => rule !== undefined)) return Infinity;
  return keys.findLastIndex((key) => schema.properties?.has(key) || schema.required?.includes(key));
}

function allowsKey(schema: Schema, key: string, value: Json | undefined): boolean {
  if (value === undefined) return !requiredKeys(schema).includes(key);
  const isForbidden = schema.additionalProperties === false && !schema.properties?.has(key);
  return !isForbidden && accepts(schemaFor(schema, key), value);
}

export function requiredKeys({ required = [], embeddedResource }: Schema): string[] {
  return embeddedResource ? [...required, 'apiVersion', 'kind'] : required;
}
