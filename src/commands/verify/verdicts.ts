import uniqBy from 'lodash/uniqBy.js';
import type { Settings } from '../../migrate/settings.js';
import type { Position } from '../../positions.js';
import { forReport, hasErrors, type Finding } from '../../report/finding.js';
import type { FileResult } from '../../report/results.js';
import { forGate } from './gate-findings.js';

/** One that a build has located may be in another file than its CRD. */
type Placed = Finding & Pick<Position, 'file'>;

/** What a comparison of two sides has found, by file. */
export class Verdicts {
  /** Whether the first side has any CRD. */
  hadCrds = false;
  /** The sorts of object that the compared CRDs serve. */
  readonly sorts = new Set<string>();
  private readonly findings = new Map<string, Finding[]>();
  private readonly verified = new Set<string>();
  private readonly comparedNames = new Set<string>();
  private readonly equalNames = new Set<string>();
  private comparisons = 0;

  get compared(): number {
    return this.comparisons + [...this.equalNames].filter((name) => !this.comparedNames.has(name)).length;
  }

  get all(): Finding[] {
    return [...this.findings.values()].flat();
  }

  add(path: string, findings: readonly Placed[]): void {
    for (const { file = path, ...finding } of findings) {
      const inFile = this.findings.get(file) ?? [];
      inFile.push(finding);
      this.findings.set(file, inFile);
    }
  }

  /** Its file counts as verified, unless there is an error. */
  addVerdict(path: string, findings: readonly Placed[]): void {
    this.verified.add(path);
    this.findings.set(path, this.findings.get(path) ?? []);
    this.add(path, findings);
  }

  addComparison(path: string, crd: string, findings: readonly Placed[]): void {
    this.comparisons++;
    this.comparedNames.add(crd);
    this.addVerdict(path, findings);
  }

  /** For a CRD that a project builds as it did before. */
  addEqual(crd: string): void {
    this.equalNames.add(crd);
  }

  addUnlessKnown(path: string, crd: string, findings: readonly Placed[]): void {
    if (!this.comparedNames.has(crd)) this.addComparison(path, crd, []);
    const known = new Set(this.all.map(subjectOf));
    this.add(
      path,
      findings.filter((finding) => !known.has(subjectOf(finding))),
    );
  }

  /** What a project says of a change names its cause, which the file by itself cannot. */
  replaceAlike(path: string, finding: Finding): void {
    const inFile = this.findings.get(path) ?? [];
    this.findings.set(path, [...inFile.filter((other) => subjectOf(other) !== subjectOf(finding)), finding]);
  }

  /** `judge` may pass an error. */
  toFiles({ allow, breaking }: Settings, judge = (finding: Finding): Finding => finding): FileResult[] {
    return [...this.findings].map(([path, found]) => {
      const reported = forReport(uniqBy(found, identityOf).map(judge), allow);
      const findings = breaking ? forGate(reported) : reported;
      const passed = this.verified.has(path) ? 'verified' : 'unchanged';
      return { path, status: hasErrors(findings) ? 'blocked' : passed, findings };
    });
  }
}

function subjectOf({ code, crd, version, field, change, message }: Finding): string {
  return JSON.stringify([code, crd, version, field, change ?? message]);
}

function identityOf(finding: Finding): string {
  return `${subjectOf(finding)} ${finding.line} ${finding.message}`;
}
