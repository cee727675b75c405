import { InputError } from '../../errors.js';
import type { Span } from '../../yaml/documents.js';
import { MappedText } from '../template/mapped-text.js';
import { CRD_API, type EmbeddedText } from './embedded-text.js';
import { fromActions, toAction } from './insertions.js';
import { hasPieceOfCrd } from './pieces.js';

/** An escape, which `means` other text, or the place of a value that is inserted at run time. */
export type Special = Span & ({ means: string } | { inserts: 'by-name' | 'by-position' });

/** The inside of a heredoc or of a string of several lines. */
export interface QuotedText extends Span {
  /** In order. Throws an InputError where one of them has no end. */
  findSpecials(): Special[];
  /** Writes text so that it neither ends the string nor starts an expansion. */
  escape(plain: string): string;
  obstacle?: string;
  /** Whether the host adds more text after it. */
  isContinued?: boolean;
}

export const LITERAL = { findSpecials: (): Special[] => [], escape: (plain: string): string => plain };

const CONTINUED = 'more text is added after it, which may be part of the CRD';

/** The specials in a stretch of the host. `read` is asked at each match of `starts` that is not inside the last one. */
export function specialsIn(
  host: string,
  { start, end }: Span,
  starts: RegExp,
  read: (match: RegExpExecArray) => Special,
): Special[] {
  const specials: Special[] = [];
  const pattern = new RegExp(starts.source, 'g');
  const upToEnd = host.slice(0, end);
  pattern.lastIndex = start;
  for (let match = pattern.exec(upToEnd); match; match = pattern.exec(upToEnd)) {
    const special = read(match);
    if (special.end > end) throw new InputError('this is never closed', match.index);
    specials.push(special);
    pattern.lastIndex = special.end;
  }
  return specials;
}

export function spanOf({ index, 0: written }: RegExpExecArray): Span {
  return { start: index, end: index + written.length };
}

/** Just past the bracket that closes the one at `start`, or Infinity. Brackets in quotes do not count. */
export function endOfBrackets(host: string, start: number): number {
  const token = /\\[^]|"(?:\\[^]|[^"\\])*"|'[^'\n]*'|([([{])|([)\]}])/g;
  let depth = 0;
  token.lastIndex = start;
  for (let match = token.exec(host); match; match = token.exec(host)) {
    if (match[1]) depth++;
    if (match[2]) depth--;
    if (depth === 0) return token.lastIndex;
  }
  return Infinity;
}

/** Decodes those of a host's quoted texts that mention CRDs. */
export function decodeAll(host: string, quotedTexts: readonly QuotedText[]): EmbeddedText[] {
  const withCrds = new Set(quotedTexts.filter(({ start, end }) => CRD_API.test(host.slice(start, end))));
  const hasPiece = withCrds.size > 0 && hasPieceOfCrd(host, [...withCrds]);
  return quotedTexts.flatMap((quoted, index) => {
    if (!withCrds.has(quoted)) return [];
    const next = quotedTexts[index + 1];
    const isContinued =
      hasPiece || quoted.isContinued === true || (next !== undefined && continues(host, next, quoted));
    try {
      return [decode(host, { ...quoted, isContinued })];
    } catch (error) {
      // The search of the host's text then reports the CRD.
      if (error instanceof InputError) return [];
      throw error;
    }
  });
}

/** A script may write one CRD in pieces. A further piece starts with a key or an item that cannot start an object. */
function continues(host: string, next: Span, previous: Span): boolean {
  const text = host.slice(next.start, next.end);
  const [, indent, key] = /^(?:[ \t]*\r?\n)*([ \t]*)(- |[\w-]+:)/.exec(text) ?? [];
  if (indent === undefined || /^\W*apiVersion\W*:/m.test(text)) return false;
  return key === 'spec:' || indent.length > marginOf(host.slice(previous.start, previous.end)).length;
}

function decode(host: string, quoted: QuotedText): EmbeddedText {
  const specials = quoted.findSpecials();
  const unescaped = unescape(host, quoted, specials);
  const margin = marginOf(unescaped.text);

  // The lines that stay are written as they were, whichever way their author chose to escape them.
  const writtenAs = new Map<string, string[]>();
  const dedented = new MappedText(unescaped.text);
  const offsetInHost = (offset: number): number =>
    offset < unescaped.text.length ? unescaped.toOriginal(offset) : quoted.end;
  let start = 0;
  for (const line of unescaped.text.split('\n')) {
    const end = start + line.length;
    const text = line.slice(Math.min(margin.length, indentOf(line).length));
    dedented.copy(end - text.length, end + 1);
    const key = keyOf(text);
    const written = host.slice(offsetInHost(isBlank(text) ? start : end - key.length), offsetInHost(end));
    if (!writtenAs.has(key)) writtenAs.set(key, []);
    writtenAs.get(key)?.push(written);
    start = end + 1;
  }

  const encode = (content: string): string => {
    const uses = new Map<string, number>();
    const lines = content.split('\n').map((line) => {
      const key = keyOf(line);
      const used = uses.get(key) ?? 0;
      uses.set(key, used + 1);
      const forms = writtenAs.get(key) ?? [];
      const written = forms[used] ?? forms[0] ?? fromActions(key, (plain) => quoted.escape(plain));
      return isBlank(line) ? written : margin + indentOf(line) + written;
    });
    return lines.join('\n');
  };
  return {
    start: quoted.start,
    end: quoted.end,
    content: dedented.text,
    hasInsertions: specials.some((special) => 'inserts' in special),
    obstacle: quoted.obstacle ?? (quoted.isContinued && endsInCrd(dedented.text) ? CONTINUED : undefined),
    toHost: (offset) => offsetInHost(dedented.toOriginal(offset)),
    encode,
  };
}

function endsInCrd(content: string): boolean {
  return CRD_API.test(content.split(/^---/m).at(-1) ?? '');
}

function unescape(host: string, { start, end }: Span, specials: readonly Special[]): MappedText {
  const unescaped = new MappedText(host);
  let done = start;
  let position = 0;
  for (const special of specials) {
    unescaped.copy(done, special.start);
    const written = host.slice(special.start, special.end);
    if ('means' in special) unescaped.standIn(special.means, special.start);
    else if (special.inserts === 'by-name') unescaped.standIn(toAction(written), special.start);
    else unescaped.standIn(toAction(written, position++), special.start);
    done = special.end;
  }
  unescaped.copy(done, end);
  return unescaped;
}

/** The indentation that all lines share. It belongs to the host, which removes it, or to no one. */
function marginOf(text: string): string {
  const indents = text.split('\n').flatMap((line) => (isBlank(line) ? [] : [indentOf(line)]));
  let margin = indents[0] ?? '';
  for (const indent of indents) while (!indent.startsWith(margin)) margin = margin.slice(0, -1);
  return margin;
}

/** What a line still is after its block has moved. */
function keyOf(line: string): string {
  return isBlank(line) ? line : line.slice(indentOf(line).length);
}

function indentOf(line: string): string {
  return /^[ \t]*/.exec(line)?.[0] ?? '';
}

function isBlank(line: string): boolean {
  return /^[ \t]*\r?$/.test(line);
}
