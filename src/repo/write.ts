import {
  accessSync,
  chmodSync,
  chownSync,
  constants,
  existsSync,
  mkdirSync,
  readFileSync,
  renameSync,
  rmSync,
  statSync,
  unlinkSync,
  writeFileSync,
} from 'node:fs';
import { dirname, relative, resolve } from 'node:path';
import * as z from 'zod/mini';
import { causeOf, hashOf } from './encoding.js';

export interface Write {
  /** Absolute, with links resolved, so that a link stays a link. */
  target: string;
  bytes: Uint8Array;
  /** The hash that the target must still have. Undefined where whatever is there may be replaced. */
  expected: string | undefined;
}

export class WriteError extends Error {
  constructor(
    readonly target: string,
    cause: string,
  ) {
    super(`not written: ${cause}`);
  }
}

// Fixed names, so that the next run finds what a killed one left.
export const STAGED = '.crd-migrate-new';
export const JOURNAL = '.crd-migrate-journal';

const journalShape = z.object({
  version: z.literal(1),
  files: z.array(z.object({ path: z.string(), expected: z.optional(z.string()) })),
});

/**
 * Writes all files or none. Each is staged beside its target and then renamed over it. Several are first listed in
 * a journal, from which `finishWrites` completes the renames if the process dies between them.
 */
export function writeTogether(writes: readonly Write[]): void {
  const journal = writes.length > 1 ? `${writes[0]?.target}${JOURNAL}` : undefined;
  let current = '';
  try {
    for (const write of writes) {
      current = write.target;
      stage(write);
    }
    for (const { target, expected } of writes) {
      current = target;
      if (!isAsExpected(target, expected)) throw new Error('it changed during the run');
    }
    if (journal) {
      const files = writes.map(({ target, expected }) => ({ path: relative(dirname(journal), target), expected }));
      stage({ target: journal, bytes: Buffer.from(JSON.stringify({ version: 1, files })), expected: undefined });
      renameSync(journal + STAGED, journal);
    }
  } catch (error) {
    for (const target of [...writes.map((write) => write.target), ...(journal ? [journal] : [])])
      discard(target + STAGED);
    throw new WriteError(current, causeOf(error));
  }
  for (const { target } of writes) commit(target);
  if (journal) rmSync(journal);
}

/** Completes the writes of a run that was killed. */
export function finishWrites(journal: string): void {
  let files: z.infer<typeof journalShape>['files'];
  try {
    ({ files } = journalShape.parse(JSON.parse(readFileSync(journal, 'utf8'))));
  } catch {
    throw new WriteError(
      journal,
      'this journal of an interrupted run cannot be read; restore the files from version control and delete it',
    );
  }
  const pending = files
    .map(({ path, expected }) => ({ target: resolve(dirname(journal), path), expected }))
    .filter(({ target }) => existsSync(target + STAGED));
  const changed = pending.find(({ target, expected }) => !isAsExpected(target, expected));
  if (changed)
    throw new WriteError(
      journal,
      `${changed.target} changed after a run was interrupted; restore the files from version control and delete this journal`,
    );
  for (const { target } of pending) commit(target);
  rmSync(journal);
}

function stage({ target, bytes, expected }: Write): void {
  const old = statSync(target, { throwIfNoEntry: false });
  if (old && expected !== undefined) {
    // A rename would go through, even for the superuser, but the file was marked to be left alone.
    if ((old.mode & 0o222) === 0) throw new Error('it is read-only');
    accessSync(target, constants.W_OK);
  }
  if (!old) mkdirSync(dirname(target), { recursive: true });
  const staged = target + STAGED;
  discard(staged);
  writeFileSync(staged, bytes, { flag: 'wx', mode: old?.mode, flush: true });
  if (!old) return;
  if (process.getuid?.() === 0) chownSync(staged, old.uid, old.gid);
  chmodSync(staged, old.mode);
}

function commit(target: string): void {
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

function isAsExpected(target: string, expected: string | undefined): boolean {
  return expected === undefined || (existsSync(target) && hashOf(readFileSync(target)) === expected);
}
