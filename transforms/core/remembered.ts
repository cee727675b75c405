const MOST_REMEMBERED = 2000;

/** Memoizes a function of one string. It forgets when full, so that a long run does not grow. */
export function remembered<Result>(compute: (key: string) => Result): (key: string) => Result {
  const known = new Map<string, { result: Result }>();
  return (key) => {
    const entry = known.get(key);
    if (entry) return entry.result;
    if (known.size >= MOST_REMEMBERED) known.clear();
    // The key is copied, since a slice keeps the whole file that it came from in memory.
    const ownKey = structuredClone(key);
    const result = compute(ownKey);
    known.set(ownKey, { result });
    return result;
  };
}
