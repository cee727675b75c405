import type { ScannedFile } from '../../load/scan.js';
import { describeUnmatched } from '../../migrate/named-fields.js';
import type { Settings } from '../../migrate/settings.js';
import { withoutRepeats } from '../../report/finding.js';
import type { FileReport } from '../../report/results.js';
import type { Member } from '../../sources/migrate-file.js';

/** Keeps the results that are worth listing, in the order of the files, with new files last. */
export class Results {
  private readonly byPath: Map<string, FileReport | undefined>;
  private readonly named: Set<string>;
  holdsCrd = false;
  readonly matched: string[] = [];

  constructor(files: readonly ScannedFile[]) {
    this.byPath = new Map(files.map(({ path }) => [path, undefined]));
    this.named = new Set(files.filter(({ isNamed }) => isNamed).map(({ path }) => path));
  }

  add(unit: readonly Member[], results: readonly FileReport[]): void {
    this.matched.push(...unit.flatMap(({ outcome }) => outcome.matched ?? []));
    const holdingCrds = new Set(unit.filter(({ outcome }) => outcome.holdsCrd).map(({ file }) => file.path));
    this.holdsCrd ||= holdingCrds.size > 0;
    for (const result of results) {
      const { path, status, findings } = result;
      if (status !== 'unchanged' || findings.length > 0 || holdingCrds.has(path) || this.named.has(path))
        this.byPath.set(path, result);
    }
  }

  /** What is about the whole run is said once, on the first file that it applies to. */
  list(settings: Settings): FileReport[] {
    const results = [...this.byPath.values()].filter((result) => result !== undefined);
    const said = new Set<string>();
    return results.map((result, index) => {
      const unmatched = index === 0 ? describeUnmatched(this.matched, settings) : [];
      return { ...result, findings: [...withoutRepeats(result.findings, said), ...unmatched] };
    });
  }
}
