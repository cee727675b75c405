import isEqual from 'lodash/isEqual.js';
import partition from 'lodash/partition.js';
import { child, put, stringAt, withPart, type Json, type JsonObject } from '../../json.js';
import { hasRules } from '../../kubernetes/cel/rules.js';
import {
  allowsType,
  ANYTHING,
  hasJunctors,
  schemaFor,
  withBranches,
  type Schema,
} from '../../kubernetes/schema/schema.js';
import { accepts, identityOfItem } from '../../kubernetes/schema/validate-value.js';
import type { Budget } from '../budget.js';
import { freshKey } from '../fields/field.js';
import { hintsOf } from './rule-hints.js';
import { isValid, RuleValues } from './rule-values.js';
import { numberCandidates, scalarCandidates, stringCandidates } from './scalar-candidates.js';
import { shrink } from './shrink.js';

/** Values that an instance must hold as they are: fields of an object, or the first item of a list. */
export type Pinned = ReadonlyMap<string | number, Json>;

const MOST_CHOICES = 64;
const MOST_DRAWN = 500;
/** The largest list or object that is built. */
const MOST_ENTRIES = 1100;

export function present(schemas: readonly (Schema | undefined)[]): Schema[] {
  return schemas.filter((schema) => schema !== undefined);
}

export function schemasFor(schemas: readonly (Schema | undefined)[], key: string | number): Schema[] {
  return present(schemas.map((schema) => schemaFor(schema, key)));
}

/** Builds small values that satisfy several schemas at once. */
export class Instances {
  private readonly meetingRules = new Map<Schema, Json>();

  constructor(private readonly budget: Budget) {}

  /** Undefined where none is found. */
  first(schemas: readonly Schema[], pinned?: Pinned, isWanted?: (value: Json) => boolean): Json | undefined {
    for (const value of this.all(schemas, pinned, isWanted)) return value;
    return undefined;
  }

  /** One that all accept or, failing that, one that some schema does. It meets their rules too, if that can be found. */
  best(schemas: readonly Schema[]): Json {
    const [schema] = schemas;
    const plain =
      this.first(schemas) ?? schemas.map((each) => this.first([each])).find((value) => value !== undefined) ?? 'a';
    if (!schema || !hasRules(schema) || isValid(schema, plain)) return plain;
    const found = this.meetingRules.get(schema) ?? drawValid(schema) ?? plain;
    this.meetingRules.set(schema, found);
    return schemas.every((each) => accepts(each, found)) ? found : plain;
  }

  /** `count` values, all different as far as that is possible. */
  several(schemas: readonly Schema[], count: number, identifiedBy: readonly string[] = []): Json[] {
    const found: Json[] = [];
    const [key] = identifiedBy;
    for (const value of key === undefined ? this.all(schemas) : this.all(schemasFor(schemas, key))) {
      if (found.length >= count) break;
      const item = key === undefined ? value : this.first(schemas, new Map([[key, value]]));
      if (item !== undefined && !found.some((other) => isEqual(other, item))) found.push(item);
    }
    const filler = found[0] ?? this.best(schemas);
    return Array.from({ length: count }, (_, index) => found[index] ?? filler);
  }

  /** Further items for a list, which differ from those that it has where it asks for that. */
  others({ items = ANYTHING, listType, listMapKeys }: Schema, given: readonly Json[], count: number): Json[] {
    const [plain = 'a'] = given.length > 0 ? given : [this.best([items])];
    if (listType !== 'set' && listType !== 'map') return Array.from({ length: count }, () => plain);
    const taken = new Set(given.map((item) => identityOfItem(item, listMapKeys)));
    const key = listMapKeys?.find((name) => !schemaFor(items, name)?.enum);
    const first = key === undefined ? plain : child(plain, key);
    const numbered = (number: number): Json => {
      const letters = Array.from(number.toString(26), (digit) => String.fromCharCode(97 + parseInt(digit, 26))).join(
        '',
      );
      const part = typeof first === 'number' ? first + number + 1 : `${stringAt(first)}${letters}`;
      return key === undefined ? part : withPart(plain, key, part);
    };
    const counted = Array.from({ length: count + given.length }, (_, number) => numbered(number)).filter((item) =>
      accepts(items, item),
    );
    const all =
      counted.length >= count
        ? counted
        : this.several([items], Math.min(count + given.length, MOST_ENTRIES), listMapKeys);
    return all.filter((item) => !taken.has(identityOfItem(item, listMapKeys))).slice(0, count);
  }

  /** A pinned value may be one that a schema rejects, so the caller can say which results it wants. */
  private *all(
    schemas: readonly Schema[],
    pinned?: Pinned,
    isWanted = (value: Json) => schemas.every((schema) => accepts(schema, value)),
  ): Iterable<Json> {
    let choices = 0;
    for (const chosen of chooseBranches(schemas)) {
      if (choices++ >= MOST_CHOICES) return;
      for (const value of this.candidates(schemas, chosen, pinned)) {
        this.budget.spendOn(chosen.length > 0 ? chosen : [ANYTHING]);
        if (isWanted(value)) yield value;
      }
    }
  }

  /** `chosen` is `schemas` with one choice of their branches. The likeliest kind of value comes first. */
  private *candidates(
    schemas: readonly Schema[],
    chosen: readonly Schema[],
    pinned: Pinned | undefined,
  ): Iterable<Json> {
    if (pinned?.has(0)) return yield* this.lists(chosen, pinned);
    if (pinned) return yield* this.objects(schemas, chosen, pinned);
    const allows = (type: 'object' | 'array' | 'string'): boolean => chosen.every((schema) => allowsType(schema, type));
    const looksLikeObject = chosen.some((schema) => schema.type === 'object' || (schema.properties ?? schema.required));
    if (allows('object') && looksLikeObject) yield* this.objects(schemas, chosen, new Map());
    yield* scalarsFor(chosen, schemas.flatMap(withBranches));
    if (allows('array')) yield* this.lists(chosen, new Map());
    if (allows('object') && !looksLikeObject) yield* this.objects(schemas, chosen, new Map());
  }

  private *lists(chosen: readonly Schema[], pinned: Pinned): Generator<Json, void> {
    const least = Math.min(MOST_ENTRIES, Math.max(pinned.size, ...chosen.map((schema) => schema.minItems ?? 0)));
    const keys = chosen.flatMap((schema) => schema.listMapKeys ?? []);
    const others = least > pinned.size ? this.several(schemasFor(chosen, 0), least + 1, keys) : [];
    this.budget.spend(least * (1 + JSON.stringify(others[0] ?? 0).length / 16));
    // A repeat of the pinned item is the last resort, since a set or a map list rejects it.
    const [repeats, different] = partition(others, (other) => isEqual(other, pinned.get(0)));
    yield [...pinned.values(), ...different, ...repeats].slice(0, least);
  }

  private *objects(schemas: readonly Schema[], chosen: readonly Schema[], pinned: Pinned): Generator<Json, void> {
    const object: JsonObject = chosen.some((schema) => schema.embeddedResource)
      ? { apiVersion: 'v1', kind: 'Pod' }
      : {};
    for (const [key, value] of pinned) put(object, String(key), value);
    const add = (key: string): void => {
      if (!Object.hasOwn(object, key)) put(object, key, this.best(schemasFor(chosen, key)));
    };
    for (const key of chosen.flatMap((schema) => schema.required ?? [])) add(key);
    const least = Math.min(MOST_ENTRIES, Math.max(0, ...chosen.map((schema) => schema.minProperties ?? 0)));
    const declared = least > 0 ? chosen.flatMap((schema) => [...(schema.properties?.keys() ?? [])]) : [];
    for (let index = 0; Object.keys(object).length < least; index++) add(declared[index] ?? freshKey(chosen, index));
    yield { ...object };
    // Branches that require nothing are told apart only by the fields that they describe.
    const described = chosen
      .filter((schema) => !schemas.includes(schema))
      .flatMap((schema) => [...(schema.properties?.keys() ?? [])]);
    for (const key of described) add(key);
    if (described.length > 0) yield object;
  }
}

function drawValid(schema: Schema): Json | undefined {
  const value = new RuleValues(MOST_DRAWN).valid(schema, hintsOf([]));
  return isValid(schema, value) ? shrink(value, schema, (smaller) => isValid(schema, smaller)) : undefined;
}

/** `chosen` decides the type, and the rules of all `parts` give the values. */
function scalarsFor(chosen: readonly Schema[], parts: readonly Schema[]): Json[] {
  if (chosen.some((schema) => schema.type === 'string' && !schema.enum)) return stringCandidates(parts);
  if (chosen.some((schema) => schema.type === 'integer')) return numberCandidates(parts);
  const wantsCollection = chosen.some((schema) => schema.type === 'object' || schema.type === 'array');
  return wantsCollection && !chosen.some((schema) => schema.enum) ? [] : scalarCandidates(parts);
}

/** The schemas with their `allOf` branches, and one branch of each `anyOf` and `oneOf`, in every combination. */
function* chooseBranches(
  schemas: readonly Schema[],
  done: readonly Schema[] = [],
): Generator<readonly Schema[], void, void> {
  const index = schemas.findIndex(hasJunctors);
  const schema = schemas[index];
  if (!schema) return yield [...done, ...schemas];
  const rest = [...schemas.slice(index + 1), ...(schema.allOf ?? [])];
  for (const any of schema.anyOf ?? [undefined]) {
    for (const one of schema.oneOf ?? [undefined]) {
      yield* chooseBranches([...rest, ...present([any, one])], [...done, ...schemas.slice(0, index + 1)]);
    }
  }
}
