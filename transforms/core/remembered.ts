const MOST_REMEMBERED = 2000;

/** Memoizes a function of one string. It forgets when full, so that a long run does not grow. */
export function remembered<Result>(compute: (key: string) => Result): (key: string) => Result {
  const known = new Map<string, { result: Result }>();
  return (key) => {
    if (known.size >= MOST_REMEMBERED) known.clear();
    let entry = known.get(key);
    // The key is copied, since a slice keeps the whole file that it came from in memory.
    if (!entry) {
      const own = structuredClone(key);
      known.set(own, (entry = { result: compute(own) }));
    }
    return entry.result;
  };
}
