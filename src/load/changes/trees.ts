import { basename, dirname, relative, sep } from 'node:path';
import { entryPath, isWithin, realPath } from '../../files/paths.js';
import { DISK } from '../../files/tree.js';
import { chartsAbove } from '../../sources/helm/chart/chart.js';
import type { Project } from '../builds/project.js';
import { excludedBy, SKIPPED_DIRECTORIES } from '../trees/ignored.js';

/** Two trees of files on disk that are compared. A path is absolute, and names a place in the second tree. */
export interface Trees {
  /** The same place in the first tree. Its files may only be there after `prepare`. */
  earlier(path: string): string;
  /** The reverse. */
  later(earlierPath: string): string;
  prepare(): void;
  /** Gives the first tree the inputs of a project that git ignores, such as its dependencies. `former` is its directory there. */
  lendIgnoredInputs(project: Project, former: string): void;
  /** Why a project does not build in the first tree, in words that the user can act on. */
  describeEarlierFailure(reason: string): string;
  isChanged(path: string): boolean;
  /** Whether the user asked about it. */
  isInRun(path: string): boolean;
  /** As the user would name it. */
  shown(path: string): string;
  /** The directories of the projects that may have changed, in either tree. */
  kustomizations: readonly string[];
  charts: readonly string[];
}

export function haveSameContent(earlierPath: string, path: string): boolean {
  const [was, is] = [DISK.read(earlierPath), DISK.read(path)];
  return was && is ? Buffer.compare(was, is) === 0 : was === is;
}

/** Whether the run would have found a file, had it not been deleted, replaced by a link, or dropped by git. */
export function inRunTest(paths: readonly string[], exclude: readonly string[]): (place: string) => boolean {
  const tops = paths.map((path) => ({
    places: [realPath(path), entryPath(path)],
    isExcluded: excludedBy(exclude, path),
  }));
  return (place) =>
    tops.some(({ places, isExcluded }) =>
      places.some((top) => {
        const isSkipped = relative(top, place)
          .split(sep)
          .some((step) => SKIPPED_DIRECTORIES.includes(step));
        return isWithin(place, top) && !isSkipped && !isExcluded(place, false);
      }),
    );
}

/** The outermost charts that some files are in, and those whose Chart.yaml is among them and is gone. */
export function chartsOf(files: readonly string[]): string[] {
  const gone = files.filter((file) => basename(file) === 'Chart.yaml' && !DISK.has(file)).map(dirname);
  return [...new Set([...files.flatMap((file) => chartsAbove(file, DISK).slice(-1)), ...gone])];
}
