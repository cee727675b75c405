import { existsSync } from 'node:fs';
import { basename, relative, sep } from 'node:path';
import partition from 'lodash/partition.js';
import { UsageError } from '../../errors.js';
import { ancestors, isWithin, realPath } from '../../files/paths.js';
import { finding } from '../../findings/finding.js';
import { findFiles, type FoundFile } from '../../inputs/find-files.js';
import { excludedBy, SKIPPED_FOLDERS } from '../../inputs/ignored.js';
import { openRevision, type Revision } from '../../inputs/revision.js';
import { DISK } from '../../inputs/tree.js';
import type { Settings } from '../../migrate/settings.js';
import { chartOfTemplate, chartsAbove } from '../../sources/helm/chart/chart.js';
import type { PathsResult } from '../results.js';
import { scanFiles, type ScannedFile } from '../scan.js';
import { compareSides } from './compare-sides.js';
import { labelled, mayMatter, sideFileOf, type SideFile } from './side-files.js';

/** Compares the CRDs of the working tree with those of a git revision. Files that did not change are passed over. */
export async function verifyAgainst(
  name: string,
  paths: readonly string[],
  settings: Settings,
  exclude: readonly string[],
): Promise<PathsResult> {
  const revision = openRevision(name, paths[0] ?? '.');
  for (const path of paths) {
    const real = realPath(path);
    if (!isWithin(real, revision.top)) throw new UsageError(`${path} is not in the git work tree ${revision.top}`);
    if (!existsSync(path) && revision.tree.filesUnder(real).length === 0)
      throw new UsageError(`${path} is neither in the working tree nor in ${name}`);
  }

  const hasChanged = changeTest(revision);
  const { files } = await findFiles(paths.filter(existsSync), { exclude });
  const present = files.filter(({ real, error }) => hasChanged(real) || error !== undefined);
  const found = new Set(files.map(({ real }) => real));
  const gone = [...revision.changed].filter((real) => !found.has(real));
  const [deleted, changedElsewhere] = partition(gone, inRunTest(paths, exclude));

  const toSide = (file: ScannedFile): SideFile => sideFileOf(file, file.real);
  const asInRevision = (some: readonly Pick<FoundFile, 'path' | 'real'>[]): SideFile[] => {
    const earlier = some.flatMap(({ path, real }) => {
      const bytes = revision.tree.read(real);
      return bytes ? [{ path, real, isNamed: false, bytes }] : [];
    });
    return scanFiles(earlier, revision.tree)
      .filter(mayMatter)
      .map((file) => labelled(toSide(file), `in ${name}`));
  };
  const before = asInRevision([...present, ...deleted.map(toFile)]);
  const after = scanFiles(present.map((file) => ({ ...file, isNamed: false })))
    .filter(mayMatter)
    .map((file) => (isInSubmodule(file, revision) ? notComparedInSubmodule(file) : toSide(file)));
  // A CRD that seems new may have come from a file that did not change, or from one outside the paths that is gone.
  const unchanged = (): SideFile[] => [
    ...scanFiles(files.filter(({ real }) => !hasChanged(real)))
      .filter(({ context }) => context.mayHoldCrd)
      .map(toSide),
    ...asInRevision(changedElsewhere.filter((real) => !existsSync(real)).map(toFile)),
  ];

  const comparison = compareSides(before, after, settings, { unchanged });
  return { version: 1, files: comparison.files, compared: comparison.compared };
}

/** A template also changes with the helpers and values of its chart, its parents and their subcharts. */
function changeTest({ changed }: Revision): (real: string) => boolean {
  const shared = [...changed].filter((path) => /^(_.*|values\.yaml)$/.test(basename(path)));
  const changedCharts = new Set(shared.flatMap((path) => chartsAbove(path, DISK).slice(-1)));
  return (real) =>
    ancestors(real).some((path) => changed.has(path)) ||
    (changedCharts.size > 0 &&
      chartOfTemplate(real, DISK) !== undefined &&
      changedCharts.has(chartsAbove(real, DISK).at(-1) ?? ''));
}

/** Whether the run would have found a file, had it not been deleted, replaced by a link, or dropped by git. */
function inRunTest(paths: readonly string[], exclude: readonly string[]): (real: string) => boolean {
  return (real) =>
    paths.some((path) => {
      const steps = relative(realPath(path), real).split(sep);
      const isSkipped = steps.some((step) => SKIPPED_FOLDERS.includes(step));
      return isWithin(real, realPath(path)) && !isSkipped && !excludedBy(exclude, path)(real, false);
    });
}

function toFile(real: string): Pick<FoundFile, 'path' | 'real'> {
  return { path: relative('', real), real };
}

function isInSubmodule({ real }: ScannedFile, { submodules }: Revision): boolean {
  return submodules.some((folder) => isWithin(real, folder));
}

function notComparedInSubmodule({ real, path, hasSignOfCrd }: ScannedFile): SideFile {
  const unread = hasSignOfCrd
    ? [finding('not-compared', 'this is in a submodule that changed; run verify --against in the submodule')]
    : [];
  return { key: real, path, read: () => ({ crds: [], unread }) };
}
