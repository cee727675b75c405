import uniqBy from 'lodash/uniqBy.js';
import { isObject, objectAt, type Json, type JsonObject } from '../json.js';
import { allowsType, schemaFor, type Schema } from '../kubernetes/schema.js';
import { accepts } from '../kubernetes/validate.js';
import type { Budget } from './budget.js';
import type { Focus } from './focus.js';
import { freshKey, Instances, MOST_ENTRIES, schemasFor } from './instances.js';
import { residual } from './residual.js';
import { scalarCandidates, sizesAround } from './scalar-candidates.js';

/** An object under construction, with the judges that its fields so far have not failed. */
interface Attempt {
  object: JsonObject;
  passing: boolean[];
}

/**
 * Finds a value for every combination of verdicts that the judges of a focus can reach. Values with the same verdicts
 * are interchangeable, so one of each is enough to build the lists and objects of the level above.
 */
export class Representatives {
  private readonly instances: Instances;

  constructor(private readonly budget: Budget) {
    this.instances = new Instances(budget);
  }

  /** Null comes last, so that it stands only for what no other value can. */
  of(focus: Focus): Json[] {
    const allows = (type: 'object' | 'array'): boolean => focus.whole.some((schema) => allowsType(schema, type));
    return [
      ...scalarCandidates(focus.judges),
      ...(allows('object') ? this.objects(focus) : []),
      ...(allows('array') ? this.lists(focus) : []),
      null,
    ];
  }

  objects(focus: Focus, given: JsonObject = {}): JsonObject[] {
    const { judges, whole, fields } = focus;
    const sizes = sizesAround(judges.flatMap((judge) => [judge.minProperties, judge.maxProperties])).filter(
      (size) => size <= MOST_ENTRIES,
    );
    const required = judges.flatMap((judge) => [
      ...(judge.required ?? []),
      ...(judge.embeddedResource ? ['apiVersion', 'kind'] : []),
    ]);
    const spare = Array.from({ length: focus.rest ? 2 : 1 }, (_, index) => freshKey([...whole, ...judges], index));
    const rest = focus.rest && this.distinct(focus.rest);

    let attempts: Attempt[] = [{ object: {}, passing: judges.map(() => true) }];
    const keys = [...new Set([...Object.keys(given), ...fields.keys(), ...required, ...spare])];
    const standings = new Map(judges.map((judge, index) => [judge, { index, settledAt: lastRelevant(judge, keys) }]));
    for (const [position, key] of keys.entries()) {
      const field = fields.get(key);
      const fixed = Object.hasOwn(given, key) ? [given[key]] : undefined;
      const options = fixed ?? [
        undefined,
        ...(field ? this.distinct(field) : (rest ?? [this.instances.best(schemasFor(whole, key))])),
      ];
      const verdicts = options.map((value) => judges.map((judge) => passesField(judge, key, value)));
      this.budget.spend(attempts.length * options.length * judges.length);
      const extended = attempts.flatMap(({ object, passing }) =>
        options.map((value, option) => ({
          object: value === undefined ? object : { ...object, [key]: value },
          passing: passing.map((passes, judge) => passes && verdicts[option]?.[judge] === true),
        })),
      );
      attempts = uniqBy(extended, ({ object, passing }) => {
        const own = (judge: Schema): boolean | undefined => {
          const { index = 0, settledAt = Infinity } = standings.get(judge) ?? {};
          return passing[index] && (position >= settledAt || undefined);
        };
        const size = Math.min(Object.keys(object).length, sizes.at(-1) ?? 0);
        return `${focus.heads.map((head) => residual(head, own)).join()} ${size}`;
      });
    }
    const objects = attempts.map(({ object }) => object);
    // One missing field at a time, so that each newly required one is reported by itself.
    const complete = attempts.find(({ passing }) => passing[0] && passing[1])?.object ?? {};
    const lacking = required
      .filter((key) => !Object.hasOwn(given, key))
      .map((key) => Object.fromEntries(Object.entries(complete).filter(([other]) => other !== key)));
    return [
      ...lacking,
      ...objects,
      ...objects.flatMap((object) => sizes.flatMap((size) => this.padded(object, size, focus))),
    ];
  }

  private padded(object: JsonObject, size: number, { whole, judges }: Focus): JsonObject[] {
    const missing = size - Object.keys(object).length;
    if (missing <= 0) return [];
    this.budget.spend(missing);
    const isFree = (key: string): boolean =>
      !Object.hasOwn(object, key) &&
      !judges.some((judge) => judge.properties?.has(key) || judge.required?.includes(key));
    const declared = [...new Set(whole.flatMap((schema) => [...(schema.properties?.keys() ?? [])]))].filter(isFree);
    const keys = Array.from({ length: missing }, (_, index) => declared[index] ?? freshKey(whole, index + 2));
    return [
      { ...object, ...Object.fromEntries(keys.map((key) => [key, this.instances.best(schemasFor(whole, key))])) },
    ];
  }

  private lists(focus: Focus): Json[][] {
    const { judges, whole } = focus;
    const itemSchemas = schemasFor(whole, 0);
    const mapKeys = [...new Set(whole.flatMap((schema) => schema.listMapKeys ?? []))];
    const items = focus.items ? this.distinct(focus.items) : [this.instances.best(itemSchemas)];
    const sizes = sizesAround(judges.flatMap((judge) => [judge.minItems, judge.maxItems])).filter(
      (size) => size <= MOST_ENTRIES,
    );
    this.budget.spend(items.length * (items.length + sizes.reduce((sum, size) => sum + size, 0)) * judges.length);
    const [first] = items;
    const differingInOneKey = mapKeys.map((key) =>
      this.instances
        .several(schemasFor(itemSchemas, key), 2)
        .map((value): Json => ({ ...objectAt(first), [key]: value })),
    );
    return [
      [],
      ...items.map((item) => [item]),
      ...items.flatMap((item, index) => items.slice(index).map((other) => [item, other])),
      ...(isObject(first) ? differingInOneKey : []),
      ...sizes.map((size) => this.instances.several(itemSchemas, size, mapKeys)),
      ...sizes.flatMap((size) => items.map((item) => Array.from({ length: size }, () => item))),
    ];
  }

  private distinct(focus: Focus): Json[] {
    const values = [this.instances.best(focus.whole), ...this.of(focus)];
    this.budget.spendOn(focus.judges, values.length);
    return uniqBy(values, (value) => focus.heads.map((head) => Number(accepts(head, value))).join(''));
  }
}

/** The position of the last key that a schema's own rules depend on. */
function lastRelevant(judge: Schema, keys: readonly string[]): number {
  const seesAll =
    judge.additionalProperties ?? judge.minProperties ?? judge.maxProperties ?? judge.enum ?? judge.embeddedResource;
  return seesAll === undefined
    ? keys.findLastIndex((key) => judge.properties?.has(key) || judge.required?.includes(key))
    : Infinity;
}

function passesField(judge: Schema, key: string, value: Json | undefined): boolean {
  const isTypeMeta = judge.embeddedResource === true && (key === 'apiVersion' || key === 'kind');
  if (value === undefined) return !isTypeMeta && !judge.required?.includes(key);
  return (
    (judge.additionalProperties !== false || judge.properties?.has(key) === true) &&
    accepts(schemaFor(judge, key), value)
  );
}
