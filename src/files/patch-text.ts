import { isAbsolute, relative, sep } from 'node:path';
import { diffLines, type MarkedLine } from './line-diff.js';

const CONTEXT = 3;

/** A patch that `git apply` takes in the current directory. `before` is undefined for a new file. */
export function patchText(path: string, before: string | undefined, after: string): string {
  const name = (isAbsolute(path) && !relative('', path).startsWith('..') ? relative('', path) : path)
    .replaceAll(sep, '/')
    .replace(/^(\.?\/)+/, '');
  const [a, b] = [quoted(`a/${name}`), quoted(`b/${name}`)];
  const linesOf = (text = ''): string[] => text.match(/[^\n]*\n|[^\n]+/g) ?? [];
  return [
    `diff --git ${a} ${b}`,
    ...(before === undefined ? ['new file mode 100644', '--- /dev/null'] : [`--- ${a}`]),
    `+++ ${b}`,
    hunksOf(diffLines(linesOf(before), linesOf(after))).join(''),
  ].join('\n');
}

function hunksOf(lines: readonly MarkedLine[]): string[] {
  const isShown = (index: number): boolean =>
    lines.slice(Math.max(0, index - CONTEXT), index + CONTEXT + 1).some(({ sign }) => sign !== ' ');
  const hunks: { was: number; is: number; lines: MarkedLine[] }[] = [];
  let [was, is] = [1, 1];
  let isInHunk = false;
  for (const [index, line] of lines.entries()) {
    const wasInHunk = isInHunk;
    isInHunk = isShown(index);
    if (isInHunk && !wasInHunk) hunks.push({ was, is, lines: [] });
    if (isInHunk) hunks.at(-1)?.lines.push(line);
    if (line.sign !== '+') was++;
    if (line.sign !== '-') is++;
  }
  return hunks.map((hunk) => {
    const range = (start: number, otherSign: string): string => {
      const count = hunk.lines.filter(({ sign }) => sign !== otherSign).length;
      return `${count === 0 ? start - 1 : start},${count}`;
    };
    const body = hunk.lines.map(
      ({ sign, text }) => sign + (text.endsWith('\n') ? text : `${text}\n\\ No newline at end of file\n`),
    );
    return `@@ -${range(hunk.was, '+')} +${range(hunk.is, '-')} @@\n${body.join('')}`;
  });
}

/** git's C-style quoting, for a name that holds more than plain characters. */
function quoted(name: string): string {
  if (/^[!#-[\]-~]+$/.test(name)) return name;
  const escaped = [...Buffer.from(name)].map((byte) =>
    byte < 0x20 || byte > 0x7e || byte === 0x22 || byte === 0x5c
      ? `\\${byte.toString(8).padStart(3, '0')}`
      : String.fromCodePoint(byte),
  );
  return `"${escaped.join('')}"`;
}
