import uniqBy from 'lodash/uniqBy.js';
import type { Allowance } from '../../report/allowance.js';
import { forReport, hasErrors, withoutRepeats, type Finding } from '../../report/finding.js';
import type { FileResult } from '../../report/results.js';
import type { Report } from './known-crds.js';

/** Gathers the findings of a run by file. */
export class FileFindings {
  private readonly byPath = new Map<string, Finding[]>();
  private readonly judged = new Set<string>();

  readonly add: Report = ({ path }, findings) => {
    if (findings.length === 0) return;
    const inFile = this.byPath.get(path) ?? [];
    for (const each of findings) inFile.push(each);
    this.byPath.set(path, inFile);
  };

  /** The file counts as verified, unless it has an error. */
  readonly addVerdict: Report = (manifest, findings) => {
    this.judged.add(manifest.path);
    this.add(manifest, findings);
  };

  toFiles(allow: readonly Allowance[]): FileResult[] {
    const said = new Set<string>();
    return [...new Set([...this.judged, ...this.byPath.keys()])].map((path) => {
      // A file is read once for its CRDs, and once for its objects.
      const found = uniqBy(this.byPath.get(path), (each) => (each.object ? each : `${each.line} ${each.message}`));
      const findings = withoutRepeats(forReport(found, allow), said);
      const passed = this.judged.has(path) ? 'verified' : 'unchanged';
      return { path, status: hasErrors(findings) ? 'blocked' : passed, findings };
    });
  }
}
