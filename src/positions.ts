import sortedLastIndex from 'lodash/sortedLastIndex.js';

/** Both count from 1. */
export interface Position {
  line: number;
  column: number;
  /** Set for what a build has put together from several files: the one that this place is in. */
  file?: string;
}

/** Gives the line and column of offsets in a text. It reads only as far as it is asked about. */
export function positionFinder(text: string): (offset: number) => Position {
  const lineStarts = [text.startsWith('\uFEFF') ? 1 : 0];
  let nextEnd = text.indexOf('\n');
  return (offset) => {
    while (nextEnd >= 0 && nextEnd < offset) {
      lineStarts.push(nextEnd + 1);
      nextEnd = text.indexOf('\n', nextEnd + 1);
    }
    const line = Math.max(1, sortedLastIndex(lineStarts, offset));
    return { line, column: Math.max(1, offset - (lineStarts[line - 1] ?? 0) + 1) };
  };
}

/** The inverse of `positionFinder`. */
export function offsetFinder(text: string): (position: Position) => number {
  const lineStarts = [0, ...Array.from(text.matchAll(/\n/g), ({ index }) => index + 1)];
  return ({ line, column }) => (lineStarts[line - 1] ?? text.length) + column - 1;
}
