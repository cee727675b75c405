import { join, relative, resolve, sep } from 'node:path';
import ignore from 'ignore';
import { DISK, textOf } from '../../files/tree.js';
import { splitNames, tryGit } from './git.js';

/** Says whether a path is left out of a run. */
export type Filter = (path: string, isFolder: boolean) => boolean;

/** Folders that hold other people's files. */
export const SKIPPED_FOLDERS: readonly string[] = ['.git', 'node_modules', 'vendor'];

/** What git ignores under a folder. Undefined where git cannot say, or ignores the folder itself. */
export function ignoredByGit(folder: string): Filter | undefined {
  const listing = tryGit(folder, ['ls-files', '-z', '--others', '--ignored', '--exclude-standard', '--directory']);
  if (!listing) return undefined;
  const names = splitNames(listing);
  // Whoever names an ignored folder wants it searched.
  if (names.includes('./') && tryGit(folder, ['check-ignore', '--quiet', '.'])) return undefined;
  const ignored = new Set(names.map((name) => resolve(folder, name)));
  return (path) => ignored.has(resolve(path));
}

/** Adds the .gitignore of a folder to those above it, for where there is no git to ask. The nearest that has a say counts. */
export function ignoredByFile(folder: string, above: Filter | undefined): Filter {
  const text = textOf(join(folder, '.gitignore'), DISK);
  const rules = ignore({ ignorecase: false }).add(text);
  return (path, isFolder) => {
    const below = relative(folder, path).replaceAll(sep, '/') + (isFolder ? '/' : '');
    const { ignored, unignored } = ignore.isPathValid(below) ? rules.test(below) : { ignored: false, unignored: false };
    return ignored || (!unignored && above?.(path, isFolder) === true);
  };
}

/** `patterns` are written as in .gitignore, relative to the current folder or to `top`. */
export function excludedBy(patterns: readonly string[], top: string): Filter {
  if (patterns.length === 0) return () => false;
  const filters = [resolve(), resolve(top)].map((base) => excludedBelow(base, patterns));
  return (path, isFolder) => filters.some((filter) => filter(path, isFolder));
}

function excludedBelow(base: string, patterns: readonly string[]): Filter {
  // A shell completes a path to `./a` or to an absolute one, and both mean that very place.
  const anchored = patterns.map((pattern) =>
    pattern.startsWith(base + sep) ? pattern.slice(base.length) : pattern.replace(/^\.\//, '/'),
  );
  const rules = ignore({ ignorecase: false }).add(anchored);
  return (path, isFolder) => {
    const below = relative(base, path).replaceAll(sep, '/');
    return ignore.isPathValid(below) && rules.ignores(isFolder ? `${below}/` : below);
  };
}
