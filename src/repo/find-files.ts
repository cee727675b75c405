import { existsSync, readdirSync, readFileSync, realpathSync, statSync } from 'node:fs';
import { dirname, join, relative, resolve, sep } from 'node:path';
import ignore, { type Ignore } from 'ignore';
import { STAGED } from './write.js';

export interface FoundFile {
  /** As the user would name it: the argument, and the way down from there. */
  path: string;
  /** Absolute, with links resolved. */
  real: string;
  /** Whether the user named this very file. */
  isExplicit: boolean;
  error?: unknown;
}

interface Rules {
  base: string;
  patterns: Ignore;
}

const SKIPPED_FOLDERS = new Set(['.git', 'node_modules', 'vendor']);

/** Every file under the paths once, in a fixed order. `exclude` has the syntax of `.gitignore`. */
export function findFiles(paths: readonly string[], exclude: readonly string[] = [], skipFolder?: string): FoundFile[] {
  const found = new Map<string, FoundFile>();
  const add = (path: string, isExplicit: boolean, error?: unknown): void => {
    const real = error || !statSync(path).isFile() ? resolve(path) : realpathSync.native(path);
    if (!found.has(real)) found.set(real, { path, real, isExplicit, error });
  };

  const walk = (folder: string, inherited: Rules[], excluded: Rules[]): void => {
    const gitRules = [...inherited, ...rulesIn(resolve(folder), '.gitignore')];
    for (const entry of readdirSync(folder, { withFileTypes: true }).sort((a, b) => (a.name < b.name ? -1 : 1))) {
      const path = join(folder, entry.name);
      const isFolder = entry.isDirectory();
      if (entry.name.endsWith(STAGED)) continue;
      if (isIgnored(gitRules, path, isFolder) || excluded.some((rules) => isIgnored([rules], path, isFolder))) continue;
      try {
        if (isFolder && !SKIPPED_FOLDERS.has(entry.name) && resolve(path) !== skipFolder)
          walk(path, gitRules, excluded);
        else if (entry.isFile() || (entry.isSymbolicLink() && existsSync(path) && statSync(path).isFile()))
          add(path, false);
      } catch (error) {
        add(path, false, error);
      }
    }
  };

  for (const path of paths) {
    const excluded = exclude.length > 0 ? [resolve(), resolve(path)].map((base) => excludeRules(base, exclude)) : [];
    try {
      if (statSync(path).isDirectory())
        walk(
          path,
          rulesAbove(resolve(path)).filter((rules) => !isIgnored([rules], path, true)),
          excluded,
        );
      else if (!isIgnored(excluded, path, false)) add(path, true);
    } catch (error) {
      add(path, true, error);
    }
  }
  return [...found.values()];
}

/** A shell completes a path to `./a` or to an absolute one, and both mean that very place. */
function excludeRules(base: string, exclude: readonly string[]): Rules {
  const anchored = exclude.map((pattern) =>
    pattern.startsWith(base + sep) ? pattern.slice(base.length) : pattern.replace(/^\.\//, '/'),
  );
  return { base, patterns: ignore({ ignorecase: false }).add(anchored) };
}

/** As in git, the deepest file that speaks of a path decides. */
function isIgnored(rules: readonly Rules[], path: string, isFolder: boolean): boolean {
  for (const { base, patterns } of rules.toReversed()) {
    const below = relative(base, path).replaceAll(sep, '/');
    if (!ignore.isPathValid(below)) continue;
    const { ignored, unignored } = patterns.test(isFolder ? `${below}/` : below);
    if (ignored || unignored) return ignored;
  }
  return false;
}

function rulesIn(base: string, name: string): Rules[] {
  const file = join(base, name);
  return existsSync(file) ? [{ base, patterns: ignore({ ignorecase: false }).add(readFileSync(file, 'utf8')) }] : [];
}

/** The rules of the git work tree that `folder` is in, from its top down to the parent of `folder`. */
function rulesAbove(folder: string): Rules[] {
  const top = ancestors(folder).find((above) => existsSync(join(above, '.git')));
  if (top === undefined) return [];
  const between = ancestors(folder)
    .slice(1)
    .filter((above) => above.length >= top.length)
    .toReversed();
  return [...rulesIn(top, '.git/info/exclude'), ...between.flatMap((above) => rulesIn(above, '.gitignore'))];
}

/** The path itself, then each folder above it. */
export function ancestors(path: string): string[] {
  return dirname(path) === path ? [path] : [path, ...ancestors(dirname(path))];
}
