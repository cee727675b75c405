import uniqBy from 'lodash/uniqBy.js';
import { isObject, type Json, type JsonObject } from '../../json.js';
import { allowsType } from '../../kubernetes/schema/schema.js';
import { accepts } from '../../kubernetes/schema/validate-value.js';
import { compareInclusion } from '../proofs/pattern-inclusion.js';
import type { Budget } from './budget.js';
import type { FieldGroup } from './field-group.js';
import { freshKey, Instances, MOST_ENTRIES, schemasFor } from './instances.js';
import { combineKeys, requiredKeys } from './object-search.js';
import { scalarCandidates, sizesAround } from './scalar-candidates.js';

/** `freshKey` numbers its keys. The first two are tried with every value, and padding takes those after them. */
const FIRST_PADDING_KEY = 2;

/**
 * Finds a value for every combination of verdicts that the schemas of a group can reach. Values with the same verdicts
 * are interchangeable, so one of each is enough to build the lists and objects of the level above.
 */
export class Representatives {
  private readonly instances: Instances;

  constructor(private readonly budget: Budget) {
    this.instances = new Instances(budget);
  }

  /** Null comes last, so that it stands only for what no other value can. */
  of(group: FieldGroup): Json[] {
    const allows = (type: 'object' | 'array'): boolean => group.full.some((schema) => allowsType(schema, type));
    return [
      ...scalarCandidates(group.allSchemas),
      ...stringsInOnePatternOnly(group),
      ...(allows('object') ? this.objects(group) : []),
      ...(allows('array') ? this.lists(group) : []),
      null,
    ];
  }

  /** Every object has the `given` fields, and none has those that are `leftOut`. */
  objects(group: FieldGroup, given: JsonObject = {}, leftOut: readonly string[] = []): JsonObject[] {
    const sizes = sizesToTry(group.allSchemas.flatMap((schema) => [schema.minProperties, schema.maxProperties]));
    const required = group.allSchemas.flatMap(requiredKeys);
    const options = this.optionsByKey(group, given, required);
    for (const key of leftOut) options.set(key, [undefined]);
    const combined = combineKeys(group, options, sizes.at(-1) ?? 0, this.budget);
    const objects = combined.map(({ object }) => object);

    // One missing field at a time, so that each newly required one is reported by itself.
    const complete = combined.find(({ failed }) => !group.reduced.some((schema) => failed.has(schema)))?.object ?? {};
    const lackingOne = required.filter((key) => !Object.hasOwn(given, key)).map((key) => without(complete, key));
    const padded = objects.flatMap((object) => sizes.flatMap((size) => this.padded(object, size, group)));
    return [...lackingOne, ...objects, ...padded];
  }

  /** The values to try for each key that matters, with undefined for leaving it out. */
  private optionsByKey(group: FieldGroup, given: JsonObject, required: string[]): Map<string, (Json | undefined)[]> {
    const { full, allSchemas, fields, otherKeys } = group;
    // Two undeclared keys can show a junctor that wants all values of a map to be alike.
    const undeclared = (otherKeys ? [0, 1] : [0]).map((index) => freshKey([...full, ...allSchemas], index));
    const otherValues = otherKeys && this.onePerVerdict(otherKeys);

    const options = new Map(Object.entries(given).map(([key, value]) => [key, [value]]));
    for (const key of [...fields.keys(), ...required, ...undeclared]) {
      if (options.has(key)) continue;
      const field = fields.get(key);
      const linkedValues = field ? this.onePerVerdict(field) : otherValues;
      options.set(key, [undefined, ...(linkedValues ?? [this.instances.best(schemasFor(full, key))])]);
    }
    return options;
  }

  /** The object with further keys that no rule of the group speaks of, until it has `size`. */
  private padded(object: JsonObject, size: number, { full, allSchemas }: FieldGroup): JsonObject[] {
    const missing = size - Object.keys(object).length;
    if (missing <= 0) return [];
    this.budget.spend(missing);
    const isFree = (key: string): boolean =>
      !Object.hasOwn(object, key) &&
      !allSchemas.some((schema) => schema.properties?.has(key) || schema.required?.includes(key));
    const declared = [...new Set(full.flatMap((schema) => [...(schema.properties?.keys() ?? [])]))].filter(isFree);
    const keys = Array.from(
      { length: missing },
      (_, index) => declared[index] ?? freshKey(full, FIRST_PADDING_KEY + index),
    );
    const padding = Object.fromEntries(keys.map((key) => [key, this.instances.best(schemasFor(full, key))]));
    return [{ ...object, ...padding }];
  }

  private lists(group: FieldGroup): Json[][] {
    const { allSchemas, full } = group;
    const itemSchemas = schemasFor(full, 0);
    const mapKeys = [...new Set(full.flatMap((schema) => schema.listMapKeys ?? []))];
    const items = group.items ? this.onePerVerdict(group.items) : [this.instances.best(itemSchemas)];
    const sizes = sizesToTry(allSchemas.flatMap((schema) => [schema.minItems, schema.maxItems]));
    const totalSize = sizes.reduce((sum, size) => sum + size, 0);
    this.budget.spend(items.length * (items.length + totalSize) * allSchemas.length);

    const singles = items.map((item) => [item]);
    const pairs = items.flatMap((item, index) => items.slice(index).map((other) => [item, other]));
    const [first] = items;
    const differingInOneKey = isObject(first)
      ? mapKeys.map((key) =>
          this.instances.several(schemasFor(itemSchemas, key), 2).map((value) => ({ ...first, [key]: value })),
        )
      : [];
    const allDifferent = sizes.map((size) => this.instances.several(itemSchemas, size, mapKeys));
    const allAlike = sizes.flatMap((size) => items.map((item) => Array.from({ length: size }, () => item)));
    return [[], ...singles, ...pairs, ...differingInOneKey, ...allDifferent, ...allAlike];
  }

  private onePerVerdict(group: FieldGroup): Json[] {
    const values = [this.instances.best(group.full), ...this.of(group)];
    this.budget.spendOn(group.allSchemas, values.length);
    return uniqBy(values, (value) => group.decidingSchemas.map((schema) => accepts(schema, value)).join());
  }
}

function stringsInOnePatternOnly({ full }: FieldGroup): string[] {
  const [before = '', after = ''] = full.map(({ pattern }) => pattern);
  const inclusions = [compareInclusion(before, after), compareInclusion(after, before)];
  return inclusions.flatMap((inclusion) => (typeof inclusion === 'object' ? [inclusion.example] : []));
}

function sizesToTry(bounds: readonly (number | undefined)[]): number[] {
  return sizesAround(bounds).filter((size) => size <= MOST_ENTRIES);
}

function without(object: JsonObject, key: string): JsonObject {
  return Object.fromEntries(Object.entries(object).filter(([other]) => other !== key));
}
