import { readdirSync } from 'node:fs';
import { join } from 'node:path';
import { decodeLoosely } from './encoding.js';
import { isFile, isDirectory, isWithin } from './paths.js';
import { readBytes } from './read.js';

/** Files by their absolute paths: those on disk, or those in an archive. */
export interface FileTree {
  has(path: string): boolean;
  /** Undefined where it is not there or cannot be read. */
  read(path: string): Uint8Array | undefined;
  filesUnder(directory: string): string[];
}

export const DISK: FileTree = {
  has: isFile,
  read(path) {
    try {
      return isFile(path) ? readBytes({ path }) : undefined;
    } catch {
      return undefined;
    }
  },
  filesUnder(directory) {
    return isDirectory(directory) ? pathsUnder(directory).filter(isFile).toSorted() : [];
  },
};

/** Empty where the file is not there or cannot be read. */
export function textOf(path: string, tree: FileTree): string {
  return decodeLoosely(tree.read(path) ?? new Uint8Array());
}

/** Links to directories are not followed. Node's own recursion follows them from 22 on, also round in a circle. */
function pathsUnder(directory: string): string[] {
  return readdirSync(directory, { withFileTypes: true }).flatMap((entry) => {
    const path = join(directory, entry.name);
    return entry.isDirectory() ? pathsUnder(path) : [path];
  });
}

/** A tree of listed files, each read when it is asked for. */
export function listedTree(readers: ReadonlyMap<string, () => Uint8Array>): FileTree {
  return {
    has: (path) => readers.has(path),
    read: (path) => readers.get(path)?.(),
    filesUnder: (directory) => [...readers.keys()].filter((path) => isWithin(path, directory)).toSorted(),
  };
}
