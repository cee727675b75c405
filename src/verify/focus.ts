import { altered, ANYTHING, branches, mapValues, schemaFor, withBranches, type Schema } from '../kubernetes/schema.js';
import type { Budget } from './budget.js';
import { freshKey, schemasFor } from './instances.js';

export type Pair<Item> = readonly [before: Item, after: Item];

/**
 * One place in two schemas, cut down to what must be compared as a whole: its own rules, and the fields that
 * junctors tie to them. Every other field is compared by itself.
 */
export interface Focus {
  whole: Pair<Schema>;
  cut: Pair<Schema>;
  /** What the junctors of each side, here and above, say of this place. */
  inner: Pair<Schema[]>;
  /** The schemas whose verdict on a value here counts above: the cut pair, and what junctors above say of this place. */
  heads: Schema[];
  /** The heads with all their branches. */
  judges: Schema[];
  fields: Map<string, Focus>;
  /** For the keys that no schema names, and for list items, where a junctor speaks of them. */
  rest: Focus | undefined;
  items: Focus | undefined;
}

export function focusOn(whole: Pair<Schema>, budget: Budget, fromAbove: Pair<Schema[]> = [[], []]): Focus {
  const innerOf = (side: 0 | 1): Schema[] => [...fromAbove[side], ...branches(whole[side])].flatMap(withBranches);
  const [innerBefore, innerAfter] = [innerOf(0), innerOf(1)];
  const inner = [...innerBefore, ...innerAfter];
  const below = (key: string | number): Focus =>
    focusOn([schemaFor(whole[0], key) ?? ANYTHING, schemaFor(whole[1], key) ?? ANYTHING], budget, [
      schemasFor(innerBefore, key),
      schemasFor(innerAfter, key),
    ]);
  const speaksOfRest = inner.some((schema) => mapValues(schema) !== undefined);
  const names = (speaksOfRest ? [...whole, ...inner] : inner).flatMap((schema) => [
    ...(schema.properties?.keys() ?? []),
  ]);
  budget.spend((1 + names.length) * inner.length);
  const fields = new Map([...new Set(names)].map((name) => [name, below(name)]));
  const rest = speaksOfRest ? below(freshKey([...whole, ...inner])) : undefined;
  const items = inner.some((schema) => schema.items) ? below(0) : undefined;

  const cutDown = (side: 0 | 1): Schema => {
    const isClosed = whole[side].additionalProperties === false;
    return altered(whole[side], {
      properties: isClosed ? undefined : new Map([...fields].map(([name, field]) => [name, field.cut[side]])),
      additionalProperties: isClosed ? false : rest?.cut[side],
      items: items?.cut[side],
    });
  };
  const cut = [cutDown(0), cutDown(1)] as const;
  return {
    whole,
    cut,
    inner: [innerBefore, innerAfter],
    heads: [...cut, ...fromAbove.flat()],
    judges: [...cut, ...inner],
    fields,
    rest,
    items,
  };
}

export function innerFoci({ fields, rest, items }: Focus): Focus[] {
  return [...fields.values(), rest, items].filter((focus) => focus !== undefined);
}
