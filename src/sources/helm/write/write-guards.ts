import { lineEndOf } from '../../../yaml/documents.js';
import { Layout } from '../../../yaml/layout.js';
import { parseTree } from '../../../yaml/parse.js';
import type { Entry, SyntaxNode } from '../../../yaml/tree.js';
import { hasContent } from '../../template/lines.js';
import type { Action, Block, Branch, Template } from '../../template/template.js';
import { NoGuard } from './find-guards.js';
import type { GuardedEntry, Merged } from './merge-variants.js';

/** Puts the `if`, `else` and `end` lines around the entries of a printed document that need them. */
export function writeGuards(printed: string, guarded: Merged['guarded'], template: Template): string {
  const writer = new GuardWriter(printed, template);
  const root = parseTree(printed);
  if (root) writer.visit(root, guarded);
  return writer.finish();
}

class GuardWriter {
  private readonly layout: Layout;
  private readonly pieces: string[] = [];
  private done = 0;

  constructor(
    private readonly text: string,
    private readonly template: Template,
  ) {
    this.layout = new Layout(text);
  }

  /** Goes through the text in order, so that an inner block ends before the one around it. */
  visit(node: SyntaxNode, guarded: Merged['guarded']): void {
    let open: Branch[] = [];
    let previous: Entry | undefined;
    for (const entry of node.entries) {
      const wanted = guarded.get(entry.key);
      const guard = wanted?.guard ?? [];
      if (guard.length > 0 && !node.isBlock) throw new NoGuard();
      const { closing, opening } = this.transition(open, guard, this.layout.column(entry.start));
      if (previous) this.insert(this.layout.end(previous), closing);
      if (wanted && opening.length > 0) this.openBefore(entry, wanted, opening);
      if (wanted && wanted.below.size > 0) this.visit(entry.node, wanted.below);
      open = guard;
      previous = entry;
    }
    if (previous && open.length > 0)
      this.insert(this.layout.end(previous), this.transition(open, [], this.layout.column(previous.start)).closing);
  }

  finish(): string {
    return this.pieces.join('') + this.text.slice(this.done);
  }

  /** The lines that lead from inside one guard to inside another. */
  private transition(from: Branch[], to: Branch[], column: number): { closing: string[]; opening: string[] } {
    let shared = 0;
    while (shared < from.length && from[shared] === to[shared]) shared++;
    const [left, entered] = [from[shared], to[shared]];
    const isLaterBranch = left && entered && left.block === entered.block && indexOf(entered) > indexOf(left);

    const closed = from.slice(isLaterBranch ? shared + 1 : shared).toReversed();
    const closing = closed.map(({ block }) => this.lineFor(endOf(block), endOf(block).text, block, column));
    const opening = to.slice(shared).flatMap((branch) => {
      // To get to an else, every condition before it has to be written too.
      const first = branch === entered && isLaterBranch ? indexOf(left) + 1 : 0;
      return branch.block.branches.slice(first, indexOf(branch) + 1).map((each) => this.headLine(each, column));
    });
    return { closing, opening };
  }

  private headLine({ head, block }: Branch, column: number): string {
    const end = endOf(block);
    return head
      ? this.lineFor(head, head.text, block, column)
      : this.lineFor(end, end.text.replace(/end\w*/, 'else'), block, column);
  }

  /** An action keeps its indentation relative to what it guards. One at the left margin stays there. */
  private lineFor(action: Action, text: string, block: Block, column: number): string {
    const guardedLine = this.template.lines.find((line) => line.start >= block.start && hasContent(line));
    const shift = action.line.indent === 0 && !action.trimsRight ? 0 : column - (guardedLine?.indent ?? 0);
    return ' '.repeat(Math.max(0, action.line.indent + shift)) + text + lineEndOf(this.text);
  }

  private openBefore(entry: Entry, wanted: GuardedEntry, lines: string[]): void {
    const { layout } = this;
    if (entry.index === 0 && layout.isCompact(entry.owner) && entry.owner.holder) {
      // The entry shares its line with a dash, which is not conditional.
      this.insert(entry.owner.holder.labelEnd, [lineEndOf(this.text), ...lines, layout.indentOf(entry)]);
      this.done = entry.start;
      return;
    }
    let start = layout.lineStart(entry.start);
    for (let left = this.linesInside(wanted); left > 0 && start > layout.leadStart(entry); left--)
      start = layout.lineStart(start - 1);
    this.insert(start, lines);
  }

  /** How many of the comment lines above an entry were inside its branch. */
  private linesInside({ guard, source }: GuardedEntry): number {
    const branch = guard.at(-1);
    if (!branch || !source?.guard.includes(branch)) return 0;
    return this.template.text.slice(branch.start, source.offset).split('\n').length - 2;
  }

  private insert(offset: number, lines: readonly string[]): void {
    if (lines.length === 0) return;
    const at = Math.max(offset, this.done);
    this.pieces.push(this.text.slice(this.done, at), ...lines);
    this.done = at;
  }
}

function indexOf(branch: Branch): number {
  return branch.block.branches.indexOf(branch);
}

function endOf({ actions }: Block): Action {
  return actions.at(-1) as Action;
}
