import { existsSync, realpathSync } from 'node:fs';
import { nameOf } from '../../document/crd-places.js';
import { applyAllowances } from '../../findings/finding.js';
import { sortFindings } from '../../migrate.js';
import type { Settings } from '../../options.js';
import type { Member } from '../deliver.js';
import { hashOf, readText, type TextFile } from '../encoding.js';
import { runJob, withSamples, type Job } from '../job.js';
import { findLeftovers } from '../leftovers.js';
import type { ScannedFile } from '../scan.js';
import { Editable } from './editable.js';
import type { State } from './rewrite-patch.js';

/** A CRD that a kustomization builds. */
export interface Target {
  name: string;
  file: ScannedFile;
  settings: Settings;
  state: State;
  /** False for one that was v1 before this run. */
  isMigrated: boolean;
}

export interface OpenFile {
  file: ScannedFile;
  source: TextFile;
  editable: Editable;
}

/** The files of a run that kustomizations lead to, and which of them must be written together. */
export class Workspace {
  private readonly byRealPath: Map<string, ScannedFile>;
  private readonly opened = new Map<string, OpenFile>();
  private readonly migrated = new Map<ScannedFile, ReturnType<typeof runJob>>();
  private readonly created: Member[] = [];
  private readonly units = new Map<string, Set<string>>();

  constructor(
    files: readonly ScannedFile[],
    private readonly settings: Settings,
    private readonly toJob: (file: ScannedFile) => Job,
  ) {
    this.byRealPath = new Map(files.map((file) => [file.real, file]));
  }

  /** Undefined for a path that is not part of this run. */
  fileAt(path: string): ScannedFile | undefined {
    return this.byRealPath.get(path) ?? (existsSync(path) ? this.byRealPath.get(realpathSync.native(path)) : undefined);
  }

  open(file: ScannedFile): OpenFile | undefined {
    const source = this.opened.has(file.real) ? undefined : readText(file.path);
    if (source && 'text' in source) this.opened.set(file.real, { file, source, editable: new Editable(source.text) });
    return this.opened.get(file.real);
  }

  /** Gives a file that turned out not to be kustomize's back to the ordinary run. */
  release(file: ScannedFile): void {
    if (!this.units.has(file.real)) this.opened.delete(file.real);
  }

  isOpen(file: ScannedFile): boolean {
    return this.opened.has(file.real);
  }

  /** Migrates a file, once. */
  targetsIn(file: ScannedFile): Target[] {
    if (!file.mayHoldCrd || this.isOpen(file)) return [];
    const job = this.toJob(file);
    const result = this.migrated.get(file) ?? runJob(job, this.settings);
    this.migrated.set(file, result);
    const settings = withSamples(this.settings, job);
    return result.crds.map((state) => ({
      name: nameOf(state.before),
      file,
      settings,
      state,
      isMigrated: state.before !== state.after,
    }));
  }

  /** A base may be invalid by itself, and rely on its patches. */
  excuseInvalidBase({ file, name }: Target): void {
    for (const finding of this.migrated.get(file)?.outcome.findings ?? []) {
      if (finding.code !== 'invalid-crd' || finding.crd !== name || finding.severity !== 'error') continue;
      Object.assign(finding, { severity: 'warning', message: `without its kustomize patches, ${finding.message}` });
    }
  }

  create(file: Member[0], text: string): void {
    this.created.push([file, { findings: [], holdsCrd: false, text }]);
  }

  tie(...files: Pick<ScannedFile, 'real'>[]): void {
    const unit = new Set(files.flatMap(({ real }) => [real, ...(this.units.get(real) ?? [])]));
    for (const real of unit) this.units.set(real, unit);
  }

  /** Every file that was worked on, in groups that are written together. */
  finish(): Member[][] {
    const members: Member[] = [
      ...[...this.migrated]
        .filter(([file]) => !this.isOpen(file))
        .map(([file, { outcome }]): Member => [file, outcome]),
      ...[...this.opened.values()].map((open) => this.toMember(open)),
      ...this.created,
    ];
    const groups = new Map<unknown, Member[]>();
    for (const member of members) {
      const key = this.units.get(member[0].real) ?? member;
      groups.set(key, [...(groups.get(key) ?? []), member]);
    }
    return [...groups.values()];
  }

  private toMember({ file, source, editable }: OpenFile): Member {
    const text = editable.print();
    // What was a patch is dealt with, and a v1beta1 CRD that is left in the result is not.
    const remaining = new Set(findLeftovers(file.path, text, true).map(({ code }) => code));
    const handled = editable.documents.map((document) => document.lineOf(['apiVersion']));
    const leftovers = findLeftovers(file.path, source.text, true, handled).filter(({ code }) => remaining.has(code));
    const findings = sortFindings(applyAllowances([...editable.findings, ...leftovers], this.settings.allow));
    return [
      file,
      {
        findings,
        holdsCrd: false,
        text: text === source.text ? undefined : text,
        encoding: source.encoding,
        hash: hashOf(source.bytes),
      },
    ];
  }
}
