// Mirrors cel-go: checker/cost.go and interpreter/runtimecost.go, and apiserver: pkg/cel/library/cost.go.
import type { Value } from '../values/values.js';

/** How large an argument is, or can be. */
export interface Extent {
  size: number;
  /** Of the items of a list. */
  itemSize?: number;
  /** Set where the rule has it as a literal. */
  literal?: Value;
}

type OfArguments = (first: Extent, second: Extent, third: Extent) => number;

/** What a call costs, without its arguments. */
export interface Price {
  /** At run time. It grows with the arguments, so their bounds give its bound. */
  cost: OfArguments;
  /** The exact cost, where `cost` is only a bound. */
  actual?: (args: readonly Value[], result: Value) => number;
  /** Where the API server reckons otherwise when it admits a CRD. */
  estimate?: OfArguments;
  /** The most that the result can have, where it is a string, bytes or a list. */
  size?: OfArguments;
}

/** Its parameters are those of its signature, which the caller has checked the arguments against. */
export type Implementation = (...args: never[]) => Value;

/** By signature, as in `.split(string, string): list<string>`. A function with no price costs 1. */
export type Functions = Record<string, Implementation | [Implementation, Price]>;

const COST_OF_A_CHARACTER = 0.1;
const CHARACTERS_IN_A_PATTERN_STEP = 4;
export const BYTES_IN_A_CHARACTER = 4;

export function reading(characters: number, passes = 1): number {
  return Math.ceil(characters * (passes * COST_OF_A_CHARACTER));
}

export function matching(text: number, pattern: number): number {
  return reading(text + 1) * Math.ceil(pattern / CHARACTERS_IN_A_PATTERN_STEP);
}

export const UNIT: Price = { cost: () => 1 };
export const ONE_PASS: Price = { cost: (text) => reading(text.size) };
/** A pass that gives a string no longer than it got. */
export const COPY: Price = { ...ONE_PASS, size: (text) => text.size };
export const COMPARISON: Price = { cost: (a, b) => reading(Math.min(a.size, b.size)) };

/** At run time the API server counts bytes here, and rounds down. */
export function traversal(value: Value): number {
  if (typeof value === 'string' || value instanceof Uint8Array)
    return Math.floor(Buffer.byteLength(value) * COST_OF_A_CHARACTER);
  return Array.isArray(value) ? value.reduce<number>((sum, item) => sum + traversal(item), 0) : 1;
}

const NOTHING: Extent = { size: 0 };

export function reckon(part: OfArguments, [first, second, third]: readonly Extent[]): number {
  return part(first ?? NOTHING, second ?? NOTHING, third ?? NOTHING);
}
