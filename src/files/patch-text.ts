import { isAbsolute, relative, sep } from 'node:path';
import { structuredPatch } from 'diff';

/** Past this many changed lines a minimal diff takes too long, and the file is shown as replaced. */
const MOST_EDITS = 6000;

/** A patch that `git apply` takes in the current folder. `before` is undefined for a new file. */
export function patchText(path: string, before: string | undefined, after: string): string {
  const name = (isAbsolute(path) && !relative('', path).startsWith('..') ? relative('', path) : path)
    .replaceAll(sep, '/')
    .replace(/^(\.?\/)+/, '');
  const [a, b] = [quoted(`a/${name}`), quoted(`b/${name}`)];
  const hunks = structuredPatch('', '', before ?? '', after, '', '', { context: 3, maxEditLength: MOST_EDITS })
    ?.hunks ?? [replacement(before ?? '', after)];
  const range = (start: number, count: number): string => `${count === 0 ? start - 1 : start},${count}`;
  return [
    `diff --git ${a} ${b}`,
    ...(before === undefined ? ['new file mode 100644', '--- /dev/null'] : [`--- ${a}`]),
    `+++ ${b}`,
    ...hunks.flatMap((hunk) => [
      `@@ -${range(hunk.oldStart, hunk.oldLines)} +${range(hunk.newStart, hunk.newLines)} @@`,
      ...hunk.lines,
    ]),
    '',
  ].join('\n');
}

function replacement(
  before: string,
  after: string,
): { oldStart: number; oldLines: number; newStart: number; newLines: number; lines: string[] } {
  const [removed, added] = [before, after].map((text) => (text ? text.replace(/\n$/, '').split('\n') : [])) as [
    string[],
    string[],
  ];
  const marked = (lines: string[], sign: string, text: string): string[] => [
    ...lines.map((line) => sign + line),
    ...(text && !text.endsWith('\n') ? ['\\ No newline at end of file'] : []),
  ];
  return {
    oldStart: 1,
    oldLines: removed.length,
    newStart: 1,
    newLines: added.length,
    lines: [...marked(removed, '-', before), ...marked(added, '+', after)],
  };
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
