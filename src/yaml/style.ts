import { lineEndOf } from './documents.js';
import type { Layout } from './layout.js';
import type { Quote } from './scalars.js';
import type { SyntaxNode } from './tree.js';

/** How a document is written, for new lines to match. */
export interface Style {
  eol: string;
  /** One level of indentation for a map, and for a list under a key. */
  mapIndent: string;
  listIndent: string;
  /** The dash of a list item with the spaces after it. */
  dash: string;
  /** What separates a key from its value in a flow map. */
  colon: string;
  keyQuote: Quote;
  stringQuote: Quote;
  hasSortedKeys: boolean;
}

/** The top of a document shows its style as well as all of it. */
const SAMPLED_COLLECTIONS = 100;

export function detectStyle(root: SyntaxNode, layout: Layout): Style {
  const { text } = layout;
  const collections = [root];
  for (const node of collections) {
    if (collections.length >= SAMPLED_COLLECTIONS) break;
    for (const entry of node.entries) if (entry.node.entries.length > 0) collections.push(entry.node);
  }
  const stepOf = (node: SyntaxNode | undefined): string | undefined => {
    const [first, holder] = [node?.entries[0], node?.holder];
    return first && holder && layout.indentOf(first).slice(layout.indentOf(holder).length);
  };
  const underKeys = collections.filter((node) => node.holder?.owner.kind === 'map' && node.isBlock === root.isBlock);
  const mapIndent =
    [
      ...underKeys.filter((node) => node.kind === 'map').map(stepOf),
      root.isBlock ? '' : layout.lineIndent(root.entries[0]?.start ?? 0),
    ].find(Boolean) ?? '  ';
  const item = collections.find((node) => node.isBlock && node.holder?.owner.kind === 'list' && layout.isCompact(node));
  const maps = collections.filter((node) => node.kind === 'map' && node.entries.length > 1);
  const words = maps[0]?.entries.filter((entry) => typeof entry.node.value === 'string') ?? [];
  const word = words.find((entry) => entry.key === 'kind') ?? words[0];
  return {
    eol: lineEndOf(text),
    mapIndent,
    listIndent: stepOf(underKeys.find((node) => node.kind === 'list')) ?? (mapIndent === '  ' ? '' : mapIndent),
    dash: item?.holder ? text.slice(item.holder.start, item.start) : '- ',
    colon: (!root.isBlock && word && /^ ?: ?$/.exec(text.slice(word.keyEnd, word.node.start))?.[0]) || ': ',
    keyQuote: quoteAt(text, word?.start),
    stringQuote: quoteAt(text, word?.node.start),
    hasSortedKeys: maps.filter(isSorted).length >= 0.9 * maps.length,
  };
}

export function quoteAt(text: string, offset: number | undefined): Quote {
  const character = offset === undefined ? '' : text[offset];
  return character === '"' || character === "'" ? character : '';
}

export function isSorted({ entries }: SyntaxNode): boolean {
  return entries.every((entry, index) => index === 0 || String(entries[index - 1]?.key) <= String(entry.key));
}
