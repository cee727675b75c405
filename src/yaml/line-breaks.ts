// Mirrors go-yaml: scannerc.go.
import { SCALAR_STYLE, type ScalarEvent } from 'js-yaml';
import { InputError } from '../errors.js';
import { decodeScalar, replaceEscapedApostrophes } from './mask.js';
import { startsAsJson } from './scalars.js';

// For kubectl, as in YAML 1.1, U+0085, U+2028 and U+2029 end a line. The last two stay in the value, and kubectl itself
// writes them raw, with the next line's indentation after them.
const UNICODE_BREAKS = /[\u0085\u2028\u2029]/g;
const INDENT_AFTER_UNICODE_BREAK = /([\u0085\u2028\u2029])( *)/g;
const LINE_BREAKS = /[\n\u0085\u2028\u2029]/g;
const WHITE_SPACE = /[ \t\r\n\u0085\u2028\u2029]+/g;
const ESCAPE_OR_WHITE_SPACE = /\\[^\r\n\u0085\u2028\u2029]|\\?[ \t\r\n\u0085\u2028\u2029]+/g;
/** js-yaml drops the empty lines that follow a backslash. */
const ESCAPED_BREAK_AND_EMPTY_LINE = /\\\r?\n[ \t]*\r?\n/;

/** Whether js-yaml would read a line break of this document otherwise than kubectl. JSON has none in its strings. */
export function hasUnusualBreaks(text: string): boolean {
  return (hasUnicodeBreaks(text) || ESCAPED_BREAK_AND_EMPTY_LINE.test(text)) && !startsAsJson(text);
}

export function hasUnicodeBreaks(text: string): boolean {
  return text.search(UNICODE_BREAKS) >= 0;
}

/** Every offset stays as it is. */
export function withLineFeeds(text: string): string {
  return text.replaceAll(UNICODE_BREAKS, '\n');
}

/** The value of a scalar that was found in `withLineFeeds(text)`. */
export function valueWithBreaks(text: string, event: ScalarEvent): string {
  const inside = text.slice(event.valueStart, event.valueEnd);
  if (event.style === SCALAR_STYLE.PLAIN) return inside.replaceAll(WHITE_SPACE, fold);
  if (event.style === SCALAR_STYLE.SINGLE_QUOTED) return inside.replaceAll(WHITE_SPACE, fold).replaceAll("''", "'");
  if (event.style === SCALAR_STYLE.DOUBLE_QUOTED) {
    const oneLine = inside.replaceAll(ESCAPE_OR_WHITE_SPACE, (token) => fold(token).replaceAll('\n', '\\n'));
    return decodeScalar(replaceEscapedApostrophes(oneLine, "'"), event);
  }

  const breaks = breaksIn(inside).values();
  const value = decodeScalar(withLineFeeds(inside), event);
  if (event.style === SCALAR_STYLE.LITERAL_BLOCK) return value.replaceAll('\n', () => breaks.next().value ?? '\n');
  const separator = inside.search(/[\u2028\u2029]/);
  if (separator < 0) return value;
  const message = 'this > block has an invisible line separator (U+2028 or U+2029); remove it, or use a | block';
  throw new InputError(message, event.valueStart + separator);
}

/** What a stretch of white space stands for, outside a block scalar. */
function fold(space: string): string {
  const [first, ...others] = breaksIn(space);
  const emptyLines = others.join('');
  if (first === undefined) return space;
  if (space.startsWith('\\')) return emptyLines;
  if (first !== '\n') return first + emptyLines;
  return emptyLines || ' ';
}

function breaksIn(text: string): string[] {
  return (text.match(LINE_BREAKS) ?? []).map((lineBreak) => (lineBreak === '\u0085' ? '\n' : lineBreak));
}

export function reindentUnicodeBreaks(text: string, from: string, to: string): string {
  return text.replaceAll(INDENT_AFTER_UNICODE_BREAK, (whole, lineBreak: string, indent: string) =>
    indent.length < from.length ? whole : lineBreak + to + indent.slice(from.length),
  );
}
