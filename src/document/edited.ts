import { Draft } from '../../transforms/core/apply.js';
import type { Edit } from '../../transforms/core/contract.js';
import { isSameJson, listAt, valueAt, type Json, type Path } from '../json.js';
import { InputError } from '../limits.js';
import type { Reviver } from '../yaml/builder.js';
import type { SourceDocument } from '../yaml/documents.js';
import { createOrigin, originalPath, recordCopy, recordMove, recordRemoval } from '../yaml/origins.js';
import { parseTree } from '../yaml/parse.js';
import { printDocument } from '../yaml/print.js';
import { entriesAlong } from '../yaml/tree.js';

export class PrintError extends Error {}

/** A document's value with edits applied, which remembers where each part came from. */
export class Edited {
  private readonly draft: Draft;
  private readonly origin = createOrigin();

  constructor(private readonly original: Json) {
    this.draft = new Draft(original);
  }

  get value(): Json {
    return this.draft.value;
  }

  get isChanged(): boolean {
    return this.value !== this.original;
  }

  apply(edit: Edit): void {
    if (edit.op === 'set') return this.draft.apply(edit);
    const gone = edit.op === 'remove' ? edit.path : edit.from;
    const siblings = listAt(this.value, ...gone.slice(0, -1)).length;
    if (edit.op === 'remove' && valueAt(this.value, gone) !== undefined) recordRemoval(this.origin, gone, siblings);
    if (edit.op === 'move') recordMove(this.origin, edit.from, edit.path, siblings);
    if (edit.op === 'copy') recordCopy(this.origin, edit.from, edit.path);
    this.draft.apply(edit);
  }

  /** Where the value that is now at `path` stood before the edits. */
  trace(path: Path): Path {
    return originalPath(this.origin, path);
  }

  /** The edited text, and the value read back from it, which is checked to be the intended one. */
  print(document: SourceDocument, revive?: Reviver): { text: string; value: Json } {
    const text = printDocument(document, this.value, this.origin, { isTemplate: revive !== undefined });
    try {
      const value = parseTree(text, revive)?.value ?? null;
      if (isSameJson(value, this.value)) return { text, value };
    } catch (error) {
      if (!(error instanceof InputError) || error.code === 'limit-exceeded') throw error;
    }
    throw new PrintError('the edited text does not read back as intended, so nothing was changed');
  }
}

/** The offset in the file of the key at `path`, or of its nearest ancestor. */
export function offsetOf({ root, start }: SourceDocument, path: Path): number {
  return start + (entriesAlong(root, path).at(-1) ?? root).start;
}
