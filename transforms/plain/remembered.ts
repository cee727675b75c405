const MOST_WEIGHT = 2000;

/** Memoizes a function of one string. It forgets when full, so that a long run does not grow. A usual result weighs 1. */
export function remembered<Result>(
  compute: (key: string) => Result,
  weightOf: (result: Result) => number = () => 1,
): (key: string) => Result {
  const known = new Map<string, { result: Result }>();
  let weight = 0;
  return (key) => {
    const entry = known.get(key);
    if (entry) return entry.result;
    if (weight >= MOST_WEIGHT) {
      known.clear();
      weight = 0;
    }
    // The key is copied, since a slice keeps the whole file that it came from in memory.
    const ownKey = structuredClone(key);
    const result = compute(ownKey);
    known.set(ownKey, { result });
    weight += weightOf(result);
    return result;
  };
}
