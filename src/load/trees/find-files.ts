import { isUtf8 } from 'node:buffer';
import { createReadStream, readdirSync, realpathSync, statSync, type Dirent } from 'node:fs';
import { join, resolve, sep } from 'node:path';
import once from 'lodash/once.js';
import { readStream, type Readable } from '../../files/read.js';
import { isWorkFile } from '../../files/work-files.js';
import type { IgnoredFile, Reason } from '../../report/account.js';
import {
  excludedBy,
  excludedInside,
  ignoredByFile,
  ignoredByGit,
  SKIPPED_DIRECTORIES,
  type Filter,
} from './ignored.js';

export interface FoundFile extends Readable {
  /** As the user would name it: the argument, and the way down from there. */
  path: string;
  /** Absolute, with links resolved. */
  real: string;
  /** Whether the user named this very file. */
  isNamed: boolean;
  /** Set where the name is not UTF-8, so that `path` only shows it and does not open it. */
  rawPath?: Buffer;
  /** Why it, or the directory that it stands for, cannot be opened. */
  error?: unknown;
}

export interface Found {
  files: FoundFile[];
  ignored: IgnoredFile[];
  /** The journals, locks and staged files of other runs. */
  workFiles: string[];
}

export interface FindOptions {
  /** In the syntax of .gitignore. */
  exclude?: readonly string[];
  /** What the path `-` stands for. */
  stdin?: AsyncIterable<Uint8Array>;
  /** For a directory of objects: what git ignores counts too, and so does what lies behind a symlink. */
  everyFileCounts?: boolean;
}

/** What git and file managers leave in any directory, and our own settings. */
const HOUSEKEEPING = /^\.(git(ignore|attributes|keep|modules)|keep|DS_Store|crd-migrate\.yaml)$/;

/** Every file under the paths once, in a fixed order. Pipes are read at once. */
export async function findFiles(paths: readonly string[], options: FindOptions = {}): Promise<Found> {
  const { exclude = [], stdin, everyFileCounts = false } = options;
  const walk = new Walk(everyFileCounts);
  for (const path of paths) {
    try {
      if (path === '-' && stdin) await walk.addPipe(path, stdin);
      else await walk.addNamed(path, (everyFileCounts ? excludedInside : excludedBy)(exclude, path));
    } catch (error) {
      walk.addFailure(path, error, true);
    }
  }
  return { files: [...walk.files.values()], ignored: walk.ignored, workFiles: walk.workFiles };
}

/** What git ignores, or outside any work tree what the .gitignore files that were met do. */
interface Ignored {
  byGit?: Filter;
  byFiles?: Filter;
}

class Walk {
  readonly files = new Map<string, FoundFile>();
  readonly ignored: IgnoredFile[] = [];
  readonly workFiles: string[] = [];
  private readonly visited = new Set<string>();

  constructor(private readonly everyFileCounts: boolean) {}

  async addNamed(path: string, isExcluded: Filter): Promise<void> {
    const stats = statSync(path);
    if (stats.isDirectory()) this.addDirectory(Buffer.from(path), {}, isExcluded, true);
    else if (!this.everyFileCounts && isExcluded(path, false)) this.ignored.push({ path, reason: 'excluded' });
    else if (stats.isFile()) this.add({ path, real: realpathSync.native(path), isNamed: true });
    else await this.addPipe(path, createReadStream(path));
  }

  async addPipe(path: string, stream: AsyncIterable<Uint8Array>): Promise<void> {
    this.add({ path, real: resolve(path), isNamed: true, bytes: await readStream(stream) });
  }

  addFailure(path: string, error: unknown, isNamed: boolean): void {
    this.add({ path, real: resolve(path), isNamed, error });
  }

  private add(file: FoundFile): void {
    const known = this.files.get(file.real);
    this.files.set(file.real, known ? { ...known, isNamed: known.isNamed || file.isNamed } : file);
  }

  /** Names are read as bytes, since a file whose name is not UTF-8 can be opened in no other way. */
  private addDirectory(rawDirectory: Buffer, inherited: Ignored, isExcluded: Filter, isTop = false): void {
    const directory = rawDirectory.toString();
    if (this.everyFileCounts && !this.isFirstVisit(rawDirectory)) return;
    const entries = readdirSync(rawDirectory, { withFileTypes: true, encoding: 'buffer' });
    const realDirectory = once(() => realpathSync.native(directory));
    const has = (name: string): boolean => entries.some((entry) => entry.name.toString() === name);
    // A repository inside another has its own rules, and none of the outer one's.
    const asksGit = (isTop || has('.git')) && !this.everyFileCounts;
    const ignored: Ignored = asksGit ? { byGit: ignoredByGit(directory) } : { ...inherited };
    if (!ignored.byGit && has('.gitignore')) ignored.byFiles = ignoredByFile(directory, ignored.byFiles);
    const isIgnored = ignored.byGit ?? ignored.byFiles;

    for (const entry of entries.toSorted((a, b) => Buffer.compare(a.name, b.name))) {
      const name = entry.name.toString();
      const path = join(directory, name);
      const rawPath = Buffer.concat([rawDirectory, Buffer.from(sep), entry.name]);
      if (isWorkFile(name)) {
        this.workFiles.push(path);
        continue;
      }
      if (name === '.git') continue;
      const reason = isExcluded(path, entry.isDirectory()) ? 'excluded' : this.reasonToIgnore(path, entry, isIgnored);
      try {
        if (reason) this.ignored.push({ path, reason });
        else if (entry.isFile() || isLinkToFile(rawPath))
          this.addFile(path, rawPath, () => (entry.isFile() ? join(realDirectory(), name) : realpathSync.native(path)));
        else if (entry.isDirectory() || this.everyFileCounts) this.addDirectory(rawPath, ignored, isExcluded);
        else this.ignored.push({ path, reason: entry.isSymbolicLink() ? 'symlink' : 'not-a-manifest' });
      } catch (error) {
        this.addFailure(path, error, false);
      }
    }
  }

  private reasonToIgnore(path: string, entry: Dirent<Buffer>, isIgnored: Filter | undefined): Reason | undefined {
    const name = entry.name.toString();
    if (this.everyFileCounts) return HOUSEKEEPING.test(name) ? 'not-a-manifest' : undefined;
    if (SKIPPED_DIRECTORIES.includes(name)) return 'vendored';
    return isIgnored?.(path, entry.isDirectory()) ? 'git-ignored' : undefined;
  }

  /** A symlink may lead round in a circle. */
  private isFirstVisit(rawDirectory: Buffer): boolean {
    const real = realpathSync.native(rawDirectory);
    return !this.visited.has(real) && Boolean(this.visited.add(real));
  }

  private addFile(path: string, rawPath: Buffer, realPathOf: () => string): void {
    if (isUtf8(rawPath)) this.add({ path, real: realPathOf(), isNamed: false });
    else this.add({ path, real: resolve(rawPath.toString('latin1')), isNamed: false, rawPath });
  }
}

function isLinkToFile(path: Buffer): boolean {
  try {
    return statSync(path).isFile();
  } catch {
    // A link that leads nowhere, or round in a circle, holds nothing.
    return false;
  }
}
