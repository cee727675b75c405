import { copyFileSync, existsSync, lstatSync, mkdirSync, readdirSync } from 'node:fs';
import { dirname, join, relative } from 'node:path';
import { ancestors, isFile, isDirectory, isWithin, realPath } from '../../files/paths.js';
import { makeTemporaryDirectory, removeTemporaryDirectory } from '../../files/temporary.js';
import { git, gitError, nearestDirectory, splitNames, tryGit } from './git.js';

const SUBMODULE_MODE = '160000';
const LINK_MODE = '120000';

interface Entry {
  mode: string;
  object: string;
}

/** A commit of the git repository around some paths. All paths are absolute, and name places in the working tree. */
export class Revision {
  readonly top: string;
  /** What differs between it and the working tree, in the whole repository. A submodule counts as one path. */
  readonly changed: Set<string>;
  /** The files that a sparse checkout leaves out of the working tree, which still has them as far as git is concerned. */
  readonly leftOut: Set<string>;
  /** The submodules, and the files that have changed, which could not be checked out. Each has its cause. */
  readonly unavailable = new Map<string, string>();
  private readonly commit: string;
  private readonly entries: Map<string, Entry>;
  private scratch: string | undefined;
  private isWhole = false;

  /** Throws a UsageError where git cannot find it. */
  constructor(
    readonly name: string,
    path: string,
  ) {
    const top = git(nearestDirectory(path), ['rev-parse', '--show-toplevel'], `cannot compare ${path} with ${name}`);
    this.top = realPath(top.toString().trim());
    this.commit = findCommit(this.top, name);
    this.entries = entriesOf(this.top, this.list('ls-tree', '-r', '-z', this.commit));

    // git does not look at files that are marked assume-unchanged or skip-worktree, whose tag is not H.
    const unwatched = this.list('ls-files', '-v', '-z').filter((row) => !row.startsWith('H'));
    const pathOf = (row: string): string => join(this.top, row.slice(2));
    this.leftOut = new Set(unwatched.filter((row) => /^s/i.test(row) && !existsSync(pathOf(row))).map(pathOf));
    const names = [
      ...this.list(
        'diff',
        '--name-only',
        '--no-renames',
        '--no-ext-diff',
        '--ignore-submodules=none',
        '-z',
        this.commit,
        '--',
      ),
      ...this.list('ls-files', '--others', '--exclude-standard', '-z'),
    ];
    this.changed = new Set([
      ...names.map((each) => join(this.top, each.replace(/\/$/, ''))),
      ...unwatched.map(pathOf).filter(existsSync),
    ]);
  }

  /** Where a path of the working tree is among the files that have been checked out. */
  placeOf(path: string): string {
    this.scratch ??= makeTemporaryDirectory();
    return join(this.scratch, 'tree', relative(this.top, path));
  }

  /** The reverse. */
  inWorkingTree(checkedOut: string): string {
    return join(this.top, relative(this.placeOf(this.top), checkedOut));
  }

  /** Whether it has the file, or a submodule that may hold it. */
  has(path: string): boolean {
    return ancestors(path).some((each) => this.entries.has(each));
  }

  /** Whether a file of the working tree is neither in the commit nor new to git. */
  isIgnored(path: string): boolean {
    const isNew = ancestors(path).some((each) => this.changed.has(each));
    return isWithin(path, this.top) && !this.has(path) && !isNew && isFile(path);
  }

  hasAnyUnder(path: string): boolean {
    return [...this.entries.keys()].some((each) => isWithin(each, path) || isWithin(path, each));
  }

  /** Whether it is a link or a submodule, in the commit or now. What is behind such a path has other paths. */
  leadsElsewhere(path: string): boolean {
    const mode = this.entries.get(path)?.mode;
    const stats = lstatSync(path, { throwIfNoEntry: false });
    return (
      mode === LINK_MODE || mode === SUBMODULE_MODE || stats?.isSymbolicLink() === true || stats?.isDirectory() === true
    );
  }

  /** Whether the working tree has an empty directory where the index has a submodule. */
  isEmptySubmodule(path: string): boolean {
    return isDirectory(path) && readdirSync(path).length === 0;
  }

  /** Has git write these files of the commit, or all, through its filters and with its links and submodules. */
  checkOut(paths?: readonly string[]): void {
    if (this.isWhole) return;
    this.isWhole = paths === undefined;
    const wanted = paths?.filter((path) => this.entries.has(path)) ?? [...this.entries.keys()];
    if (wanted.length === 0) return;
    git(this.top, ['read-tree', this.commit], `cannot read ${this.name}`, this.withOwnIndex());
    if (this.write(wanted) !== undefined)
      this.writeEach(wanted.filter((path) => this.entries.get(path)?.mode !== SUBMODULE_MODE));
    if (this.isWhole) this.checkOutSubmodules(this.entries);
  }

  /** What a file that is left out would hold. */
  readLeftOut(path: string): Uint8Array {
    const name = relative(this.top, path);
    return git(this.top, ['cat-file', '--filters', `:0:${name}`], `cannot read ${name}`);
  }

  /** Every file that git knows of in the working tree, or that it does not ignore. */
  listPresent(): string[] {
    return this.list('ls-files', '-z', '--cached', '--others', '--exclude-standard').map((name) =>
      join(this.top, name),
    );
  }

  isLink(path: string): boolean {
    return this.entries.get(path)?.mode === LINK_MODE;
  }

  /** The links of the commit that now lead to one of the paths, or to a directory above one. */
  linksTo(paths: readonly string[]): string[] {
    const links = [...this.entries.keys()].filter((path) => this.isLink(path));
    const targets = new Set(links.length > 0 ? paths.flatMap(ancestors) : []);
    return links.filter((link) => targets.has(realPath(link)));
  }

  /** What the commit and the index have at a path. */
  describe(path: string): string {
    return [
      this.entries.get(path)?.object,
      ...this.list('ls-files', '--stage', '-z', '--', `:(literal)${path}`),
    ].join();
  }

  close(): void {
    if (this.scratch) removeTemporaryDirectory(this.scratch);
  }

  /** Returns why git failed, if it did. */
  private write(paths: readonly string[]): string | undefined {
    const input = paths.map((path) => relative(this.top, path)).join('\0');
    const args = [...checkoutArguments(this.placeOf(this.top)), '-z', '--stdin'];
    return tryGit(this.top, args, { ...this.withOwnIndex(), input }).cause;
  }

  /** git stops at the first file that it cannot write, which may have nothing to do with CRDs. */
  private writeEach(paths: readonly string[]): void {
    for (const path of paths) {
      if (!this.changed.has(path) && !this.isLink(path) && isFile(path)) {
        mkdirSync(dirname(this.placeOf(path)), { recursive: true });
        copyFileSync(path, this.placeOf(path));
        continue;
      }
      const cause = this.write([path]);
      if (cause !== undefined) this.unavailable.set(path, cause);
    }
  }

  private checkOutSubmodules(entries: ReadonlyMap<string, Entry>): void {
    for (const [path, { mode, object }] of entries) {
      if (mode !== SUBMODULE_MODE) continue;
      const target = this.placeOf(path);
      mkdirSync(target, { recursive: true });
      // One that is no longer checked out may still have its objects in the repository.
      const [kept = ''] = this.list('rev-parse', '--git-path', `modules/${relative(this.top, path)}`);
      const location = [
        `--git-dir=${existsSync(join(path, '.git')) ? join(path, '.git') : kept.trim()}`,
        `--work-tree=${target}`,
      ];
      const run = (args: string[]): Buffer | undefined =>
        tryGit(this.top, [...location, ...args], this.withOwnIndex()).output;
      const listing =
        run(['read-tree', object]) &&
        run([...checkoutArguments(target), '--all']) &&
        run(['ls-tree', '-r', '-z', '--full-tree', object]);
      if (listing) this.checkOutSubmodules(entriesOf(path, splitNames(listing)));
      else this.unavailable.set(path, 'its history is not here');
    }
  }

  private withOwnIndex(): { index: string } {
    return { index: join(dirname(this.placeOf(this.top)), 'index') };
  }

  private list(...args: string[]): string[] {
    return splitNames(git(this.top, args, `cannot list the files of ${this.name}`));
  }
}

function entriesOf(top: string, rows: readonly string[]): Map<string, Entry> {
  return new Map(
    rows.map((row) => {
      const [, mode = '', object = '', name = ''] = /^(\d+) \w+ (\w+)\t([^]*)$/.exec(row) ?? [];
      return [join(top, name), { mode, object }];
    }),
  );
}

function checkoutArguments(directory: string): string[] {
  return ['-c', 'core.symlinks=true', 'checkout-index', '--force', `--prefix=${directory}/`];
}

function findCommit(top: string, name: string): string {
  const args = ['rev-parse', '--verify', '--end-of-options', `${name}^{commit}`];
  const { output, cause } = tryGit(top, args);
  if (output) return output.toString().trim();
  // A hook runs on the first commit too, where everything is new.
  const hasNoCommit = name === 'HEAD' && tryGit(top, ['rev-list', '--max-count=1', '--all']).output?.length === 0;
  if (hasNoCommit)
    return git(top, ['hash-object', '-t', 'tree', '--stdin'], 'cannot read HEAD', { input: '' }).toString().trim();
  const isShallow = tryGit(top, ['rev-parse', '--is-shallow-repository']).output?.toString().trim() === 'true';
  const hint = '; this clone is shallow, so fetch it, or check out with the whole history (fetch-depth: 0)';
  throw gitError(`cannot read the revision ${name}`, cause + (isShallow ? hint : ''), top, args);
}
