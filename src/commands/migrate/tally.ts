import type { ScannedFile } from '../../load/scan.js';
import type { Collector } from '../../report/collector.js';
import type { FileReport } from '../../report/results.js';
import type { Unit } from '../../sources/migrate-file.js';

/** Units are delivered as they become ready. This puts their results back in the order of the files, with new files last. */
export class Tally {
  holdsCrd = false;
  /** The user's options that name a field of a CRD, and the sorts of sample that were checked. */
  readonly matched: string[] = [];
  readonly migratedCrds = new Set<string>();
  private readonly byPath: Map<string, FileReport | undefined>;
  private readonly named: Set<string>;

  constructor(
    files: readonly ScannedFile[],
    private readonly collector: Collector,
  ) {
    this.byPath = new Map(files.map(({ path }) => [path, undefined]));
    this.named = new Set(files.filter(({ isNamed }) => isNamed).map(({ path }) => path));
  }

  add(unit: Unit, results: readonly FileReport[]): void {
    for (const { file, outcome } of unit) {
      const result = results.find(({ path }) => path === file.path);
      this.collector.account.read(file.path);
      this.matched.push(...(outcome.matched ?? []));
      this.holdsCrd ||= outcome.holdsCrd;
      if (result?.status === 'migrated') for (const name of outcome.migratedCrds ?? []) this.migratedCrds.add(name);
      const isWorthListing =
        result?.status !== 'unchanged' || result.findings.length > 0 || outcome.holdsCrd || this.named.has(file.path);
      if (result && isWorthListing) this.byPath.set(file.path, result);
    }
  }

  results(): FileReport[] {
    return [...this.byPath.values()].filter((result) => result !== undefined);
  }
}
