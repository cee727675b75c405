import { InputError } from '../errors.js';
import type { Path } from '../json.js';
import { checkDocument } from '../limits.js';
import { parseTree } from './parse.js';
import { startsAsJson, type Dialect } from './scalars.js';
import { entriesAlong, type SyntaxNode } from './tree.js';

/** A stretch of a file between document markers. */
export interface Span {
  start: number;
  end: number;
}

export interface SourceDocument extends Span {
  /** The stretch, with a final line end added as kubectl adds it. Offsets in the tree refer to this. */
  text: string;
  root: SyntaxNode;
  dialect: Dialect;
}

const MARKER = /(?:---|\.\.\.)(?<=(?:^\uFEFF?|\n)...)(?:[ \t]*#.*|[ \t]*)\r?(?:\n\uFEFF?|$)/g;
const STRING_OR_END_OF_JSON_VALUE = /"[^"\\]*(?:\\.[^"\\]*)*"|(\}(?:\s*\n)?)(?=\s*\{)/g;
const ONLY_DIRECTIVES = /^(?:[ \t]*(?:#.*)?\r?\n|%.*\r?\n)*$/;

/** Splits at marker lines before anything is parsed, as kubectl does. JSON values may follow each other without one. */
export function splitDocuments(text: string): Span[] {
  const isJson = startsAsJson(text) && !text.includes('\n---');
  const spans: Span[] = [];
  let start = text.startsWith('\uFEFF') ? 1 : 0;
  for (const gap of isJson ? gapsBetweenJsonValues(text) : markerLines(text)) {
    spans.push({ start, end: gap.start });
    start = gap.end;
  }
  return [...spans, { start, end: text.length }].filter((span) => span.end > span.start);
}

function markerLines(text: string): Span[] {
  return Array.from(text.matchAll(MARKER), (line) => ({ start: line.index, end: line.index + line[0].length }));
}

function gapsBetweenJsonValues(text: string): Span[] {
  if (!/\}\s*\{/.test(text)) return [];
  const gaps: Span[] = [];
  for (const { 1: ending, index } of text.matchAll(STRING_OR_END_OF_JSON_VALUE)) {
    if (ending) gaps.push({ start: index + ending.length, end: index + ending.length });
  }
  return gaps;
}

/** The documents that follow `...` with no `---` between. kubectl drops them without a word. */
export function afterEndMarker<T extends Span>(file: string, documents: readonly T[]): T[] {
  if (!/^\.\.\./m.test(file)) return [];
  const endMarkers = markerLines(file).filter(({ start }) => file[start] === '.');
  const starts = new Set(endMarkers.map(({ end }) => end));
  return documents.filter(({ start }) => starts.has(start));
}

export function lineEndOf(text: string): string {
  return text[text.indexOf('\n') - 1] === '\r' ? '\r\n' : '\n';
}

/** Every document that is not empty, or those whose text `isWanted`. Throws an InputError. */
export function readDocuments(
  text: string,
  dialect?: Dialect,
  isWanted?: (written: string) => boolean,
): SourceDocument[] {
  const spans = splitDocuments(text).filter(({ start, end }) => !isWanted || isWanted(text.slice(start, end)));
  return spans.flatMap((span) => readDocument(text, span, dialect) ?? []);
}

/** Undefined for an empty document. The offset of an error refers to the whole file. */
export function readDocument(file: string, span: Span, dialect: Dialect = 'kubectl'): SourceDocument | undefined {
  const stretch = file.slice(span.start, span.end);
  const text = stretch.endsWith('\n') ? stretch : stretch + lineEndOf(file);
  try {
    checkDocument(text, 0);
    const misfit = /\r(?!\n)|\n---[ \t]/.exec(text) ?? /^---[ \t]/.exec(text);
    if (misfit?.[0] === '\r')
      throw new InputError('a line ends in a bare carriage return; save the file with LF or CRLF', misfit.index);
    if (misfit) throw new InputError('only a comment may follow --- on its line', misfit.index + 1);
    const root =
      text.length < 4096 && ONLY_DIRECTIVES.test(text) ? undefined : parseTree(text, dialect, isJsonFile(file));
    return root && root.value !== null ? { ...span, text, root, dialect } : undefined;
  } catch (error) {
    if (!(error instanceof InputError)) throw error;
    const offset = Math.min(error.offset, stretch.trimEnd().length);
    throw new InputError(error.message + pastingHint(stretch, offset), span.start + offset, error.code);
  }
}

function isJsonFile(file: string): boolean {
  return /^\s*(\[\s*)?\{\s*"/.test(file);
}

/** Names what a copy from a web page leaves behind, which the parser's message does not. */
function pastingHint(text: string, offset: number): string {
  const near = text.slice(Math.max(0, offset - 200), offset + 200);
  if (/^```/m.test(near)) return '; there is a Markdown fence (```) here';
  return near.includes('\u00A0') ? '; there is a no-break space (U+00A0) here or just above' : '';
}

/** Puts new texts in the place of documents. A file that ended without a line end still does. */
export function replaceDocuments(file: string, replacements: readonly (readonly [Span, string])[]): string {
  let result = '';
  let done = 0;
  for (const [{ start, end }, text] of replacements) {
    result += file.slice(done, start) + (file[end - 1] === '\n' ? text : text.replace(/\r?\n$/, ''));
    done = end;
  }
  return result + file.slice(done);
}

/** The offset in the file of the key at `path`, or of its nearest ancestor. */
export function offsetOf({ root, start }: SourceDocument, path: Path): number {
  return start + (entriesAlong(root, path).at(-1) ?? root).start;
}
