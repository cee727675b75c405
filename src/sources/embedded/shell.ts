import escapeRegExp from 'lodash/escapeRegExp.js';
import type { Span } from '../../yaml/documents.js';
import { endOfBrackets, LITERAL, spanOf, specialsIn, type QuotedText, type Special } from './quoted-text.js';

const IN_COMMANDS =
  /\\[^]|'[^']*'|(?<![^\s;])#.*|<<<|<<(?<dash>-?)[ \t]*(?<word>"[^"\n]+"|'[^'\n]+'|\\?[A-Za-z_!][\w.!-]*)|[()"\n]/g;
const IN_DOUBLE_QUOTES = /\\[^]|\$\(|"/g;
const SPECIAL = /\\[\\$`\n]|\$[({]|\$(?:[A-Za-z_]\w*|[\d@*#?$!-])|`(?:\\[^]|[^`\\])*`/;

interface Opener {
  word: string;
  stripsTabs: boolean;
}

/** One that stands inside quotes is text for another shell, with other rules for what ends it, and is left out. */
export function findShellHeredocs(script: string): QuotedText[] {
  const heredocs: QuotedText[] = [];
  const enclosing: ('quotes' | 'parentheses')[] = [];
  const openers: Opener[] = [];
  let offset = 0;
  for (;;) {
    const isInQuotes = enclosing.at(-1) === 'quotes';
    const pattern = isInQuotes ? IN_DOUBLE_QUOTES : IN_COMMANDS;
    pattern.lastIndex = offset;
    const match = pattern.exec(script);
    if (!match) return heredocs;
    offset = pattern.lastIndex;

    const [token] = match;
    const { word, dash } = match.groups ?? {};
    if (word) openers.push({ word, stripsTabs: dash === '-' });
    else if (token === ')' || (token === '"' && isInQuotes)) enclosing.pop();
    else if (token === '"') enclosing.push('quotes');
    else if (token === '(' || token === '$(') enclosing.push('parentheses');
    if (token !== '\n') continue;

    // The bodies follow the line that opens them, one after another.
    for (const opener of openers.splice(0)) {
      const closer = findCloser(script, offset, opener);
      // It was a shift, as in $((1 << n)).
      if (!closer) continue;
      heredocs.push(toHeredoc(script, { start: offset, end: closer.start }, opener));
      offset = closer.end;
    }
  }
}

function findCloser(script: string, start: number, { word, stripsTabs }: Opener): Span | undefined {
  const delimiter = escapeRegExp(word.replaceAll(/["'\\]/g, ''));
  const closer = new RegExp(`(?<=\\n)${stripsTabs ? '\\t*' : ''}${delimiter}\\r?(\\n|$)`, 'g');
  closer.lastIndex = start;
  const match = closer.exec(script);
  return match ? spanOf(match) : undefined;
}

function toHeredoc(script: string, body: Span, { word }: Opener): QuotedText {
  const isQuoted = /["'\\]/.test(word);
  if (isQuoted) return { ...body, ...LITERAL };
  return {
    ...body,
    findSpecials: () => specialsIn(script, body, SPECIAL, (match) => readSpecial(script, match)),
    escape: (plain) => plain.replaceAll(/[\\$`]/g, '\\$&'),
  };
}

function readSpecial(script: string, match: RegExpExecArray): Special {
  const [written] = match;
  const span = spanOf(match);
  if (written === '\\\n') return { ...span, means: '' };
  if (written.startsWith('\\')) return { ...span, means: written.slice(1) };
  const opensBrackets = written === '$(' || written === '${';
  return { ...span, end: opensBrackets ? endOfBrackets(script, span.start + 1) : span.end, inserts: 'by-name' };
}
