import type { Json } from '../../../json.js';
import { isInt64 } from '../../../kubernetes/schema/numbers.js';

/** A `fraction` is any number that is no 64-bit integer. */
export const KINDS = ['absent', 'string', 'integer', 'fraction', 'true', 'false', 'object', 'list', 'null'] as const;
export type Kind = (typeof KINDS)[number];

/** A question about one value. The answer is no for a kind of value that it is not about. */
export type Test =
  | { on: 'kind'; kinds: readonly Kind[] }
  /** The characters of a string, the items of a list, or the keys of an object that no schema names. */
  | { on: 'size'; least: number }
  | { on: 'pattern'; pattern: string }
  | { on: 'format'; format: string }
  | { on: 'member'; members: readonly string[] }
  | { on: 'multiple'; factor: number }
  /** Its answer changes only within 1 of a mark. `name` tells it from others with the same marks. */
  | { on: 'number'; name: string; marks: readonly number[]; holds: (value: number) => boolean };

/** Stands for all values that answer some tests as it does. */
export interface Choice {
  kind: Kind;
  size: number;
  /** Whether such a value is known to exist. A proof has to allow for the others too. */
  isReal: boolean;
  /** For a scalar, unless it is too long to build. */
  example?: () => Json | undefined;
  /** For the tests other than of kind and size. */
  passes?: (test: Test) => boolean;
}

export function passes(choice: Choice, test: Test): boolean {
  if (test.on === 'kind') return test.kinds.includes(choice.kind);
  if (test.on === 'size') return ['string', 'list', 'object'].includes(choice.kind) && choice.size >= test.least;
  return choice.passes?.(test) ?? false;
}

export function kindOfNumber(value: number): Kind {
  return isInt64(value) ? 'integer' : 'fraction';
}

/** The least size of each range in which the tests have the same answers. */
export function sizesFor(tests: readonly Test[]): number[] {
  const sizes = tests.flatMap((test) => (test.on === 'size' ? [Math.max(0, test.least)] : []));
  return [...new Set([0, ...sizes])].toSorted((a, b) => a - b);
}

/** The proof needs more work than it may take. It then proves nothing. */
export class TooHard extends Error {}

const MOST_FOR_SUBSETS = 8;

export function subsetsOf<Item>(items: readonly Item[]): Item[][] {
  if (items.length > MOST_FOR_SUBSETS) throw new TooHard();
  return items.reduce<Item[][]>((subsets, item) => [...subsets, ...subsets.map((subset) => [...subset, item])], [[]]);
}
