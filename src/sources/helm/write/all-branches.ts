import type { Path } from '../../../json.js';
import { readDocument, type SourceDocument } from '../../../yaml/documents.js';
import type { Entry, SyntaxNode } from '../../../yaml/tree.js';
import { MappedText, placeholderFor } from '../../template/mapped-text.js';
import { startsBlock } from '../../template/stand-ins.js';
import { contains, type Action, type Branch, type Template } from '../../template/template.js';
import { isInBody, type TemplateDocument } from '../read/crd-documents.js';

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

const GAP = ' #tplgap';
const MASK = /#?tpl[\da-f]{12}x/g;

/** Tells apart equal keys from different branches. It is taken off again after printing. */
export function uniqueKey(key: string | number, index: number): string {
  return `${key}tplkey${index}x`;
}

/**
 * A document of a template as one piece of YAML with all its branches in it, which is what the printer edits. The lines
 * of shaping blocks are taken out, any other line of actions is masked as a comment, and an action in a line as a word.
 */
export class AllBranches {
  readonly parsed: SourceDocument | undefined;
  private yaml = new MappedText('');
  /** Offsets in the template, in order. */
  private readonly repeatedKeyEnds: number[] = [];
  private readonly masked = new Map<string, { text: string; action: Action }>();
  private readonly byOffset = new Map<number, TemplateEntry>();
  private readonly branches: Branch[];

  /** Throws an InputError where the branches together are no YAML. */
  constructor(
    private readonly template: Template,
    document: TemplateDocument,
  ) {
    this.branches = document.shapingBlocks.flatMap(({ branches }) => branches);
    this.parsed = this.parse(document);
    if (this.parsed && this.branches.length > 0) this.findRepeatedKeys(this.parsed.root);
    if (this.repeatedKeyEnds.length > 0) this.parsed = this.parse(document);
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
    return edited
      .replaceAll(GAP, '')
      .replaceAll(/tplkey\d+x/g, '')
      .replaceAll(
        MASK,
        (mask) => this.masked.get(mask)?.text ?? mask.replace(/tpl.*/, (word) => this.masked.get(word)?.text ?? word),
      );
  }

  private parse(document: TemplateDocument): SourceDocument | undefined {
    this.yaml = new MappedText(this.template.text);
    this.mask(document);
    return readDocument(this.yaml.text, { start: 0, end: this.yaml.text.length });
  }

  /** Copies a stretch of the template, and makes each repeated key in it unique. */
  private copy(start: number, end: number): void {
    let done = start;
    for (const keyEnd of this.repeatedKeyEnds.filter((offset) => offset > start && offset <= end)) {
      this.yaml.copy(done, keyEnd);
      this.yaml.standIn(uniqueKey('', keyEnd), keyEnd);
      done = keyEnd;
    }
    this.yaml.copy(done, end);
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
        this.copy(done, hasComment ? action.start : line.start);
        done = hasComment ? line.start + line.skeleton.indexOf('#') : line.end;
        continue;
      }
      const text = this.template.text.slice(start, end);
      const isAfterKey = !isInBody(action, document) && startsBlock(action, this.template.lines);
      const mask = (line.kind === 'actions' || isAfterKey ? '#' : '') + placeholderFor(text);
      this.masked.set(mask, { text, action });
      this.copy(done, start);
      // A comment needs a space before it.
      this.yaml.standIn(isAfterKey ? GAP + mask : mask, action.start);
      done = end;
    }
    this.copy(done, document.end);
  }

  /** A key that is repeated with no branch in between is a plain duplicate, of which the last one wins. */
  private findRepeatedKeys(node: SyntaxNode): void {
    const hasBranches = new Set(node.entries.map((entry) => this.guardOf(entry).at(-1))).size > 1;
    const seen = new Set<string | number>();
    for (const entry of node.entries) {
      const isQuoted = /["']/.test(this.yaml.text.charAt(entry.start));
      const lastCharacter = this.yaml.toOriginal(entry.keyEnd - (isQuoted ? 2 : 1));
      if (hasBranches && seen.has(entry.key)) this.repeatedKeyEnds.push(lastCharacter + 1);
      seen.add(entry.key);
      this.findRepeatedKeys(entry.node);
    }
  }

  private guardOf(entry: Entry): Branch[] {
    const start = this.yaml.toOriginal(entry.start);
    return this.branches.filter((branch) => contains(branch, { start, end: start + 1 }));
  }

  /** Returns whether anything in the node has a guard that the node itself has not. */
  private index(node: SyntaxNode, path: Path, inherited: Branch[]): boolean {
    let hasGuards = false;
    for (const entry of node.entries) {
      const offset = this.yaml.toOriginal(entry.start);
      const guard = this.guardOf(entry);
      const below = [...path, entry.key];
      const hasGuardsBelow = this.index(entry.node, below, guard);
      this.byOffset.set(offset, { entry, path: below, offset, guard, hasGuardsBelow });
      hasGuards ||= hasGuardsBelow || guard.length !== inherited.length;
    }
    return hasGuards;
  }
}
