import type { Json } from '../json.js';
import type { SourceDocument } from './documents.js';
import type { Origin } from './origins.js';
import { isCollection, Planner, sourceCollection, type PrintOptions } from './plan.js';
import { printBlock } from './print-block.js';
import { printFlow } from './print-flow.js';

/**
 * Writes `value` into the text of the document that it is an edit of. Whatever the edits left alone, which keeps its
 * identity, is copied from the source; `origin` says which source belongs to a value that moved.
 */
export function printDocument(
  { text, root }: SourceDocument,
  value: Json,
  origin: Origin,
  options: PrintOptions = {},
): string {
  const planner = new Planner(text, root, origin, options);
  const { layout } = planner;
  const [first, last] = [root.entries[0], root.entries.at(-1)];
  const item = { key: '', value, entry: undefined, origin };
  if (!root.isBlock || !first || !last) {
    return (
      text.slice(0, root.start) +
      printFlow(planner, item, root, layout.lineIndent(root.start), true) +
      text.slice(root.end)
    );
  }
  const source = sourceCollection(root, value);
  const comments = source ? [] : layout.commentsWithin(root, planner.relocated);
  const body =
    isCollection(value) && Object.keys(value).length > 0
      ? printBlock(planner, value, source, origin, layout.indentOf(first))
      : printFlow(planner, item, undefined, '', false) + planner.style.eol;
  const heading =
    text.slice(0, layout.lineStart(first.start)) + comments.map((line) => line + planner.style.eol).join('');
  return heading + body + text.slice(layout.end(last));
}
