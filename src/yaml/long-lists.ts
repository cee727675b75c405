import type { Span } from './documents.js';
import { startsAsJson } from './scalars.js';

// An export of a cluster is one document, whose tree would take many times its size in memory.

const LONG = 1_000_000;
const PART_LENGTH = 100_000;
const JSON_TOKEN = /"[^"\\]*(?:\\.[^"\\]*)*"|[{}[\]]/g;

export interface LongList {
  /** The document with no items. */
  rest: string;
  /** Each can be read as a document: some items of a YAML list, or one item of a JSON list. */
  parts: Span[];
}

/** Cuts up the `items` of a long document. Undefined where it is short, or has a form that is not safe to cut. */
export function splitLongList(file: string, { start, end }: Span): LongList | undefined {
  if (end - start < LONG) return undefined;
  const text = file.slice(start, end);
  const list = startsAsJson(text) ? splitJson(text) : splitYaml(text);
  return list && { ...list, parts: list.parts.map((part) => ({ start: start + part.start, end: start + part.end })) };
}

function splitYaml(text: string): LongList | undefined {
  const head = /^items:[ \t]*\r?\n(?=( *)-\s)/m.exec(text);
  // An alias may name an anchor in another item.
  if (!head || /[:-] +&[\w-]+\s/.test(text)) return undefined;
  const first = head.index + head[0].length;
  const indexFrom = (pattern: RegExp, from: number): number => {
    pattern.lastIndex = from;
    return (pattern.exec(text)?.index ?? text.length - 1) + 1;
  };
  const last = indexFrom(/\n(?![\s#]|-\s)/g, first);
  const nextItem = new RegExp(`\\n${head[1]}-\\s`, 'g');
  const parts: Span[] = [];
  for (let start = first; start < last; start = parts.at(-1)?.end ?? last)
    parts.push({ start, end: Math.min(last, indexFrom(nextItem, start + PART_LENGTH)) });
  return { rest: `${text.slice(0, head.index)}items: []\n${text.slice(last)}`, parts };
}

function splitJson(text: string): LongList | undefined {
  const parts: Span[] = [];
  let depth = 0;
  let key = '';
  let first: number | undefined;
  let start = 0;
  for (const { 0: token, index } of text.matchAll(JSON_TOKEN)) {
    if (first !== undefined && depth === 2) {
      const isAfterItem = /^[\s,]*$/.test(text.slice(parts.at(-1)?.end ?? first, index));
      if (isAfterItem && token === ']') return { rest: text.slice(0, first) + text.slice(index), parts };
      if (!isAfterItem || token !== '{') return undefined;
      start = index;
    }
    if (token === '{' || token === '[') depth++;
    else if (token === '}' || token === ']') depth--;
    if (first !== undefined && depth === 2) parts.push({ start, end: index + 1 });
    else if (token === '[' && depth === 2 && key === '"items"') first = index + 1;
    key = token;
  }
  return undefined;
}
