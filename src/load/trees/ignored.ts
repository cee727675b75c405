import { join, relative, resolve, sep } from 'node:path';
import ignore from 'ignore';
import { isDirectory } from '../../files/paths.js';
import { DISK, textOf } from '../../files/tree.js';
import { gitError, NO_GIT, NO_REPOSITORY, splitNames, tryGit } from './git.js';

/** Says whether a path is left out of a run. */
export type Filter = (path: string, isDirectory: boolean) => boolean;

/** Directories that hold other people's files. */
export const SKIPPED_DIRECTORIES: readonly string[] = ['.git', 'node_modules', 'vendor'];

/** What git ignores under a directory. Undefined where there is no git or no repository, or git ignores the directory itself. */
export function ignoredByGit(directory: string): Filter | undefined {
  const args = ['ls-files', '-z', '--others', '--ignored', '--exclude-standard', '--directory'];
  const { output, cause } = tryGit(directory, args);
  if (cause === NO_GIT || cause === NO_REPOSITORY) return undefined;
  // Whoever names an ignored directory wants it searched. git fails to list one that lies deep in another.
  const names = output && splitNames(output);
  if ((!names || names.includes('./')) && tryGit(directory, ['check-ignore', '--quiet', '.']).output) return undefined;
  if (!names) throw gitError('git cannot say which files it ignores', cause ?? '', directory, args);
  const ignored = new Set(names.map((name) => resolve(directory, name)));
  return (path) => ignored.has(resolve(path));
}

/** Adds the .gitignore of a directory to those above it, for where there is no git to ask. The nearest that has a say counts. */
export function ignoredByFile(directory: string, above: Filter | undefined): Filter {
  const text = textOf(join(directory, '.gitignore'), DISK);
  const rules = ignore({ ignorecase: false }).add(text);
  return (path, asDirectory) => {
    const below = relative(directory, path).replaceAll(sep, '/') + (asDirectory ? '/' : '');
    const { ignored, unignored } = ignore.isPathValid(below) ? rules.test(below) : { ignored: false, unignored: false };
    return ignored || (!unignored && above?.(path, asDirectory) === true);
  };
}

/** `patterns` are written as in .gitignore, relative to the current directory or to `top`. */
export function excludedBy(patterns: readonly string[], top: string): Filter {
  if (patterns.length === 0) return () => false;
  const filters = [resolve(), resolve(top)].map((base) => excludedBelow(base, patterns));
  return (path, asDirectory) => filters.some((filter) => filter(path, asDirectory));
}

function excludedBelow(base: string, patterns: readonly string[]): Filter {
  // A shell completes a path to `./a` or to an absolute one, and both mean that very place.
  const anchored = patterns.map((pattern) =>
    pattern.startsWith(base + sep) ? pattern.slice(base.length) : pattern.replace(/^\.\//, '/'),
  );
  const rules = ignore({ ignorecase: false }).add(anchored);
  return (path, asDirectory) => {
    const below = relative(base, path).replaceAll(sep, '/');
    return ignore.isPathValid(below) && rules.ignores(asDirectory ? `${below}/` : below);
  };
}

/** The same for paths that the user gave as objects, which are often excluded from the run itself. */
export function excludedInside(patterns: readonly string[], top: string): Filter {
  const isExcluded = excludedBy(patterns, top);
  return isExcluded(top, isDirectory(top)) ? excludedBelow(resolve(top), patterns) : isExcluded;
}
