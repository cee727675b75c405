import { child, isObject, type Json } from '../transforms/plain/json.js';

// JavaScript rounds an integer past 2^53, and the API server holds 64 bits. Documents keep the rounded number, so that
// they stay plain JSON. The parser notes here what was written, by the object or list that holds the number.

const written = new WeakMap<object, Map<string | number, bigint>>();

export function isPastSafeRange(value: unknown): value is number {
  return typeof value === 'number' && Math.abs(value) > Number.MAX_SAFE_INTEGER && Math.abs(value) <= 2 ** 64;
}

export function noteExactInteger(holder: object, key: string | number, value: bigint): void {
  written.set(holder, (written.get(holder) ?? new Map<string | number, bigint>()).set(key, value));
}

/** The value under a key, with a bigint for an integer past 2^53. Only the model of the API server reads those. */
export function exactChild(holder: Json, key: string | number): Json | undefined {
  const value = child(holder, key);
  if (!isPastSafeRange(value)) return value;
  const exact = written.get(holder as object)?.get(key);
  return (exact !== undefined && Number(exact) === value ? exact : BigInt(value)) as unknown as Json;
}

/** The same for all that is in the value. */
export function exactCopy(holder: Json, key: string | number): Json | undefined {
  const value = exactChild(holder, key);
  if (Array.isArray(value)) return value.map((_item, index) => exactCopy(value, index) ?? null);
  return isObject(value) ? Object.fromEntries(Object.keys(value).map((name) => [name, exactCopy(value, name)])) : value;
}

/** Undefined unless `exactChild` has made it. */
export function largeInteger(value: unknown): bigint | undefined {
  return typeof value === 'bigint' ? value : undefined;
}

export function holdsLargeNumber(value: Json | undefined): boolean {
  return typeof value === 'object' && value !== null
    ? Object.values(value).some(holdsLargeNumber)
    : isPastSafeRange(value);
}
