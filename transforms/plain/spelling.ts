import { distance } from 'fastest-levenshtein';

/** The candidate that `word` most likely misspells, if any is close. */
export function closest(word: string, candidates: readonly string[]): string | undefined {
  const limit = word.length > 5 ? 2 : 1;
  const near = candidates
    .filter((candidate) => candidate !== word)
    .map((candidate) => ({ candidate, slips: countSlips(word.toLowerCase(), candidate.toLowerCase()) }))
    .filter(({ slips }) => slips <= limit);
  return near.toSorted((a, b) => a.slips - b.slips)[0]?.candidate;
}

/** Two swapped letters are two edits, but one slip of the fingers. */
function countSlips(typed: string, meant: string): number {
  const edits = distance(typed, meant);
  return edits === 2 && sortedLetters(typed) === sortedLetters(meant) ? 1 : edits;
}

function sortedLetters(word: string): string {
  return word.split('').toSorted().join('');
}
