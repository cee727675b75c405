import { entriesOf, isObject, put, type Json, type JsonObject } from '../../json.js';
import type { Evaluation } from '../../kubernetes/cel/evaluate.js';
import { hasRules, rulesOf } from '../../kubernetes/cel/rules.js';
import { validateRules } from '../../kubernetes/cel/validate-rules.js';
import { applyDefaults, RESOURCE_FIELDS } from '../../kubernetes/schema/prune.js';
import { Correlation } from '../../kubernetes/schema/ratcheting.js';
import { ANYTHING, mapValues, schemaFor, withBranches, type Schema } from '../../kubernetes/schema/schema.js';
import { accepts } from '../../kubernetes/schema/validate-value.js';
import { resized } from './pattern-examples.js';
import { hintsOf, joinHints, type Hints } from './rule-hints.js';
import { numberCandidates, scalarCandidates, stringCandidates } from './scalar-candidates.js';

/** How often it tries for one that its own schema takes. */
const TRIES = 12;
const LONGEST_LIST = 130;
const MOST_HINTS = 60;

/** Whether a value passes a schema and all its rules, as a new one or as an update of `old`. */
export function isValid(schema: Schema, value: Json, old?: Json): boolean {
  const filled = applyDefaults(schema, value);
  if (!accepts(schema, filled)) return false;
  const update = old === undefined ? undefined : new Correlation(schema, filled, applyDefaults(schema, old));
  const { violations, undecided } = validateRules(schema, filled, update);
  return violations.length === 0 && undecided.length === 0;
}

export function isFailure(evaluation: Evaluation | undefined): boolean {
  return evaluation?.result === 'error' || (evaluation?.result === 'value' && evaluation.value !== true);
}

/**
 * Draws values for a schema at random, from the fields and constants that rules speak of. No search can be complete for
 * CEL, and this one only has to be good at the rules that people write. It is seeded, so a run can be repeated.
 */
export class RuleValues {
  private seed = 1;
  private readonly scalars = new Map<Schema, Json[][]>();
  private readonly hintsAt = new Map<Schema, Hints>();

  constructor(private valuesLeft: number) {}

  get isSpent(): boolean {
    return this.valuesLeft <= 0;
  }

  /** One that passes the schema and its rules, if one is found in a few tries. */
  valid(schema: Schema, hints: Hints): Json {
    let value = this.any(schema, hints);
    for (let tries = 1; tries < TRIES && !this.isSpent && !isValid(schema, value); tries++)
      value = this.any(schema, hints);
    return value;
  }

  /** One whose parts are valid, but maybe not the whole. */
  any(schema: Schema, fromAbove: Hints): Json {
    this.valuesLeft--;
    const hints = this.withOwnHints(schema, fromAbove);
    if (schema.type === 'array' && !schema.enum) return this.list(schema, hints);
    if (schema.type === 'object' && !schema.enum) return this.object(schema, hints);
    return this.pick(this.pick(this.scalarsFor(schema, hints)) ?? []) ?? 'a';
  }

  /** The value with one part added, removed or drawn anew. */
  varied(schema: Schema, value: Json, fromAbove: Hints): Json {
    const hints = this.withOwnHints(schema, fromAbove);
    const other = this.any(schema, hints);
    const [key, part] = this.pick([...entriesOf(value), ...entriesOf(other)]) ?? [];
    if (key === undefined || part === undefined || this.chance(0.2)) return other;

    const inner = this.varied(schemaFor(schema, key) ?? ANYTHING, part, hints);
    const keeps = this.chance(0.75);
    if (Array.isArray(value)) return value.toSpliced(Number(key), 1, ...(keeps ? [inner] : []));
    if (!isObject(value)) return other;
    const others = entriesOf(value).filter(([name]) => name !== key);
    return Object.fromEntries(keeps ? [...others, [key, inner]] : others) as JsonObject;
  }

  private object(schema: Schema, hints: Hints): JsonObject {
    const object: JsonObject = schema.embeddedResource ? { apiVersion: 'v1', kind: 'Pod' } : {};
    const inJunctors = new Set(withBranches(schema).flatMap(({ required = [] }) => required));
    const density = this.pick([0.2, 0.5, 0.9]) ?? 0;
    for (const [name, field] of schema.properties ?? []) {
      if (schema.embeddedResource && RESOURCE_FIELDS.includes(name)) continue;
      const mayMatter = hints.fields.has(name) || inJunctors.has(name) || schema.minProperties !== undefined;
      const isWanted = schema.required?.includes(name) || this.chance(mayMatter ? density : 0.03);
      if (isWanted) put(object, name, this.valid(field, hints));
    }

    const values = mapValues(schema);
    const keys = [...hints.fields, ...hints.strings, 'a', 'b', 'A!'];
    const size = values ? this.size(schema.minProperties, schema.maxProperties, hints) : 0;
    for (let index = 0; values && index < size; index++) {
      const key = this.pick(keys) ?? '';
      put(object, Object.hasOwn(object, key) ? `${key}${index}` : key, this.valid(values, hints));
    }
    return object;
  }

  /** Rules on lists mostly look for items that are alike, so some are made from the one before. */
  private list(schema: Schema, hints: Hints): Json[] {
    const items = schema.items ?? ANYTHING;
    const size = this.size(schema.minItems, schema.maxItems, hints);
    const likeness = this.pick([0, 0.5, 1]) ?? 0;
    const list: Json[] = [];
    while (list.length < size) {
      const previous = list.at(-1);
      if (previous === undefined || !this.chance(likeness)) list.push(this.valid(items, hints));
      else list.push(this.chance(0.5) ? previous : this.varied(items, previous, hints));
    }
    return list;
  }

  private size(least = 0, most = Infinity, { numbers }: Hints): number {
    const fromRules = numbers.filter((number) => Number.isInteger(number) && number <= LONGEST_LIST);
    const size = this.pick(this.chance(0.2) && !this.isSpent ? fromRules : [0, 1, 1, 1, 2, 2, 3]) ?? 1;
    return Math.min(Math.max(size, least), most, LONGEST_LIST);
  }

  /** In groups that are equally likely: the rules' own constants, values around those, and what the schema suggests. */
  private scalarsFor(schema: Schema, hints: Hints): Json[][] {
    const known = this.scalars.get(schema);
    if (known) return known;
    const strings = hints.strings.slice(0, MOST_HINTS);
    const numbers = hints.numbers.slice(0, MOST_HINTS);
    const [base = 'a'] = stringCandidates([schema]).filter((text) => accepts(schema, text));
    const groups: Json[][] = [
      [...strings, ...numbers],
      [
        ...strings.flatMap((text) => [base + text, text + base, `/${text}`, base + text + base, `${text}!`]),
        ...numbers.flatMap((number) => [number + 0.5, String(number), ...resized(base, Math.floor(number))]),
      ],
      [...scalarCandidates(withBranches(schema)), ...numberCandidates([schema])],
    ];
    const usable = groups
      .map((group) => group.filter((value) => accepts(schema, value)))
      .filter(({ length }) => length > 0);
    this.scalars.set(schema, usable);
    return usable;
  }

  private withOwnHints(schema: Schema, fromAbove: Hints): Hints {
    if (!hasRules(schema)) return fromAbove;
    const hints = this.hintsAt.get(schema) ?? joinHints(fromAbove, hintsOf(rulesOf(schema)));
    this.hintsAt.set(schema, hints);
    return hints;
  }

  pick<Item>(items: readonly Item[]): Item | undefined {
    return items[Math.floor(this.random() * items.length)];
  }

  private chance(probability: number): boolean {
    return this.random() < probability;
  }

  /** Park and Miller's generator. */
  private random(): number {
    this.seed = (this.seed * 48_271) % 2_147_483_647;
    return this.seed / 2_147_483_647;
  }
}
