import { existsSync } from 'node:fs';
import { join } from 'node:path';
import memoize from 'lodash/memoize.js';
import uniq from 'lodash/uniq.js';
import { ancestors, realPath } from '../../files/paths.js';
import { isKustomizationFile } from '../../sources/kustomize/model/kustomization.js';
import { findFiles, type FindOptions, type Found } from './find-files.js';
import { splitNames, tryGit } from './git.js';
import { excludedBy, excludedInside } from './ignored.js';

/** Where the files of a run come from: the disk with standard input, or a git revision. */
export interface Tree {
  find(paths: readonly string[]): Promise<Pick<Found, 'files' | 'ignored'>>;
  isExcluded(path: string, paths: readonly string[]): boolean;
  /** Those of the whole repository that the paths are in. */
  kustomizationFiles(paths: readonly string[]): string[];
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
    kustomizationFiles,
    everyFileCounts: options.everyFileCounts,
  };
}

/** Without git's answer, a patch is judged as a whole object or counted as skipped, as it is outside any repository. */
function kustomizationFiles(paths: readonly string[]): string[] {
  const reals = paths.map(realPath);
  const tops = reals.flatMap((real) => ancestors(real).find((directory) => existsSync(join(directory, '.git'))) ?? []);
  return uniq(tops)
    .filter((top) => !reals.includes(top))
    .flatMap((top) => {
      const { output } = tryGit(top, [
        'ls-files',
        '-z',
        '--cached',
        '--others',
        '--exclude-standard',
        '*ustomization*',
      ]);
      return (output ? splitNames(output) : []).map((name) => join(top, name)).filter(isKustomizationFile);
    });
}
