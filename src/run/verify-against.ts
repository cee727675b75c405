import { existsSync } from 'node:fs';
import { basename, relative, sep } from 'node:path';
import { UsageError } from '../errors.js';
import { findFiles, type FoundFile } from '../files/find-files.js';
import { excludedBy, SKIPPED_FOLDERS } from '../files/ignored.js';
import { ancestors, isFile, isWithin, realPath } from '../files/paths.js';
import { openRevision, type Revision } from '../files/revision.js';
import { DISK } from '../files/tree.js';
import { finding } from '../findings/finding.js';
import type { Settings } from '../migrate/settings.js';
import { chartOfTemplate, chartsAbove } from '../sources/helm/chart.js';
import { compareSides } from './compare-sides.js';
import type { PathsResult } from './results.js';
import { scanFiles, type ScannedFile } from './scan.js';
import { mayMatter, sideFileOf, type SideFile } from './side-files.js';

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
  const earlier = [...present, ...deletedFiles(revision, paths, exclude)].flatMap((file) => {
    const bytes = revision.tree.read(file.real);
    return bytes ? [{ path: file.path, real: file.real, isNamed: false, bytes }] : [];
  });

  const toSide = (file: ScannedFile): SideFile => sideFileOf(file, file.real);
  const before = scanFiles(earlier, revision.tree)
    .filter(mayMatter)
    .map((file) => ({ ...toSide(file), label: `in ${name}` }));
  const after = scanFiles(present.map((file) => ({ ...file, isNamed: false })))
    .filter(mayMatter)
    .map((file) => (isInSubmodule(file, revision) ? notComparedInSubmodule(file) : toSide(file)));
  const unchanged = (): SideFile[] =>
    scanFiles(files.filter(({ real }) => !hasChanged(real)))
      .filter(({ context }) => context.mayHoldCrd)
      .map(toSide);

  const comparison = compareSides(before, after, settings, { unchanged });
  return { version: 1, files: comparison.files, compared: comparison.compared };
}

/** A template also changes with the helpers and values of its chart. */
function changeTest({ changed }: Revision): (real: string) => boolean {
  const shared = [...changed].filter((path) => /^(_.*|values\.yaml)$/.test(basename(path)));
  const changedCharts = new Set(shared.flatMap((path) => chartsAbove(path, DISK).slice(0, 1)));
  return (real) =>
    ancestors(real).some((path) => changed.has(path)) ||
    (changedCharts.size > 0 && changedCharts.has(chartOfTemplate(real, DISK) ?? ''));
}

function deletedFiles({ changed, top }: Revision, paths: readonly string[], exclude: readonly string[]): FoundFile[] {
  const isInRun = (real: string): boolean =>
    paths.some((path) => {
      const isSkipped = relative(realPath(path), real)
        .split(sep)
        .some((step) => SKIPPED_FOLDERS.includes(step));
      return isWithin(real, realPath(path)) && !isSkipped && !excludedBy(exclude, path)(real, false);
    });
  // A file that a link has replaced is gone too: the link is found under the name of what it leads to.
  const deleted = [...changed].filter(
    (real) => isWithin(real, top) && (!isFile(real) || realPath(real) !== real) && isInRun(real),
  );
  return deleted.map((real) => ({ path: relative('', real), real, isNamed: false }));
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
