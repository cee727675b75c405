import { readDocument, type SourceDocument } from '../../yaml/documents.js';
import type { Path } from '../../json.js';
import type { Entry, SyntaxNode } from '../../yaml/tree.js';
import { isInBody, type TemplateDocument } from './crd-documents.js';
import { MappedText, placeholderFor } from './mapped-text.js';
import { contains, type Action, type Branch, type Template } from './template.js';

/** A key or list item of the template, whichever branch it is in. */
export interface TemplateEntry {
  entry: Entry;
  path: Path;
  /** In the template. */
  offset: number;
  /** The branches of shaping blocks around it, outermost first. */
  guard: Branch[];
  hasGuardsBelow: boolean;
}

const MASK = /#?tpl[\da-f]{12}x/g;

/** Tells apart equal keys from different branches. It is taken off again after printing. */
export function uniqueKey(key: string | number, index: number): string {
  return `${key}tplkey${index}x`;
}

export function plainKeys(text: string): string {
  return text.replaceAll(/tplkey\d+x/g, '');
}

/**
 * A document of a template as one piece of YAML with all its branches in it, which is what the printer edits. The lines
 * of shaping blocks are taken out, any other line of actions is masked as a comment, and an action in a line as a word.
 */
export class AllBranches {
  readonly parsed: SourceDocument | undefined;
  private readonly yaml: MappedText;
  private readonly masked = new Map<string, { text: string; action: Action }>();
  private readonly byOffset = new Map<number, TemplateEntry>();
  private readonly branches: Branch[];

  /** Throws an InputError where the branches together are no YAML. */
  constructor(
    private readonly template: Template,
    document: TemplateDocument,
  ) {
    this.yaml = new MappedText(template.text);
    this.branches = document.shapingBlocks.flatMap(({ branches }) => branches);
    this.mask(document);
    this.parsed = readDocument(this.yaml.text, { start: 0, end: this.yaml.text.length });
    if (this.parsed) this.index(this.parsed.root, [], []);
  }

  entryAt(offset: number): TemplateEntry | undefined {
    return this.byOffset.get(offset);
  }

  /** An action that an edit of this text has dropped. */
  lostAction(edited: string): Action | undefined {
    const kept = new Set(edited.match(MASK)?.map((mask) => mask.replace('#', '')));
    return [...this.masked].find(([mask]) => !kept.has(mask.replace('#', '')))?.[1].action;
  }

  unmask(edited: string): string {
    // A word that follows a # in a comment is no line of actions.
    return plainKeys(edited).replaceAll(
      MASK,
      (mask) => this.masked.get(mask)?.text ?? mask.replace(/tpl.*/, (word) => this.masked.get(word)?.text ?? word),
    );
  }

  private mask(document: TemplateDocument): void {
    let done = document.start;
    for (const action of document.actions) {
      if (action.start < done) continue;
      const { line } = action;
      let { start, end } = action;
      if (line.kind === 'actions') {
        end = line.start + line.skeleton.replace(/[ \t]*(#.*)?$/, '').length;
        // The line stays where it is, unless its indentation passes to the next line by a trim.
        const movesWithBlock = this.template.text.slice(end - 3, end).startsWith('-') && isInBody(action, document);
        if (!movesWithBlock) start = line.start;
      }
      if (action.block && document.shapingBlocks.includes(action.block)) {
        const hasComment = line.skeleton.includes('#');
        this.yaml.copy(done, hasComment ? action.start : line.start);
        done = hasComment ? line.start + line.skeleton.indexOf('#') : line.end;
        continue;
      }
      const text = this.template.text.slice(start, end);
      const mask = (line.kind === 'actions' ? '#' : '') + placeholderFor(text);
      this.masked.set(mask, { text, action });
      this.yaml.copy(done, start);
      this.yaml.standIn(mask, action.start);
      done = end;
    }
    this.yaml.copy(done, document.end);
  }

  /** Returns whether anything in the node has a guard that the node itself has not. */
  private index(node: SyntaxNode, path: Path, inherited: Branch[]): boolean {
    const offsetOf = (entry: Entry): number => this.yaml.toOriginal(entry.start);
    const guardOf = (entry: Entry): Branch[] =>
      this.branches.filter((branch) => contains(branch, { start: offsetOf(entry), end: offsetOf(entry) + 1 }));
    const hasBranches = node.entries.some((entry) => guardOf(entry).length !== inherited.length);
    const seen = new Set<string | number>();
    let hasGuards = hasBranches;
    for (const entry of node.entries) {
      if (hasBranches && seen.has(entry.key)) entry.key = uniqueKey(entry.key, entry.index);
      seen.add(entry.key);
      const guard = guardOf(entry);
      const below = [...path, entry.key];
      const hasGuardsBelow = this.index(entry.node, below, guard);
      this.byOffset.set(offsetOf(entry), { entry, path: below, offset: offsetOf(entry), guard, hasGuardsBelow });
      hasGuards ||= hasGuardsBelow;
    }
    return hasGuards;
  }
}
