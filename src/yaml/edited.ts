import type { Edit } from '../../transforms/core/contract.js';
import { Draft } from '../../transforms/engine/apply.js';
import { InputError, PrintError } from '../errors.js';
import { isSameJson, listAt, valueAt, type Json, type Path } from '../json.js';
import type { SourceDocument } from './documents.js';
import { createOrigin, originalPath, recordCopy, recordMove, recordRemoval } from './origins.js';
import { parseValue } from './parse.js';
import type { PrintOptions } from './plan.js';
import { printDocument } from './print.js';

/** A document's value with edits applied, which remembers where each part came from. */
export class EditedValue {
  readonly origin = createOrigin();
  private readonly draft: Draft;

  constructor(readonly original: Json) {
    this.draft = new Draft(original);
  }

  get value(): Json {
    return this.draft.value;
  }

  get isChanged(): boolean {
    return this.value !== this.original;
  }

  apply(edit: Edit): void {
    if (edit.op === 'copy') recordCopy(this.origin, edit.from, edit.path);
    if (edit.op === 'move') recordMove(this.origin, edit.from, edit.path, this.siblingsOf(edit.from));
    if (edit.op === 'remove' && valueAt(this.value, edit.path) !== undefined) {
      recordRemoval(this.origin, edit.path, this.siblingsOf(edit.path));
    }
    this.draft.apply(edit);
  }

  /** Where the value that is now at `path` stood before the edits. */
  trace(path: Path): Path {
    return originalPath(this.origin, path);
  }

  /** The edited text, and the value read back from it, which is checked to be the intended one. */
  print(document: SourceDocument, options?: PrintOptions): { text: string; value: Json } {
    const text = printDocument(document, this.value, this.origin, options);
    try {
      const value = parseValue(text, document.dialect);
      if (isSameJson(value, this.value)) return { text, value };
    } catch (error) {
      if (!(error instanceof InputError) || error.code === 'limit-exceeded') throw error;
    }
    throw new PrintError();
  }

  private siblingsOf(path: Path): number {
    return listAt(this.value, ...path.slice(0, -1)).length;
  }
}
