import { diffArrays } from 'diff';
import sortedIndexBy from 'lodash/sortedIndexBy.js';

/** A line with its end, marked as a patch marks it. */
export interface MarkedLine {
  sign: ' ' | '-' | '+';
  text: string;
}

/** A minimal diff takes time in the square of the changed lines. */
const MOST_EDITS = 1000;
const DEEPEST = 8;

/** Minimal where few lines changed. Otherwise the lines that both have just once divide the work, as in git's patience diff. */
export function diffLines(before: readonly string[], after: readonly string[], depth = 0): MarkedLine[] {
  const marked = (sign: MarkedLine['sign'], lines: readonly string[]): MarkedLine[] =>
    lines.map((text) => ({ sign, text }));
  const minimal = diffArrays([...before], [...after], { maxEditLength: MOST_EDITS });
  if (minimal) return minimal.flatMap(({ added, removed, value }) => marked(added ? '+' : removed ? '-' : ' ', value));

  const anchors = depth < DEEPEST ? anchorsOf(before, after) : [];
  if (anchors.length === 0) {
    const start = countAlike(before, after);
    const end = countAlike(before.slice(start).toReversed(), after.slice(start).toReversed());
    const changed = (lines: readonly string[]): string[] => lines.slice(start, lines.length - end);
    return [
      ...marked(' ', before.slice(0, start)),
      ...marked('-', changed(before)),
      ...marked('+', changed(after)),
      ...marked(' ', before.slice(before.length - end)),
    ];
  }
  return [...anchors, { was: before.length, is: after.length }].flatMap(({ was, is }, index) => {
    const previous = anchors[index - 1] ?? { was: -1, is: -1 };
    const between = diffLines(before.slice(previous.was + 1, was), after.slice(previous.is + 1, is), depth + 1);
    return [...between, ...marked(' ', before.slice(was, was + 1))];
  });
}

function countAlike(a: readonly string[], b: readonly string[]): number {
  const index = a.findIndex((line, at) => line !== b[at]);
  return index < 0 ? a.length : index;
}

interface Anchor {
  was: number;
  is: number;
  previous?: Anchor;
}

/** The longest chain of lines that each side has once, in the same order on both. */
function anchorsOf(before: readonly string[], after: readonly string[]): Anchor[] {
  const places = uniquePlaces(after);
  // For each length, the chain of that length which ends earliest.
  const chains: Anchor[] = [];
  for (const [line, was] of uniquePlaces(before)) {
    const is = places.get(line);
    if (is === undefined) continue;
    const length = sortedIndexBy(chains, { was, is }, 'is');
    chains[length] = { was, is, previous: chains[length - 1] };
  }
  const anchors: Anchor[] = [];
  for (let anchor = chains.at(-1); anchor; anchor = anchor.previous) anchors.push(anchor);
  return anchors.toReversed();
}

function uniquePlaces(lines: readonly string[]): Map<string, number> {
  const places = new Map<string, number>();
  for (const [index, line] of lines.entries()) places.set(line, places.has(line) ? -1 : index);
  return new Map([...places].filter(([, index]) => index >= 0));
}
