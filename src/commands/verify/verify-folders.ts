import { dirname, join, relative } from 'node:path';
import memoize from 'lodash/memoize.js';
import { UsageError } from '../../errors.js';
import { ancestors, isFolder, isWithin, realPath } from '../../files/paths.js';
import { DISK } from '../../files/tree.js';
import { findInstallations } from '../../load/changes/installations.js';
import { mayMatter, sideFileOf } from '../../load/changes/side-files.js';
import type { Trees } from '../../load/changes/trees.js';
import { scanFiles, type ScannedFile } from '../../load/scan.js';
import { findFiles, type FindOptions } from '../../load/trees/find-files.js';
import type { Settings } from '../../migrate/settings.js';
import { chartsAbove } from '../../sources/helm/chart/chart.js';
import { isKustomizationFile, kustomizationIn } from '../../sources/kustomize/model/kustomization.js';
import { compareSides } from './compare-sides.js';
import type { Verdicts } from './verdicts.js';
import { inRunTest, type RunOptions } from './verify-against.js';

/** Compares two files, or two folders with what their charts and kustomizations install. */
export async function verifyFolders(
  before: string,
  after: string,
  settings: Settings,
  options: RunOptions & FindOptions,
): Promise<Verdicts> {
  const areFiles = !isFolder(before) && !isFolder(after);
  const scan = async (top: string): Promise<ScannedFile[]> => scanFiles((await findFiles([top], options)).files);
  const [oldFiles, newFiles] = [await scan(before), await scan(after)];
  const trees = isFolder(before) && isFolder(after) ? treesOf(before, after, [oldFiles, newFiles], options) : undefined;

  const keyOf = (top: string, { path }: ScannedFile): string => (areFiles ? '' : relative(top, path));
  const verdicts = compareSides(
    oldFiles.filter(mayMatter).map((file) => sideFileOf(file, keyOf(before, file), trees?.later(file.real))),
    newFiles.filter(mayMatter).map((file) => sideFileOf(file, keyOf(after, file), file.real)),
    settings,
    { pairsAnyName: areFiles, installations: trees && (await findInstallations(trees, options.build)) },
  );
  if (!verdicts.hadCrds && !verdicts.toFiles(settings).some(({ status }) => status === 'blocked'))
    throw new UsageError(`there is no CRD in ${before}`);
  return verdicts;
}

function treesOf(
  before: string,
  after: string,
  [oldFiles = [], newFiles = []]: ScannedFile[][],
  { exclude }: RunOptions,
): Trees {
  const [oldTop, newTop] = [realPath(before), realPath(after)];
  // What lies above both folders, such as a base that they share, is the same for both.
  const shared = ancestors(newTop).find((folder) => isWithin(oldTop, folder)) ?? newTop;
  const across = (path: string, from: string, to: string): string => {
    const own = ancestors(from).findLast((folder) => folder !== shared && isWithin(folder, shared)) ?? from;
    return isWithin(path, own) ? join(to, relative(from, path)) : path;
  };
  const earlier = (path: string): string => across(path, newTop, oldTop);
  const later = (path: string): string => across(path, oldTop, newTop);
  const isChanged = memoize((path: string): boolean => {
    const [was, is] = [DISK.read(earlier(path)), DISK.read(path)];
    return was && is ? Buffer.compare(was, is) !== 0 : was !== is;
  });

  const paths = [...oldFiles.map(({ real }) => later(real)), ...newFiles.map(({ real }) => real)];
  const above = ancestors(newTop).filter((folder) => !isWithin(shared, folder) && kustomizationIn(folder));
  const chartFiles = [join(newTop, 'Chart.yaml'), ...paths.filter((path) => path.endsWith('Chart.yaml'))];
  return {
    earlier,
    later,
    prepare: () => undefined,
    isChanged,
    isInRun: inRunTest([after], exclude),
    shown: (path) =>
      DISK.has(path) || !DISK.has(earlier(path))
        ? join(after, relative(newTop, path))
        : join(before, relative(newTop, path)),
    kustomizations: [...new Set([...paths.filter(isKustomizationFile).map(dirname), ...above])],
    charts: [...new Set(chartFiles.flatMap((path) => chartsAbove(path, DISK).slice(-1)))],
  };
}
