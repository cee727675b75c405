import isEqual from 'lodash/isEqual.js';
import type { Step } from '../../../transforms/core/contract.js';
import { replaySteps } from '../../document/convert.js';
import { Edited, offsetOf } from '../../document/edited.js';
import { describeFailure } from '../../document/migrate-document.js';
import { readFile, type ReadFile } from '../../document/read-file.js';
import { finding, type Finding, type Observation } from '../../findings/finding.js';
import type { Json, Path } from '../../json.js';
import { locate } from '../../migrate.js';
import { replaceDocuments, type SourceDocument } from '../../yaml/documents.js';

const IN_PLACE = { toDocument: (path: Path): Path => path };

/** One document of a kustomization, a patch or a configuration. */
export class EditableDocument {
  edited: Edited;
  private isDecided = false;

  constructor(
    readonly owner: Editable,
    readonly source: SourceDocument,
  ) {
    this.edited = new Edited(this.value);
  }

  /** As it was read. */
  get value(): Json {
    return this.source.root.value;
  }

  edit(steps: readonly Step[]): void {
    this.report(replaySteps(steps, IN_PLACE, this.edited));
  }

  /** Rewrites a patch, which may be used in several places. False where this use calls for another text than the last. */
  decide(steps: readonly Step[]): boolean {
    if (this.isDecided) {
      const trial = new Edited(this.value);
      replaySteps(steps, IN_PLACE, trial);
      return isEqual(trial.value, this.edited.value);
    }
    this.isDecided = true;
    this.edit(steps);
    return true;
  }

  report(observations: readonly Observation[]): void {
    this.owner.findings.push(...locate(observations, this.source, this.owner.file));
  }

  lineOf(path: Path): number {
    return this.owner.file.position(offsetOf(this.source, path)).line;
  }
}

/** A text whose documents are edited bit by bit, and printed at the end. */
export class Editable {
  readonly file: ReadFile;
  readonly documents: EditableDocument[];
  readonly findings: Finding[];

  constructor(readonly text: string) {
    this.file = readFile(text);
    this.documents = this.file.documents.map((source) => new EditableDocument(this, source));
    this.findings = [...this.file.findings];
  }

  print(): string {
    const replacements = this.documents.flatMap((document) => {
      if (isEqual(document.edited.value, document.value)) return [];
      try {
        return [[document.source, document.edited.print(document.source, this.file.revive).text] as const];
      } catch (error) {
        document.report([describeFailure(error)]);
        return [];
      }
    });
    const text = this.file.restore(replaceDocuments(this.file.text, replacements));
    if (typeof text === 'string') return text;
    this.findings.push(
      finding('template-blocked', 'the rewrite would remove a template action', this.file.position(text)),
    );
    return this.text;
  }
}
