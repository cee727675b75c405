import { existsSync } from 'node:fs';
import { dirname, join } from 'node:path';
import { isFolder, realPath } from '../files/paths.js';
import { git, splitNames } from './git.js';
import { listedTree, type FileTree } from './tree.js';

/** A commit of the git repository around some paths. All paths in it are absolute. */
export interface Revision {
  top: string;
  tree: FileTree;
  /** What differs between it and the working tree, in the whole repository. A submodule counts as one path. */
  changed: Set<string>;
  submodules: string[];
}

const SUBMODULE_MODE = '160000';
const LINK_MODE = '120000';

/** Throws a UsageError where git cannot find it. */
export function openRevision(revision: string, path: string): Revision {
  const start = isFolder(path) ? path : dirname(path);
  const top = git(
    existsSync(start) ? start : '.',
    ['rev-parse', '--show-toplevel'],
    `${path} is not in a git work tree`,
  )
    .toString()
    .trim();
  const commit = git(
    top,
    ['rev-parse', '--verify', '--end-of-options', `${revision}^{commit}`],
    `git has no revision ${revision}`,
  )
    .toString()
    .trim();
  const list = (...args: string[]): string[] => splitNames(git(top, args, `git cannot list the files of ${revision}`));
  const absolute = (name: string): string => join(realPath(top), name);

  const readers = new Map<string, () => Uint8Array>();
  const submodules: string[] = [];
  for (const row of list('ls-tree', '-r', '-z', commit)) {
    const [, mode, object = '', name = ''] = /^(\d+) \w+ (\w+)\t([^]*)$/.exec(row) ?? [];
    if (mode === SUBMODULE_MODE) submodules.push(absolute(name));
    else if (mode !== LINK_MODE)
      readers.set(absolute(name), () => git(top, ['cat-file', 'blob', object], `git cannot read ${name}`));
  }
  // git does not look at files that are marked assume-unchanged or skip-worktree, whose tag is not H.
  const unwatched = list('ls-files', '-v', '-z').flatMap((row) => (row.startsWith('H') ? [] : row.slice(2)));
  const changed = [
    ...list('diff', '--name-only', '--no-renames', '-z', commit, '--'),
    ...list('ls-files', '--others', '--exclude-standard', '-z'),
    ...unwatched.filter((name) => existsSync(absolute(name))),
  ];
  return {
    top: realPath(top),
    tree: listedTree(readers),
    changed: new Set(changed.map((name) => absolute(name.replace(/\/$/, '')))),
    submodules,
  };
}
