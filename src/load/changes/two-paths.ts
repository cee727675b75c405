import { dirname, join, relative } from 'node:path';
import memoize from 'lodash/memoize.js';
import { ancestors, isDirectory, isWithin, realPath } from '../../files/paths.js';
import { DISK } from '../../files/tree.js';
import { isKustomizationFile, kustomizationIn } from '../../sources/kustomize/model/kustomization.js';
import { mayMatter, scanFound, type ScannedFile } from '../scan.js';
import { findFiles } from '../trees/find-files.js';
import { findInstallations } from './installations.js';
import { sideFileOf, type Sides, type SidesOptions } from './side-files.js';
import { chartsOf, haveSameContent, inRunTest, type Trees } from './trees.js';

/** Two files, or two directories with what their charts and kustomizations install. */
export async function loadTwoPaths(before: string, after: string, options: SidesOptions): Promise<Sides> {
  const areFiles = !isDirectory(before) && !isDirectory(after);
  const scan = async (top: string): Promise<ScannedFile[]> =>
    scanFound(await findFiles([top], options), options.collector.account);
  const [oldFiles, newFiles] = [await scan(before), await scan(after)];
  const trees =
    isDirectory(before) && isDirectory(after) ? treesOf(before, after, [oldFiles, newFiles], options) : undefined;

  const keyOf = (top: string, { path }: ScannedFile): string => (areFiles ? '' : relative(top, path));
  return {
    before: oldFiles.filter(mayMatter).map((file) => sideFileOf(file, keyOf(before, file), trees?.later(file.real))),
    after: newFiles.filter(mayMatter).map((file) => sideFileOf(file, keyOf(after, file), file.real)),
    installations: trees && (await findInstallations(trees, options)),
    pairsAnyName: areFiles,
  };
}

function treesOf(
  before: string,
  after: string,
  [oldFiles = [], newFiles = []]: ScannedFile[][],
  { exclude }: SidesOptions,
): Trees {
  const [oldTop, newTop] = [realPath(before), realPath(after)];
  // What lies above both directories, such as a base that they share, is the same for both.
  const shared = ancestors(newTop).find((directory) => isWithin(oldTop, directory)) ?? newTop;
  const across = (path: string, from: string, to: string): string => {
    const own = ancestors(from).findLast((directory) => directory !== shared && isWithin(directory, shared)) ?? from;
    return isWithin(path, own) ? join(to, relative(from, path)) : path;
  };
  const earlier = (path: string): string => across(path, newTop, oldTop);
  const later = (path: string): string => across(path, oldTop, newTop);
  const isChanged = memoize((path: string): boolean => !haveSameContent(earlier(path), path));

  const paths = [...oldFiles.map(({ real }) => later(real)), ...newFiles.map(({ real }) => real)];
  const above = ancestors(newTop).filter((directory) => !isWithin(shared, directory) && kustomizationIn(directory));
  const chartFiles = [join(newTop, 'Chart.yaml'), ...paths.filter((path) => path.endsWith('Chart.yaml'))];
  return {
    earlier,
    later,
    prepare: () => undefined,
    lendIgnoredInputs: () => undefined,
    describeEarlierFailure: (reason) => reason,
    isChanged,
    isInRun: inRunTest([after], exclude),
    shown: (path) =>
      DISK.has(path) || !DISK.has(earlier(path))
        ? join(after, relative(newTop, path))
        : join(before, relative(newTop, path)),
    kustomizations: [...new Set([...paths.filter(isKustomizationFile).map(dirname), ...above])],
    charts: chartsOf(chartFiles),
  };
}
