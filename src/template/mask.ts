import { createHash } from 'node:crypto';
import sortedLastIndex from 'lodash/sortedLastIndex.js';
import type { Json } from '../json.js';

/** A Helm or Jinja action. */
export interface Action {
  text: string;
  /** `silent` prints nothing: a comment or an assignment. */
  role: 'open' | 'else' | 'close' | 'silent' | 'output';
  /** In the masked text. */
  offset: number;
  /** Whether only actions stand on its line. */
  ownsLine: boolean;
}

/** A template as YAML: a line of actions has become a comment, and an action within a line a word. */
export interface Masked {
  text: string;
  actions: Action[];
  toOriginalOffset(offset: number): number;
  /** Puts the actions back. Where an edit has dropped one, gives its offset instead. */
  unmask(text: string): string | number;
}

const TOKEN = /#?tpl[\da-f]{12}x/g;
const CLOSERS: Record<string, string> = { '{{': '}}', '{%': '%}', '{#': '#}' };

/** Text that a template engine, kustomize or a shell replaces before any server sees it. */
export function isPlaceholder(text: string): boolean {
  return /tpl[\da-f]{12}x|\{\{|\$[({]\w/.test(text);
}

export function looksTemplated(text: string): boolean {
  return /\{[{%#]/.test(text);
}

export function mask(original: string): Masked {
  const found = findActions(original);
  const actions: Action[] = [];
  const replaced = new Map<string, string>();
  const [maskedEnds, originalEnds] = [[0], [0]];
  let text = '';
  for (let index = 0; index < found.length;) {
    const run = runAt(original, found, index);
    const done = originalEnds.at(-1) ?? 0;
    const source = original.slice(run.start, run.end);
    // The same action gets the same word in every file, so that two templates can be compared.
    const token = `${run.ownsLine ? '#' : ''}tpl${createHash('sha1').update(source).digest('hex').slice(0, 12)}x`;
    text += original.slice(done, run.start);
    for (const [start, end] of found.slice(index, index + run.count)) {
      const action = original.slice(start, end);
      actions.push({ text: action, role: roleOf(action), offset: text.length, ownsLine: run.ownsLine });
    }
    text += token;
    replaced.set(token, source);
    maskedEnds.push(text.length);
    originalEnds.push(run.end);
    index += run.count;
  }
  text += original.slice(originalEnds.at(-1));

  return {
    text,
    actions,
    toOriginalOffset(offset) {
      const index = sortedLastIndex(maskedEnds, offset) - 1;
      return (originalEnds[index] ?? 0) + offset - (maskedEnds[index] ?? 0);
    },
    unmask(edited) {
      const kept = new Set(edited.match(TOKEN)?.flatMap((token) => [token, token.replace('#', '')]));
      const lost = [...replaced.keys()].find((token) => !kept.has(token));
      if (lost !== undefined) return text.indexOf(lost);
      return edited.replaceAll(
        TOKEN,
        (token) =>
          replaced.get(token) ?? (token.startsWith('#') ? `#${replaced.get(token.slice(1)) ?? token.slice(1)}` : token),
      );
    },
  };
}

function findActions(text: string): [start: number, end: number][] {
  const found: [number, number][] = [];
  const opener = /\{\{(-?\s*\/\*)?|\{%|\{#(?=[\s-])/g;
  for (let match; (match = opener.exec(text));) {
    const afterComment = match[1] ? text.indexOf('*/', opener.lastIndex) : opener.lastIndex;
    const closer = afterComment < 0 ? -1 : text.indexOf(CLOSERS[match[0].slice(0, 2)] ?? '', afterComment);
    if (closer < 0) break;
    found.push([match.index, (opener.lastIndex = closer + 2)]);
  }
  return found;
}

/** The actions that fill a line, with its indentation, so that they never move with a block. Or else just one action. */
function runAt(
  text: string,
  found: [number, number][],
  index: number,
): { start: number; end: number; count: number; ownsLine: boolean } {
  const [start, end] = found[index] ?? [0, 0];
  let lineStart = start;
  while (text[lineStart - 1] === ' ' || text[lineStart - 1] === '\t') lineStart--;
  const blanks = /[ \t]*/y;
  const startsLine = lineStart === 0 || text[lineStart - 1] === '\n' || text[lineStart - 1] === '\uFEFF';
  for (let last = index; startsLine; last++) {
    const lastEnd = (blanks.lastIndex = found[last]?.[1] ?? 0);
    blanks.test(text);
    if (/^[\r\n#]?$/.test(text.charAt(blanks.lastIndex)))
      return { start: lineStart, end: lastEnd, count: last - index + 1, ownsLine: true };
    if (found[last + 1]?.[0] !== blanks.lastIndex) break;
  }
  return { start, end, count: 1, ownsLine: false };
}

function roleOf(action: string): Action['role'] {
  const body = action.slice(2).replace(/^[-+]?\s*/, '');
  if (action.startsWith('{#') || /^(\/\*|\$\w+\s*:?=|set\s+\w+\s*=|(end)?raw\b)/.test(body)) return 'silent';
  if (/^(if|range|with|define|block|for|macro)\b/.test(body)) return 'open';
  if (/^(else|elif)\b/.test(body)) return 'else';
  return /^end(if|for|macro|block|with)?\b/.test(body) ? 'close' : 'output';
}

const STAND_INS: [keys: RegExp, standIn: (token: string) => Json][] = [
  [/^(served|storage|deprecated|nullable|exclusiveM(in|ax)imum)$/, () => true],
  [/^(port|priority|multipleOf|m(in|ax)(imum|Length|Items|Properties))$/, () => 1],
  [/^(enum|required|shortNames|categories|conversionReviewVersions)$/, (token) => [token]],
  [/^(labels|annotations)$/, () => ({})],
];

/** Reads a masked scalar as a value of the type that its key calls for. Its text is printed as it was. */
export function reviveMasked(key: string, value: Json): Json {
  if (typeof value !== 'string' || !/^tpl[\da-f]{12}x/.test(value)) return value;
  return STAND_INS.find(([keys]) => keys.test(key))?.[1](value) ?? value;
}
