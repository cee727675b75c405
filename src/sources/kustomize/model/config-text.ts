import isEqual from 'lodash/isEqual.js';
import range from 'lodash/range.js';
import { set, type Step } from '../../../../transforms/core/contract.js';
import { InputError } from '../../../errors.js';
import { stringAt, type Json, type Path } from '../../../json.js';
import { checkText } from '../../../limits.js';
import { positionFinder, type Position } from '../../../positions.js';
import { describeFailure } from '../../../report/failure.js';
import { locate, type Finding, type Observation } from '../../../report/finding.js';
import { offsetOf, readDocuments, replaceDocuments, type SourceDocument } from '../../../yaml/documents.js';
import { EditedValue } from '../../../yaml/edited.js';
import { entryAt } from '../../../yaml/tree.js';

/** A kustomization, a patch or a configuration: a file, or a string inside another such text. */
export class ConfigText {
  readonly documents: ConfigDocument[] = [];
  /** Why it has no documents. */
  readonly fault: Finding | undefined;
  readonly positionAt: (offset: number) => Position;

  /** `findings` are those of the file. A string inside it reports all at `hostPosition`. */
  constructor(
    readonly file: string,
    readonly text: string,
    readonly findings: Finding[] = [],
    hostPosition?: Position,
    /** Set for a string whose lines are those of the file, from the one after its key on. */
    readonly isBlock = false,
  ) {
    this.positionAt = hostPosition ? () => hostPosition : positionFinder(text);
    try {
      checkText(text);
      this.documents = readAsKustomizeDoes(text).map((source) => new ConfigDocument(this, source));
    } catch (error) {
      this.fault = describeFailure(error, this.positionAt(error instanceof InputError ? error.offset : 0));
    }
  }

  /** The text with all edits in it. */
  print(): string {
    return replaceDocuments(
      this.text,
      this.documents.flatMap((document) => document.print()),
    );
  }
}

/** A list of operations goes through kubectl's YAML reader, and all else through kustomize's own. */
function readAsKustomizeDoes(text: string): SourceDocument[] {
  const documents = readDocuments(text, 'kustomize');
  return Array.isArray(documents[0]?.root.value) ? readDocuments(text, 'kubectl') : documents;
}

export class ConfigDocument {
  private readonly edited: EditedValue;
  private readonly inlineTexts = new Map<string, { at: Path; text: ConfigText }>();
  /** Edits that add or remove list items come last, so that all others can use the paths as they were read. */
  private readonly lastEdits: Step[] = [];

  constructor(
    readonly owner: ConfigText,
    readonly source: SourceDocument,
  ) {
    this.edited = new EditedValue(this.value);
  }

  /** As it was read. */
  get value(): Json {
    return this.source.root.value;
  }

  /** Of a list of operations kustomize reads the first document alone, even if that is empty. */
  get isOnlyDocument(): boolean {
    const markersBefore = this.owner.text.slice(0, this.source.start).match(/^\uFEFF?---/gm) ?? [];
    return this.owner.documents.length === 1 && markersBefore.length <= 1;
  }

  /** With the edits so far. */
  get editedValue(): Json {
    return this.edited.value;
  }

  /** The string at `at`, read as a text of its own. */
  inline(at: Path): ConfigText {
    const key = JSON.stringify(at);
    const { file, findings } = this.owner;
    const isBlock = this.source.text[entryAt(this.source.root, at)?.node.start ?? -1] === '|';
    const known = this.inlineTexts.get(key) ?? {
      at,
      text: new ConfigText(file, stringAt(this.value, ...at), findings, this.positionOf(at), isBlock),
    };
    this.inlineTexts.set(key, known);
    return known.text;
  }

  edit(steps: readonly Step[]): void {
    for (const step of steps) {
      if (step.op === 'report')
        this.report({
          code: step.code,
          severity: step.severity,
          message: step.message,
          at: this.edited.trace(step.path),
        });
      else this.edited.apply(step);
    }
  }

  editLast(steps: readonly Step[]): void {
    this.lastEdits.push(...steps);
  }

  report(observation: Observation): void {
    const found = locate(observation, this.positionOf(observation.at));
    if (!this.owner.findings.some((other) => isEqual(other, found))) this.owner.findings.push(found);
  }

  positionOf(path: Path): Position {
    return this.owner.positionAt(offsetOf(this.source, path));
  }

  /** The same, but inside an inline patch too. */
  exactPositionOf(path: Path): Position {
    const outer = this.positionOf(path);
    if (!this.owner.isBlock) return outer;
    const inner = positionFinder(this.owner.text)(offsetOf(this.source, path));
    return { line: outer.line + inner.line, column: outer.column + 1 + inner.column };
  }

  /** The line of its apiVersion, and those of the strings in it that were read as texts of their own. */
  claimedLines(): number[] {
    const { root, start } = this.source;
    const lineAt = (offset: number): number => this.owner.positionAt(start + offset).line;
    const inline = [...this.inlineTexts.values()].flatMap(({ at }) => entryAt(root, at)?.node ?? []);
    return [
      this.positionOf(['apiVersion']).line,
      ...inline.flatMap((node) => range(lineAt(node.start), lineAt(node.end - 1) + 1)),
    ];
  }

  /** Nothing, where it has not changed. */
  print(): [SourceDocument, string][] {
    for (const { at, text } of this.inlineTexts.values()) {
      const printed = text.print();
      if (printed !== text.text) this.edited.apply(set(at, printed));
    }
    this.edit(this.lastEdits);
    if (isEqual(this.edited.value, this.value)) return [];
    try {
      return [[this.source, this.edited.print(this.source).text]];
    } catch (error) {
      this.owner.findings.push(describeFailure(error, this.positionOf([])));
      return [];
    }
  }
}

/** A place in a kustomization or a configuration. */
export interface Place {
  document: ConfigDocument;
  at: Path;
}
