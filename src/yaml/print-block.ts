import type { Json, JsonObject } from '../json.js';
import type { Origin } from './origins.js';
import { isCollection, sourceCollection, type Item, type Planner } from './plan.js';
import { printFlow } from './print-flow.js';
import { resolved, type Entry, type SyntaxNode } from './tree.js';

/** The whole lines of a block collection's entries. */
export function printBlock(
  planner: Planner,
  value: Json[] | JsonObject,
  node: SyntaxNode | undefined,
  origin: Origin | undefined,
  indent: string,
): string {
  const isList = Array.isArray(value);
  let text = node && !node.isBlock ? commentLines(planner, planner.layout.innerComments(node), indent) : '';
  for (const slot of planner.slots(value, node, origin)) {
    if (!('key' in slot)) {
      text += commentLines(planner, slot.comments, indent);
      continue;
    }
    const lines =
      printInOldLines(planner, slot, isList, indent, text === '') ?? printInNewLines(planner, slot, isList, indent);
    const comment = isList || slot.entry ? undefined : planner.options.comments?.after(String(slot.key), value);
    text += comment ? `${lines.trimEnd()} ${comment}${planner.style.eol}` : lines;
  }
  return text;
}

/** Reuses the lines of the entry around whatever changed in it. Undefined where the value no longer fits them. */
function printInOldLines(
  planner: Planner,
  item: Item,
  isList: boolean,
  indent: string,
  isFirst: boolean,
): string | undefined {
  const { layout } = planner;
  const { entry, value } = item;
  if (!entry?.owner.isBlock || (entry.owner.kind === 'list') !== isList) return undefined;
  const { node } = entry;
  const oldIndent = layout.indentOf(entry);
  const reuse = (from: number, to: number): string => layout.reindented(from, to, oldIndent, indent);
  const reuseLines = (from: number, to: number): string => (from < to ? reuse(from - 1, to).slice(1) : '');
  const above = reuseLines(layout.leadStart(entry), layout.lineStart(entry.start));
  // After a new neighbour that ends in a block scalar, a comment that is indented deeper would become its text.
  const hasNewNeighbour = !isFirst && (entry.index === 0 || planner.relocated.has(entry));
  const lead = hasNewNeighbour ? above.replaceAll(/^ +(?=#)/gm, (spaces) => spaces.slice(0, indent.length)) : above;
  const key = isList || entry.key === item.key ? reuse(entry.start, entry.keyEnd) : planner.keyText(item, false);
  const start = lead + indent + key;
  const end = layout.end(entry);

  if (planner.isUntouched(item, node) || planner.keepsAlias(node, value)) return start + reuse(entry.keyEnd, end);
  if (isRewrittenBlockText(node, value))
    return (
      start +
      reuse(entry.keyEnd, node.start) +
      blockText(planner, node, value, oldIndent, indent) +
      reuseLines(node.end, end)
    );
  if (!fitsOldLines(planner, item, node)) return undefined;
  if (node.anchor !== undefined && !planner.claimAnchor(node, value)) return undefined;
  if (node.kind === 'scalar' && node.value === value) return start + reuse(entry.keyEnd, end);

  const [first, last] = [node.entries[0], node.entries.at(-1)];
  if (!node.isBlock || !first || !last || !isCollection(value)) {
    const inline = isCollection(value)
      ? printFlow(planner, item, node, indent, false)
      : planner.scalarText(value, node, false);
    return (
      start + reuse(entry.keyEnd, node.start) + (node.start === node.end ? ' ' : '') + inline + reuse(node.end, end)
    );
  }
  const innerIndent = indent + layout.indentOf(first).slice(oldIndent.length);
  const inner = printBlock(planner, value, node, item.origin, innerIndent);
  const tail = reuseLines(layout.end(last), end);
  if (!layout.isCompact(node)) return start + reuse(entry.keyEnd, layout.leadStart(first)) + inner + tail;
  return lead + afterDash(indent + key + reuse(entry.keyEnd, node.start), inner, innerIndent) + tail;
}

function fitsOldLines(planner: Planner, item: Item, node: SyntaxNode): boolean {
  const { value } = item;
  if (node.kind === 'scalar') return node.value === value || (!isCollection(value) && !node.isBlock && !node.tag);
  if (node !== sourceCollection(node, value)) return false;
  return node.isBlock === needsBlock(planner, item, node);
}

/** New text for a block scalar, such as an inline patch, stays a block where no indicator or escape is needed. */
function isRewrittenBlockText(node: SyntaxNode, value: Json): value is string {
  const isPlainText = typeof value === 'string' && /^\S/.test(value) && !/[^\P{Cc}\n\t]|\n\n$/u.test(value);
  return node.kind === 'scalar' && node.isBlock && !node.isEntangled && node.value !== value && isPlainText;
}

function blockText(
  { layout, style }: Planner,
  node: SyntaxNode,
  value: string,
  oldIndent: string,
  indent: string,
): string {
  const written = layout.text.slice(node.start, node.end);
  const afterIndicator = /^[|>][-+\d]*(.*)/.exec(written)?.[1] ?? '';
  const inner = indent + (/\n( +)\S/.exec(written)?.[1]?.slice(oldIndent.length) || style.mapIndent);
  const lines = value
    .replace(/\n$/, '')
    .split('\n')
    .map((line) => (line && inner + line) + style.eol);
  const blankLines = /\n((?:\r?\n)+)$/.exec(written)?.[1] ?? '';
  return `|${value.endsWith('\n') ? '' : '-'}${afterIndicator}${style.eol}${lines.join('')}${blankLines}`;
}

/** Flow style stays, unless it was only `{}`, or has to take in something that was written as a block. */
function needsBlock(planner: Planner, { value, origin }: Item, source: SyntaxNode | undefined): boolean {
  if (!isCollection(value) || Object.keys(value).length === 0) return false;
  if (!source || source.isBlock || source.entries.length === 0) return true;
  const arrivals = [...(origin?.children.values() ?? [])].flatMap((inner) => planner.sources(inner));
  return arrivals.some((entry) => resolved(entry.node).isBlock);
}

function printInNewLines(planner: Planner, item: Item, isList: boolean, indent: string): string {
  const { layout, style } = planner;
  const { entry, value } = item;
  const source = entry && resolved(entry.node);
  const collection = sourceCollection(source, value);
  const isBlock = needsBlock(planner, item, collection);
  const keepsText = source?.kind === 'scalar' && source.value === value;
  const isReplaced = entry && !keepsText && (!collection || (collection.isBlock && !isBlock));
  const comments = [
    ...(entry ? layout.ownComments(entry) : []),
    ...(isReplaced ? layout.commentsWithin(entry.node, planner.relocated) : []),
  ];
  const lead = commentLines(planner, comments, indent);
  const label = indent + (isList ? style.dash : `${planner.keyText(item, false)}: `);
  if (entry && planner.keepsAlias(entry.node, value)) return `${lead}${label}*${entry.node.anchor}${style.eol}`;

  const properties = planner.properties(source, value);
  const head = label + properties;
  if (isBlock && isCollection(value)) {
    const step = isList ? ' '.repeat(style.dash.length) : Array.isArray(value) ? style.listIndent : style.mapIndent;
    const inner = printBlock(planner, value, collection, item.origin, indent + step);
    return lead + (isList && !properties ? afterDash(label, inner, indent + step) : head.trimEnd() + style.eol + inner);
  }
  if (keepsText) return lead + writtenScalar(planner, head, source, source.holder, indent);
  const inline = isCollection(value)
    ? printFlow(planner, item, isReplaced ? undefined : source, indent, false)
    : planner.scalarText(value, source, false);
  return lead + head + inline + style.eol;
}

function writtenScalar(
  { layout, style }: Planner,
  head: string,
  node: SyntaxNode,
  holder: Entry | undefined,
  indent: string,
): string {
  const text = layout.reindented(node.start, node.end, holder ? layout.indentOf(holder) : indent, indent);
  return node.isBlock ? head + text : (head + text).trimEnd() + style.eol;
}

/** Puts the first entry of a collection on the line of the dash, and the comments above that entry above the dash. */
function afterDash(dash: string, inner: string, innerIndent: string): string {
  const comments = /^(?:[ \t]*(?:#.*)?\r?\n)*/.exec(inner)?.[0] ?? '';
  const dashIndent = /^ */.exec(dash)?.[0] ?? '';
  return comments.replaceAll(/^ +(?=#)/gm, dashIndent) + dash + inner.slice(comments.length + innerIndent.length);
}

function commentLines({ style }: Planner, comments: readonly string[], indent: string): string {
  return comments.map((comment) => indent + comment + style.eol).join('');
}
