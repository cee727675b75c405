import {
  accessSync,
  chmodSync,
  chownSync,
  constants,
  readFileSync,
  renameSync,
  rmSync,
  statSync,
  unlinkSync,
  writeFileSync,
} from 'node:fs';
import { dirname, relative } from 'node:path';
import { causeOf, hashOf } from './encoding.js';
import { withLocks } from './lock.js';
import { isFile } from './paths.js';
import { JOURNAL, STAGED, WriteError } from './work-files.js';

export interface Write {
  /** Absolute, with links resolved, so that a link stays a link. */
  target: string;
  bytes: Uint8Array;
  /** The hash that the target must still have. Undefined where whatever is there may be replaced. */
  expected: string | undefined;
}

/**
 * Writes all files or none. Each is staged beside its target and then renamed over it. Several are first listed in
 * a journal, from which the next run completes the renames if the process dies between them.
 */
export function writeTogether(writes: readonly Write[]): void {
  const targets = writes.map(({ target }) => target);
  const journal = targets.length > 1 ? `${targets[0]}${JOURNAL}` : undefined;
  withLocks(targets, () => {
    // Checked before anything is staged, so that what a killed run staged for these files is not thrown away in vain.
    for (const { target, expected } of writes) {
      if (expected !== undefined && !hasHash(target, expected))
        throw new WriteError(target, 'it changed during the run');
    }
    try {
      for (const write of writes) stage(write);
      if (journal) writeJournal(journal, writes);
    } catch (error) {
      for (const target of journal ? [...targets, journal] : targets) discard(target + STAGED);
      throw error;
    }
    for (const target of targets) commit(target);
    if (journal) rmSync(journal);
  });
}

function writeJournal(journal: string, writes: readonly Write[]): void {
  const files = writes.map(({ target, expected, bytes }) => ({
    path: relative(dirname(journal), target),
    expected,
    written: hashOf(bytes),
  }));
  stage({ target: journal, bytes: Buffer.from(JSON.stringify({ version: 1, files })), expected: undefined });
  commit(journal);
}

function stage({ target, bytes, expected }: Write): void {
  try {
    const old = statSync(target, { throwIfNoEntry: false });
    if (old && expected !== undefined) {
      // A rename would go through, even for the superuser, but the file was marked to be left alone.
      if ((old.mode & 0o222) === 0) throw new Error('it is read-only');
      accessSync(target, constants.W_OK);
    }
    const staged = target + STAGED;
    discard(staged);
    writeFileSync(staged, bytes, { flag: 'wx', mode: old?.mode, flush: true });
    if (!old) return;
    if (process.getuid?.() === 0) chownSync(staged, old.uid, old.gid);
    chmodSync(staged, old.mode);
  } catch (error) {
    throw new WriteError(target, causeOf(error));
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
