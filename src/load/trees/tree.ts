import memoize from 'lodash/memoize.js';
import { findFiles, type FindOptions, type Found } from './find-files.js';
import { excludedBy, excludedInside } from './ignored.js';

/** Where the files of a run come from: the disk with standard input, or a git revision. */
export interface Tree {
  find(paths: readonly string[]): Promise<Pick<Found, 'files' | 'ignored'>>;
  isExcluded(path: string, paths: readonly string[]): boolean;
  /** Set for a directory of objects, in which no file may be passed over. */
  everyFileCounts?: boolean;
}

export function workingTree(options: FindOptions): Tree {
  const filterFor = memoize((top: string) =>
    (options.everyFileCounts ? excludedInside : excludedBy)(options.exclude ?? [], top),
  );
  return {
    find: (paths) => findFiles(paths, options),
    isExcluded: (path, paths) => (options.exclude ?? []).length > 0 && paths.some((top) => filterFor(top)(path, false)),
    everyFileCounts: options.everyFileCounts,
  };
}
