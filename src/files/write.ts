import {
  accessSync,
  chmodSync,
  chownSync,
  closeSync,
  constants,
  fsync,
  openSync,
  readFileSync,
  renameSync,
  rmSync,
  statSync,
  unlinkSync,
  writeFileSync,
} from 'node:fs';
import { dirname, relative } from 'node:path';
import { promisify } from 'node:util';
import { causeOf, hashOf } from './encoding.js';
import { withLocks } from './lock.js';
import { isFile } from './paths.js';
import { JOURNAL, STAGED, UnfinishedWrite, WriteError } from './work-files.js';

const flush = promisify(fsync);

export interface Write {
  /** Absolute, with links resolved, so that a link stays a link. */
  target: string;
  bytes: Uint8Array;
  /** The hash that the target must still have. Undefined where whatever is there may be replaced. */
  expected: string | undefined;
  /** Set where nothing may be there yet. */
  isNew?: boolean;
  /** In place of the mode that the target has. */
  mode?: number;
}

/**
 * Writes all files or none. Each is staged beside its target and then renamed over it. Several are first listed in
 * a journal, from which the next run completes the renames if the process dies between them.
 */
export async function writeTogether(writes: readonly Write[]): Promise<void> {
  const targets = writes.map(({ target }) => target);
  const journal = targets.length > 1 ? `${targets[0]}${JOURNAL}` : undefined;
  await withLocks(targets, async () => {
    // A killed run may have staged these files and renamed some. What it left must not be thrown away in vain.
    if (journal) checkUnchanged(writes);
    try {
      for (const write of writes) await stage(write);
      checkUnchanged(writes);
      if (journal) await writeJournal(journal, writes);
    } catch (error) {
      for (const target of journal ? [...targets, journal] : targets) discard(target + STAGED);
      throw error;
    }
    commitAll(targets, journal);
  });
}

function commitAll(targets: readonly string[], journal: string | undefined): void {
  for (const [index, target] of targets.entries()) {
    try {
      renameSync(target + STAGED, target);
    } catch (error) {
      if (journal) throw new UnfinishedWrite(target, causeOf(error), targets.slice(0, index));
      discard(target + STAGED);
      throw new WriteError(target, causeOf(error));
    }
  }
  if (journal) rmSync(journal);
}

function checkUnchanged(writes: readonly Write[]): void {
  for (const { target, expected, isNew } of writes) {
    if (isNew ? isFile(target) : expected !== undefined && !hasHash(target, expected))
      throw new WriteError(target, 'it changed during the run');
  }
}

async function writeJournal(journal: string, writes: readonly Write[]): Promise<void> {
  const files = writes.map(({ target, expected, bytes }) => ({
    path: relative(dirname(journal), target),
    expected,
    written: hashOf(bytes),
  }));
  await stage({ target: journal, bytes: Buffer.from(JSON.stringify({ version: 1, files })), expected: undefined });
  commit(journal);
}

async function stage({ target, bytes, expected, mode: given }: Write): Promise<void> {
  try {
    const old = statSync(target, { throwIfNoEntry: false });
    if (old && expected !== undefined) {
      // A rename would go through, even for the superuser, but the file was marked to be left alone.
      if ((old.mode & 0o222) === 0) throw new Error('it is read-only');
      accessSync(target, constants.W_OK);
    }
    const staged = target + STAGED;
    discard(staged);
    const mode = given ?? old?.mode;
    await createOnDisk(staged, bytes, mode);
    if (old && process.getuid?.() === 0) chownSync(staged, old.uid, old.gid);
    if (mode !== undefined) chmodSync(staged, mode);
  } catch (error) {
    throw new WriteError(target, causeOf(error));
  }
}

/** Only the flush waits for the disk. The other steps take less time than handing them to another thread would. */
async function createOnDisk(path: string, bytes: Uint8Array, mode: number | undefined): Promise<void> {
  const descriptor = openSync(path, 'wx', mode);
  try {
    writeFileSync(descriptor, bytes);
    await flush(descriptor);
  } finally {
    closeSync(descriptor);
  }
}

export function commit(target: string): void {
  try {
    renameSync(target + STAGED, target);
  } catch (error) {
    throw new WriteError(target, causeOf(error));
  }
}

function discard(path: string): void {
  try {
    unlinkSync(path);
  } catch {
    // Mostly it is not there. Otherwise the write that follows, or that just failed, says what is wrong.
  }
}

export function hasHash(path: string, hash: string): boolean {
  return isFile(path) && hashOf(readFileSync(path)) === hash;
}
