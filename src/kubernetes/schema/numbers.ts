// Mirrors kube-openapi: pkg/validation/validate/values.go.

/** The API server reads a whole number that is too large for 64 bits as a float. */
export function isInt64(value: number | bigint): boolean {
  if (typeof value === 'bigint') return BigInt.asIntN(64, value) === value;
  return Number.isInteger(value) && Math.abs(value) <= 2 ** 63;
}

/**
 * Against an integer, the API server cuts the fraction off a bound. Bounds are floats, in which the largest int64 is one
 * too large, and converts to the smallest.
 */
export function boundFor(value: number | bigint, bound: number): number {
  if (!isInt64(value)) return bound;
  return Math.abs(bound) >= 2 ** 63 ? -(2 ** 63) : Math.trunc(bound);
}

/** For fractions the API server forgives a quotient that is a little above a whole number, but not one below. */
export function isMultiple(value: number | bigint, written: number): boolean {
  const factor = boundFor(value, written);
  if (factor <= 0) return false;
  if (typeof value === 'bigint') return isInt64(value) && value % BigInt(factor) === 0n;
  if (isInt64(value)) return value % factor === 0;
  const quotient = factor < 1 ? (1 / factor) * value : value / factor;
  const whole = Math.trunc(quotient);
  if (!Number.isSafeInteger(whole)) return false;
  return quotient === whole || (whole > 0 && (quotient - whole) / (quotient + whole) < 1e-9);
}
