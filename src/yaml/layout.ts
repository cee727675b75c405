import once from 'lodash/once.js';
import { hasUnicodeBreaks, reindentUnicodeBreaks } from './line-breaks.js';
import type { Entry, SyntaxNode } from './tree.js';

const COMMENT_OR_BLANK_LINE = /([ \t]*)(#.*)?\r?\n/y;

/** Which lines and comments of a document belong to which entry. Parsers' ranges cannot say: they swallow comments. */
export class Layout {
  // The last line that was looked up, since all of a JSON document may be one line.
  private line = { start: 0, end: -1 };
  private readonly hasUnicodeBreaks: boolean;

  constructor(readonly text: string) {
    this.hasUnicodeBreaks = hasUnicodeBreaks(text);
  }

  /** Where tabs stand for several spaces, the width of an indent says nothing of its depth. */
  readonly hasMixedIndents = once(
    () => /\n(\t+ | +\t)/.test(this.text) || (this.text.includes('\n\t') && this.text.includes('\n ')),
  );

  /** A stretch of block style at another indentation. Flow style may be JSON, where a space after U+2028 is text. */
  reindented(start: number, end: number, from: string, to: string): string {
    const text = reindent(this.text.slice(start, end), from, to);
    return this.hasUnicodeBreaks ? reindentUnicodeBreaks(text, from, to) : text;
  }

  lineStart(offset: number): number {
    if (offset < this.line.start || offset > this.line.end) {
      const start = offset === 0 ? 0 : this.text.lastIndexOf('\n', offset - 1) + 1;
      this.line = { start, end: this.text.indexOf('\n', offset) };
    }
    return this.line.start;
  }

  /** The start of the next line, unless `offset` is at the start of one. */
  lineEnd(offset: number): number {
    return this.text[offset - 1] === '\n' ? offset : this.text.indexOf('\n', offset) + 1;
  }

  column(offset: number): number {
    return offset - this.lineStart(offset);
  }

  /** The white space that the line at `offset` starts with. */
  lineIndent(offset: number): string {
    return /^[ \t]*/.exec(this.text.slice(this.lineStart(offset), offset))?.[0] ?? '';
  }

  /** The indentation that the lines of an entry are relative to. */
  indentOf(entry: Entry): string {
    return entry.owner.isBlock ? ' '.repeat(this.column(entry.start)) : this.lineIndent(entry.start);
  }

  /** Whether a block collection starts on the line of the dash that holds it. */
  isCompact(node: SyntaxNode): boolean {
    return node.holder !== undefined && this.lineStart(node.start) < node.holder.labelEnd;
  }

  /** Where the lines of a block entry begin, with the comments above it. The document's heading belongs to no entry. */
  leadStart(entry: Entry): number {
    const { owner, index, start } = entry;
    const previous = owner.entries[index - 1];
    if (previous) return this.end(previous);
    let at = this.lineStart(start);
    if (!owner.holder || this.isCompact(owner)) return at;
    if (this.lineEnd(owner.holder.labelEnd) === at) return at;
    while (/^\s*(#|$)/.test(this.text.slice(this.lineStart(at - 1), at))) at = this.lineStart(at - 1);
    return at;
  }

  /** Where the lines of a block entry end, with the comments below it that are indented deeper. */
  end(entry: Entry): number {
    const column = this.column(entry.start);
    let end = this.lineEnd(entry.node.end);
    COMMENT_OR_BLANK_LINE.lastIndex = end;
    for (let line; (line = COMMENT_OR_BLANK_LINE.exec(this.text));) {
      if (line[2] === undefined) continue;
      if ((line[1]?.length ?? 0) <= column) break;
      end = COMMENT_OR_BLANK_LINE.lastIndex;
    }
    return end;
  }

  /** What stands before the flow entry at `index`, or before the closing bracket, without the comma. */
  flowGap(owner: SyntaxNode, index: number): { trailing: string; lead: string; hasComma: boolean } {
    const from = owner.entries[index - 1]?.node.end ?? owner.start + 1;
    const written = this.text.slice(from, owner.entries[index]?.start ?? owner.end - 1);
    const gap = written.replaceAll(/(#.*)|,/g, '$1');
    const trailing = /^[ \t]*#.*/.exec(gap)?.[0] ?? '';
    return { trailing, lead: gap.slice(trailing.length), hasComma: gap.length < written.length };
  }

  /** The comments of an entry that are not within the entries of its value. */
  ownComments(entry: Entry): string[] {
    const { owner, node, index } = entry;
    const [first, last] = [node.entries[0], node.entries.at(-1)];
    const inBlock = node.isBlock && first && last;
    const pieces = [
      owner.isBlock
        ? this.text.slice(this.leadStart(entry), this.lineStart(entry.start))
        : this.flowGap(owner, index).lead,
      this.text.slice(entry.labelEnd, inBlock ? Math.max(entry.labelEnd, this.leadStart(first)) : node.start),
      owner.isBlock
        ? this.text.slice(inBlock ? this.end(last) : node.end, this.end(entry))
        : this.flowGap(owner, index + 1).trailing,
    ];
    return pieces.flatMap(commentsIn);
  }

  /** The comments that belong to a value and to none of its entries: after `|`, or next to a bracket. */
  innerComments(node: SyntaxNode): string[] {
    if (node.kind === 'scalar')
      return node.isBlock ? commentsIn(this.text.slice(node.start, this.text.indexOf('\n', node.start))) : [];
    if (node.isBlock || node.kind === 'alias') return [];
    return [this.flowGap(node, 0).trailing, this.flowGap(node, node.entries.length).lead].flatMap(commentsIn);
  }

  /** All comments within a value, but for those that leave with the `relocated` entries. */
  commentsWithin(node: SyntaxNode, relocated: ReadonlySet<Entry>): string[] {
    return [...this.innerComments(node), ...node.entries.flatMap((entry) => this.allComments(entry, relocated))];
  }

  allComments(entry: Entry, relocated: ReadonlySet<Entry>): string[] {
    return relocated.has(entry) ? [] : [...this.ownComments(entry), ...this.commentsWithin(entry.node, relocated)];
  }
}

function commentsIn(betweenValues: string): string[] {
  return betweenValues.match(/#.*/g) ?? [];
}

const indentPatterns = new Map<number, RegExp>();

/** Re-indents every line but the first. Comments at the left margin stay there. */
export function reindent(text: string, from: string, to: string): string {
  if (from === to) return text;
  const width = from.length;
  const pattern = indentPatterns.get(width) ?? new RegExp(width ? `\\n[ \\t]{1,${width}}` : '\\n(?=[^\\r\\n])', 'g');
  indentPatterns.set(width, pattern);
  return text.replace(pattern, `\n${to}`);
}
