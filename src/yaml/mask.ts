import { getScalarValue, type ScalarEvent } from 'js-yaml';
import { CST, Lexer } from 'yaml';

/**
 * kubectl takes some things that the YAML specification forbids. Masking replaces each of them with as many harmless
 * characters, so that a strict parser finds the structure and every offset still fits the original text:
 *
 * - quoted text and brackets may continue at any indentation: their line ends become spaces;
 * - a tab may stand before and inside brackets: it becomes a space;
 * - a comment needs no space before it: such a comment becomes spaces;
 * - `\'` is an escape in double quotes: it becomes `\"`;
 * - in brackets, `-` or `:` right before a comma or a closing bracket is text: it becomes a letter.
 */
export interface Masked {
  text: string;
  /** The quoted texts and brackets that were joined into one line. */
  joined: { start: number; end: number }[];
}

interface Token {
  type: CST.TokenType | 'plain' | null;
  start: number;
  text: string;
}

const QUOTED = new Set<Token['type']>(['single-quoted-scalar', 'double-quoted-scalar']);
const OPENING = new Set<Token['type']>(['flow-map-start', 'flow-seq-start']);
const CLOSING = new Set<Token['type']>(['flow-map-end', 'flow-seq-end']);
const LINE_ENDS = /[\r\n]/g;

export function maskForStrictParser(text: string): Masked {
  const masked: Masked = { text: '', joined: [] };
  while (masked.text.length < text.length) {
    const done = masked.text.length;
    maskUpToJoinedValue(text, masked);
    if (masked.text.length === done) return { ...masked, text: masked.text + text.slice(done) };
  }
  return masked;
}

/** The lexer ends a value where its indentation does, so it has to start afresh after each one that goes on. */
function maskUpToJoinedValue(text: string, masked: Masked): void {
  let lexedValueEnd = 0;
  for (const token of tokensFrom(text, masked.text.length)) {
    if (token.start < lexedValueEnd) continue;
    if (!QUOTED.has(token.type) && !OPENING.has(token.type)) {
      const before = text.charAt(token.start - 1);
      const isTightComment = token.type === 'comment' && /\S/.test(before);
      const isSpaceAfterKey = token.type === 'space' && before === ':';
      masked.text += isTightComment || isSpaceAfterKey ? blank(token.text) : token.text;
      continue;
    }
    const { start } = token;
    const value = maskValue(text, start);
    lexedValueEnd = start + value.length;
    masked.text += value;
    if (text.slice(start, lexedValueEnd).includes('\n')) {
      masked.joined.push({ start, end: lexedValueEnd });
      return;
    }
  }
}

/** The quoted text, or the brackets with all that is in them. By itself at the margin, it may have any indentation. */
function maskValue(text: string, start: number): string {
  let value = '';
  let depth = 0;
  let previous: Token | undefined;
  for (const token of tokensFrom(text, start)) {
    // A key must fit on one line, so one that does not is left for the parser to reject.
    if (token.type === 'map-value-ind' && previous?.text.includes('\n')) return text.slice(start, token.start);
    value += maskToken(token, previous, text.charAt(token.start + 1));
    if (OPENING.has(token.type)) depth++;
    if (CLOSING.has(token.type)) depth--;
    if (depth === 0) break;
    previous = token;
  }
  const original = text.slice(start, start + value.length);
  const isKey = /^[ \t]*:/.test(text.slice(start + value.length, start + value.length + 80));
  return isKey && original.includes('\n') ? original : value;
}

function maskToken({ type, text }: Token, previous: Token | undefined, next: string): string {
  const endsItem = next === ',' || next === ']' || next === '}';
  if (type === 'comment' || type === 'space') return blank(text);
  if (type === 'seq-item-ind' && endsItem) return 'x';
  if (type === 'map-value-ind' && endsItem && previous?.type === 'plain') return 'x';
  if (type === 'double-quoted-scalar') return replaceEscapedApostrophes(text, '\\"').replaceAll(LINE_ENDS, ' ');
  return text.replaceAll(LINE_ENDS, ' ');
}

export function replaceEscapedApostrophes(doubleQuoted: string, replacement: string): string {
  return doubleQuoted.replaceAll(/\\./gs, (escape) => (escape === "\\'" ? replacement : escape));
}

/** The value that a scalar has with other text inside it than the parser saw. */
export function decodeScalar(inside: string, event: ScalarEvent): string {
  return getScalarValue(inside, { ...event, valueStart: 0, valueEnd: inside.length, fast: false });
}

function blank(text: string): string {
  return ' '.repeat(text.length);
}

function* tokensFrom(text: string, offset: number): Iterable<Token> {
  let start = offset;
  let isScalar = false;
  for (const piece of new Lexer().lex(text.slice(offset))) {
    // These are the lexer's own signals, and stand for no text.
    const isSignal: boolean = !isScalar && (piece === CST.SCALAR || piece === CST.DOCUMENT || piece === CST.FLOW_END);
    if (!isSignal) {
      yield { type: isScalar ? 'plain' : CST.tokenType(piece), start, text: piece };
      start += piece.length;
    }
    isScalar = isSignal && piece === CST.SCALAR;
  }
}
