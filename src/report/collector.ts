import uniqBy from 'lodash/uniqBy.js';
import type { Position } from '../positions.js';
import { Account } from './account.js';
import { finding, hasErrors, withoutRepeats, type Finding } from './finding.js';
import type { FileReport, Report } from './results.js';

/** A finding that a build has located may be in another file than the one that it is added for. */
export type PlacedFinding = Finding & Pick<Position, 'file'>;

const OF_UNREAD_INPUT = new Set(['unreadable', 'limit-exceeded', 'not-compared']);

/** Gathers what a run finds, by file, and makes the report. The empty path is for what is about no file. */
export class Collector {
  readonly account = new Account();
  private readonly findings = new Map<string, Finding[]>();
  private readonly judged = new Set<string>();
  private readonly results = new Map<string, FileReport>();

  get all(): Finding[] {
    return [...this.findings.values()].flat();
  }

  add(path: string, findings: readonly PlacedFinding[]): void {
    for (const { file = path, ...rest } of findings) this.findingsIn(file).push(rest);
  }

  /** The file counts as verified, unless it has an error. */
  addVerdict(path: string, findings: readonly PlacedFinding[]): void {
    this.judged.add(path);
    this.findingsIn(path);
    this.add(path, findings);
  }

  /** For a migrated file, whose exceptions had to be applied before it was written. */
  addResult(result: FileReport): void {
    this.results.set(result.path, result);
    this.findingsIn(result.path);
  }

  /** `present` applies the user's exceptions to the findings of one file. */
  toReport(present: (findings: Finding[]) => Finding[]): Report {
    for (const path of this.account.forgotten().filter((each) => !hasErrors(this.findings.get(each) ?? [])))
      this.add(path, [finding('unreadable', 'this file was found and never read, which is a fault of crd-migrate')]);
    const said = new Set<string>();
    const files = [...this.findings].map(([path, added]): FileReport => {
      const result = this.results.get(path) ?? {
        path,
        status: this.judged.has(path) ? 'verified' : 'unchanged',
        findings: [],
      };
      // Several overlays may build the same object from one file.
      const findings = withoutRepeats([...result.findings, ...present(uniqBy(added, identityOf))], said);
      return { ...result, ...(hasErrors(findings) && result.status !== 'migrated' && { status: 'blocked' }), findings };
    });
    const unread = files.filter(({ findings }) =>
      findings.some(({ code, object }) => OF_UNREAD_INPUT.has(code) && !object),
    );
    return { version: 1, files, inputs: this.account.summarize(new Set(unread.map(({ path }) => path))) };
  }

  private findingsIn(path: string): Finding[] {
    const findings = this.findings.get(path) ?? [];
    this.findings.set(path, findings);
    return findings;
  }
}

function identityOf({ code, crd, version, field, change, line, column, message }: Finding): string {
  return JSON.stringify([code, crd, version, field, change, line, column, message]);
}
