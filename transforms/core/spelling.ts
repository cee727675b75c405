/** The candidate that `word` most likely misspells, if any is close. */
export function closest(word: string, candidates: readonly string[]): string | undefined {
  const limit = word.length > 5 ? 2 : 1;
  return candidates
    .filter((candidate) => candidate !== word && Math.abs(candidate.length - word.length) <= limit)
    .map((candidate) => ({ candidate, edits: distance(word.toLowerCase(), candidate.toLowerCase()) }))
    .filter(({ edits }) => edits <= limit)
    .toSorted((a, b) => a.edits - b.edits)[0]?.candidate;
}

/** Insertions, deletions, replacements and swaps of neighbours, counted up to 3. */
function distance(a: string, b: string, budget = 3): number {
  if (a === b || budget === 0) return 0;
  if (a[0] === b[0]) return distance(a.slice(1), b.slice(1), budget);
  const rests: [string, string][] = [
    [a.slice(1), b],
    [a, b.slice(1)],
    a[0] === b[1] && a[1] === b[0] ? [a.slice(2), b.slice(2)] : [a.slice(1), b.slice(1)],
  ];
  return 1 + Math.min(...rests.map(([restA, restB]) => distance(restA, restB, budget - 1)));
}
