import { isUtf8 } from 'node:buffer';
import { createReadStream, readdirSync, realpathSync, statSync } from 'node:fs';
import { join, resolve, sep } from 'node:path';
import { readStream, type Readable } from '../../files/read.js';
import { isWorkFile } from '../../files/work-files.js';
import { excludedBy, ignoredByFile, ignoredByGit, SKIPPED_FOLDERS, type Filter } from './ignored.js';

export interface FoundFile extends Readable {
  /** As the user would name it: the argument, and the way down from there. */
  path: string;
  /** Absolute, with links resolved. */
  real: string;
  /** Whether the user named this very file. */
  isNamed: boolean;
  /** Set where the name is not UTF-8, so that `path` only shows it and does not open it. */
  rawPath?: Buffer;
  /** Why it, or the folder that it stands for, cannot be opened. */
  error?: unknown;
}

export interface Found {
  files: FoundFile[];
  /** The journals, locks and staged files of other runs. */
  workFiles: string[];
}

export interface FindOptions {
  /** In the syntax of .gitignore. */
  exclude?: readonly string[];
  /** What the path `-` stands for. */
  stdin?: AsyncIterable<Uint8Array>;
}

/** Every file under the paths once, in a fixed order. Pipes are read at once. */
export async function findFiles(paths: readonly string[], { exclude = [], stdin }: FindOptions = {}): Promise<Found> {
  const walk = new Walk();
  for (const path of paths) {
    try {
      if (path === '-' && stdin) await walk.addPipe(path, stdin);
      else await walk.addNamed(path, excludedBy(exclude, path));
    } catch (error) {
      walk.addFailure(path, error, true);
    }
  }
  return { files: [...walk.files.values()], workFiles: walk.workFiles };
}

/** What git ignores, or outside any work tree what the .gitignore files that were met do. */
interface Ignored {
  byGit?: Filter;
  byFiles?: Filter;
}

class Walk {
  readonly files = new Map<string, FoundFile>();
  readonly workFiles: string[] = [];

  async addNamed(path: string, isExcluded: Filter): Promise<void> {
    const stats = statSync(path);
    if (stats.isDirectory()) this.addFolder(Buffer.from(path), { byGit: ignoredByGit(path) }, isExcluded, true);
    else if (isExcluded(path, false)) return;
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
  private addFolder(rawFolder: Buffer, inherited: Ignored, isExcluded: Filter, isTop = false): void {
    const folder = rawFolder.toString();
    const entries = readdirSync(rawFolder, { withFileTypes: true, encoding: 'buffer' });
    const has = (name: string): boolean => entries.some((entry) => entry.name.toString() === name);
    // A repository inside another has its own rules, and none of the outer one's.
    const ignored: Ignored = has('.git') && !isTop ? { byGit: ignoredByGit(folder) } : { ...inherited };
    if (!ignored.byGit && has('.gitignore')) ignored.byFiles = ignoredByFile(folder, ignored.byFiles);
    const isIgnored = ignored.byGit ?? ignored.byFiles;

    for (const entry of entries.toSorted((a, b) => Buffer.compare(a.name, b.name))) {
      const name = entry.name.toString();
      const path = join(folder, name);
      const rawPath = Buffer.concat([rawFolder, Buffer.from(sep), entry.name]);
      const isFolder = entry.isDirectory();
      if (isWorkFile(name)) {
        this.workFiles.push(path);
        continue;
      }
      if (SKIPPED_FOLDERS.includes(name) || isIgnored?.(path, isFolder) || isExcluded(path, isFolder)) continue;
      try {
        if (isFolder) this.addFolder(rawPath, ignored, isExcluded);
        else if (entry.isFile() || isLinkToFile(rawPath)) this.addFile(path, rawPath);
      } catch (error) {
        this.addFailure(path, error, false);
      }
    }
  }

  private addFile(path: string, rawPath: Buffer): void {
    if (isUtf8(rawPath)) this.add({ path, real: realpathSync.native(path), isNamed: false });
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
