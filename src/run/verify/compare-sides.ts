import groupBy from 'lodash/groupBy.js';
import { explanationOf } from '../../findings/codes.js';
import { finding, forReport, hasErrors, type Finding } from '../../findings/finding.js';
import type { Settings } from '../../migrate/settings.js';
import type { SourceCrd } from '../../migrate/source.js';
import type { FileResult } from '../results.js';
import { compareSourceCrds, nameOfCrd, validateNewCrd } from './compare-crds.js';
import { forGate } from './gate-findings.js';
import type { SideContent, SideFile } from './side-files.js';

export interface Comparison {
  files: FileResult[];
  compared: number;
  /** Whether the first side has any CRD. */
  hadCrds: boolean;
}

export interface PairingOptions {
  /** Whether two files with one CRD each are compared even if the names differ. */
  pairsAnyName?: boolean;
  /** Files that were left out of the first side, in which a CRD that seems new may have been. */
  unchanged?: () => SideFile[];
}

interface CrdInFile {
  crd: SourceCrd;
  name: string;
  file: SideFile;
}

interface ReadFile {
  crds: CrdInFile[];
  isIncomplete: boolean;
  hasPatch: boolean;
}

const PATCH =
  'this kustomize patch for a CRD changed, and patches are not applied here; verify the output of kustomize build';

/** Pairs the CRDs of two sides by name, and compares them. */
export function compareSides(
  before: SideFile[],
  after: SideFile[],
  settings: Settings,
  options: PairingOptions = {},
): Comparison {
  const comparison = new SideComparison(settings);
  const oldFiles = new Map(before.map((file) => [file.key, file]));
  const newFiles = new Map(after.map((file) => [file.key, file]));
  // File by file first, so that only the CRDs that moved are held in memory.
  for (const key of new Set([...newFiles.keys(), ...oldFiles.keys()])) {
    comparison.compareFiles(oldFiles.get(key), newFiles.get(key), options.pairsAnyName === true);
  }
  comparison.compareMoved(() => [...(options.unchanged?.() ?? []), ...before]);
  return comparison.result();
}

class SideComparison {
  private readonly findings = new Map<string, Finding[]>();
  private readonly verified = new Set<string>();
  private readonly gone: CrdInFile[] = [];
  private readonly added: CrdInFile[] = [];
  private compared = 0;
  private hadCrds = false;

  constructor(private readonly settings: Settings) {}

  compareFiles(before: SideFile | undefined, after: SideFile | undefined, pairsAnyName: boolean): void {
    const isSameFile = before?.fingerprint !== undefined && before.fingerprint === after?.fingerprint;
    const was = this.read(before, isSameFile);
    const is = this.read(after, isSameFile);
    this.hadCrds ||= was.crds.length > 0;
    const patch = is.hasPatch ? after : was.hasPatch && before;
    if (patch) this.add(patch, [finding('patch-not-verified', PATCH)]);

    const [onlyOld] = was.crds;
    const [onlyNew] = is.crds;
    if (pairsAnyName && onlyOld && onlyNew && was.crds.length === 1 && is.crds.length === 1) {
      this.compare(onlyOld, onlyNew);
      return;
    }
    const { gone, added } = this.compareByName(was.crds, is.crds);
    // A CRD that seems to be missing may be in the part that could not be read, which has its own error.
    if (!is.isIncomplete) this.gone.push(...gone);
    if (!was.isIncomplete) this.added.push(...added);
  }

  compareMoved(oldFiles: () => SideFile[]): void {
    const { gone, added } = this.compareByName(this.gone, this.added);
    for (const { name, file } of gone) {
      this.add(file, [
        finding('crd-missing', `all objects of ${name} are lost if it is deleted: the second side has no such CRD`, {
          crd: name,
          impact: 'breaking',
        }),
      ]);
    }
    if (added.length === 0) return;

    // A further copy of a CRD that was there before may be the one that is applied last.
    const names = new Set(added.map(({ name }) => name));
    const earlier = new Map<string, CrdInFile>();
    for (const file of oldFiles()) {
      for (const copy of crdsIn(file, file.read())) if (names.has(copy.name)) earlier.set(copy.name, copy);
    }
    for (const copy of added) {
      const original = earlier.get(copy.name);
      if (original) this.compare(original, copy);
      else this.addVerdict(copy.file, validateNewCrd(copy.crd, this.settings));
    }
  }

  result(): Comparison {
    const files = [...this.findings].map(([path, found]): FileResult => {
      const reported = forReport(found, this.settings.allow);
      const findings = this.settings.breaking ? forGate(reported) : reported;
      const passed = this.verified.has(path) ? 'verified' : 'unchanged';
      return { path, status: hasErrors(findings) ? 'blocked' : passed, findings };
    });
    return { files, compared: this.compared, hadCrds: this.hadCrds };
  }

  /** Copies of one name pair up in order. The last copy wins when they are applied, so the last two always do. */
  private compareByName(before: CrdInFile[], after: CrdInFile[]): { gone: CrdInFile[]; added: CrdInFile[] } {
    const oldCopies = groupBy(before, ({ name }) => `CRD ${name}`);
    const newCopies = groupBy(after, ({ name }) => `CRD ${name}`);
    for (const [key, copies] of Object.entries(newCopies)) {
      const originals = oldCopies[key] ?? [];
      for (const [index, copy] of copies.entries()) {
        const isLast = index === copies.length - 1;
        const original = (isLast ? undefined : originals[index]) ?? originals.at(-1);
        if (original) this.compare(original, copy);
      }
    }
    return {
      gone: before.filter(({ name }) => !newCopies[`CRD ${name}`]),
      added: after.filter(({ name }) => !oldCopies[`CRD ${name}`]),
    };
  }

  private compare(before: CrdInFile, after: CrdInFile): void {
    this.compared++;
    this.addVerdict(after.file, compareSourceCrds(before.crd, after.crd, this.settings));
  }

  private read(file: SideFile | undefined, isSameFile: boolean): ReadFile {
    if (!file) return { crds: [], isIncomplete: false, hasPatch: false };
    const content = file.read();
    // What cannot be compared has not changed, if the file has not. A file that cannot be read at all still fails.
    const unread = content.unread.filter(({ code }) => !isSameFile || explanationOf(code)?.isFailure);
    if (unread.length > 0) this.add(file, unread);
    return {
      crds: crdsIn(file, content),
      isIncomplete: hasErrors(forReport(unread, this.settings.allow)),
      hasPatch: content.hasPatch === true && !isSameFile,
    };
  }

  private addVerdict(file: SideFile, findings: Finding[]): void {
    this.verified.add(file.path);
    this.add(file, findings);
  }

  private add({ path }: SideFile, findings: Finding[]): void {
    this.findings.set(path, [...(this.findings.get(path) ?? []), ...findings]);
  }
}

function crdsIn(file: SideFile, { crds }: SideContent): CrdInFile[] {
  return crds.map((crd) => ({ crd, name: nameOfCrd(crd), file }));
}
