import type { Span } from '../../yaml/documents.js';
import type { QuotedText, Special } from './quoted-text.js';

// What Go, Python and JavaScript share: strings of several lines, which + may join with values and with each other.

export interface Literal extends Span {
  /** Its quote, with any prefix. The span is what stands between this and the closing quote. */
  opener: string;
  afterQuote: number;
}

export interface StringSyntax {
  /** Matches comments and one-line strings, to pass over them, and as the group `opener` the start of a literal. */
  tokens: RegExp;
  /** Where the closing quote stands. */
  findCloser(host: string, start: number, opener: string): Span | undefined;
  read(host: string, literal: Literal): Omit<QuotedText, keyof Span>;
}

const SHORT_STRING = String.raw`"(?!"")(?:\\.|[^"\\\n])*"|'(?!'')(?:\\.|[^'\\\n])*'`;
const OPERAND = String.raw`(?:[\w.$]|${SHORT_STRING}|\((?:[^()]|\([^()]*\))*\)|\[[^\]]*\])+`;
const JOINT = new RegExp(String.raw`^\s*\+\s*(?:${OPERAND}\s*\+\s*)*$`);
const JOINS_PLAIN_TEXT = /^\s*\+\s*(?:"([^"\\\n]*)"\s*\+\s*)?$/;
const LONGEST_JOINT = 400;

export function findStrings(host: string, syntax: StringSyntax): QuotedText[] {
  const chains: Literal[][] = [];
  for (const literal of findLiterals(host, syntax)) {
    const chain = chains.at(-1);
    const previous = chain?.at(-1);
    if (chain && previous && areJoined(host, previous, literal)) chain.push(literal);
    else chains.push([literal]);
  }
  return chains.flatMap((chain) => toQuotedText(host, chain, syntax) ?? []);
}

function findLiterals(host: string, syntax: StringSyntax): Literal[] {
  const literals: Literal[] = [];
  const token = new RegExp(syntax.tokens.source, 'g');
  for (let match = token.exec(host); match; match = token.exec(host)) {
    const opener = match.groups?.opener;
    if (opener === undefined) continue;
    const closer = syntax.findCloser(host, token.lastIndex, opener);
    if (!closer) break;
    literals.push({ opener, start: token.lastIndex, end: closer.start, afterQuote: closer.end });
    token.lastIndex = closer.end;
  }
  return literals;
}

function areJoined(host: string, first: Literal, second: Literal): boolean {
  const joint = textBetween(host, first, second);
  return first.opener === second.opener && joint.length <= LONGEST_JOINT && JOINT.test(joint);
}

function textBetween(host: string, first: Literal, second: Literal): string {
  return host.slice(first.afterQuote, second.start - second.opener.length);
}

function toQuotedText(host: string, chain: readonly Literal[], syntax: StringSyntax): QuotedText | undefined {
  const [first] = chain;
  const last = chain.at(-1);
  if (!first || !last) return undefined;

  const findSpecials = (): Special[] =>
    chain.flatMap((literal, index) => {
      const own = syntax.read(host, literal).findSpecials();
      const next = chain[index + 1];
      return next ? [...own, readJoint(host, literal, next)] : own;
    });
  return {
    start: first.start,
    end: last.end,
    findSpecials,
    escape: (plain) => syntax.read(host, last).escape(plain),
    isContinued: /^\s*\+/.test(host.slice(last.afterQuote, last.afterQuote + 100)),
  };
}

/** A joint with nothing but a constant in it is how Go writes a backtick. */
function readJoint(host: string, first: Literal, second: Literal): Special {
  const span = { start: first.end, end: second.start };
  const plain = JOINS_PLAIN_TEXT.exec(textBetween(host, first, second));
  return plain ? { ...span, means: plain[1] ?? '' } : { ...span, inserts: 'by-name' };
}

/** The verbs of Go's fmt and of Python's %. Whether a string is used as a format may be decided far away. */
export const FORMAT_VERB = /%%|%(?:\[\d+\]|\(\w+\))?[sdvqtr]/;

export function readFormatVerb(written: string, span: Span): Special {
  if (written === '%%') return { ...span, means: written };
  return { ...span, inserts: written.length > 2 ? 'by-name' : 'by-position' };
}

export const BACKSLASH_ESCAPE = /\\(?:x[\da-fA-F]{2}|u[\da-fA-F]{4}|U[\da-fA-F]{8}|u\{[\da-fA-F]{1,6}\}|\r?\n|.)/;
const CONTROL_CHARACTERS = new Map(Object.entries({ n: '\n', t: '\t', r: '\r', b: '\b', f: '\f', v: '\v' }));

/** What an escape means in both Python and JavaScript. Undefined where they differ. */
export function commonEscape(written: string): string | undefined {
  const escaped = written.slice(1);
  if (escaped.endsWith('\n')) return '';
  if (escaped.length === 1) return /["'\\]/.test(escaped) ? escaped : CONTROL_CHARACTERS.get(escaped);
  const codePoint = Number.parseInt(escaped.replaceAll(/^.|[{}]/g, ''), 16);
  return codePoint <= 0x10ffff ? String.fromCodePoint(codePoint) : undefined;
}
