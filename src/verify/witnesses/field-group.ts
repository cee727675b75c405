import {
  altered,
  ANYTHING,
  branches,
  mapValues,
  schemaFor,
  withBranches,
  type Schema,
} from '../../kubernetes/schema/schema.js';
import { mapPair, type Pair } from '../pair.js';
import type { Budget } from './budget.js';
import { freshKey, schemasFor } from './instances.js';

/**
 * A field, together with the fields below it that its junctors speak of. Under
 * `oneOf: [{properties: {a: ...}}, {properties: {b: ...}}]`, whether a value of `a` passes depends on `b`, so the two
 * must be tried in combination. A field that no junctor has a schema for is not in the group, and is compared by itself.
 */
export interface FieldGroup {
  /** The field's schemas as they are. */
  full: Pair<Schema>;
  /** The same without the fields that are not in the group. */
  reduced: Pair<Schema>;
  /** Every schema for this field that is inside a junctor, here or further up. */
  inJunctors: Pair<Schema[]>;
  /** What the parent field goes by: the reduced schemas, and what the junctors further up say of this field. */
  decidingSchemas: Schema[];
  /** The deciding schemas with all their branches. */
  allSchemas: Schema[];
  fields: Map<string, FieldGroup>;
  /** For the keys that no schema names, and for list items, where a junctor speaks of them. */
  otherKeys: FieldGroup | undefined;
  items: FieldGroup | undefined;
}

/** `fromAbove` is what the junctors of the fields above say of this one. */
export function groupOf(full: Pair<Schema>, budget: Budget, fromAbove: Pair<Schema[]> = [[], []]): FieldGroup {
  const inJunctors: Pair<Schema[]> = [
    [...fromAbove[0], ...branches(full[0])].flatMap(withBranches),
    [...fromAbove[1], ...branches(full[1])].flatMap(withBranches),
  ];
  const linking = inJunctors.flat();
  const groupBelow = (key: string | number): FieldGroup => {
    const schemas = mapPair(full, (schema) => schemaFor(schema, key) ?? ANYTHING);
    return groupOf(
      schemas,
      budget,
      mapPair(inJunctors, (side) => schemasFor(side, key)),
    );
  };

  // A junctor that speaks of all other keys speaks of those that are declared outside it too.
  const linksOtherKeys = linking.some((schema) => mapValues(schema) !== undefined);
  const naming = linksOtherKeys ? [...full, ...linking] : linking;
  const names = naming.flatMap((schema) => [...(schema.properties?.keys() ?? [])]);
  budget.spend((1 + names.length) * linking.length);
  const fields = new Map([...new Set(names)].map((name) => [name, groupBelow(name)]));
  const otherKeys = linksOtherKeys ? groupBelow(freshKey([...full, ...linking])) : undefined;
  const items = linking.some((schema) => schema.items) ? groupBelow(0) : undefined;

  const reduce = (side: 0 | 1): Schema => {
    const isClosed = full[side].additionalProperties === false;
    return altered(full[side], {
      properties: isClosed ? undefined : new Map([...fields].map(([name, field]) => [name, field.reduced[side]])),
      additionalProperties: isClosed ? false : otherKeys?.reduced[side],
      items: items?.reduced[side],
    });
  };
  const reduced = [reduce(0), reduce(1)] as const;
  return {
    full,
    reduced,
    inJunctors,
    decidingSchemas: [...reduced, ...fromAbove.flat()],
    allSchemas: [...reduced, ...linking],
    fields,
    otherKeys,
    items,
  };
}

export function groupsBelow({ fields, otherKeys, items }: FieldGroup): FieldGroup[] {
  return [...fields.values(), otherKeys, items].filter((group) => group !== undefined);
}
