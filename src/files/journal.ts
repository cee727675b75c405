import { existsSync, lstatSync, readFileSync, rmSync } from 'node:fs';
import { dirname, resolve } from 'node:path';
import * as z from 'zod/mini';
import { decodeLoosely } from './encoding.js';
import { withLocks } from './lock.js';
import { isFile, realPath } from './paths.js';
import { STAGED, WriteError } from './work-files.js';
import { commit, hasHash } from './write.js';

/** A stored format. Journals of the first release have no `written`. */
const journalShape = z.object({
  version: z.literal(1),
  files: z.array(z.object({ path: z.string(), expected: z.optional(z.string()), written: z.optional(z.string()) })),
});

interface Entry {
  target: string;
  /** The hashes of the old content, unless the file is new, and of the new content. */
  expected?: string;
  written?: string;
}

const RESTORE = 'restore the files from version control and delete this journal';

/** Completes the writes of a run that was killed. `mayWrite` says which files belong to this run. */
export async function finishWrites(journal: string, mayWrite: (target: string) => boolean): Promise<void> {
  const entries = readJournal(journal);
  const outside = entries.find(({ target }) => !mayWrite(target));
  if (outside) {
    const advice = 'run on a directory that holds all its files, or delete it if it is not yours';
    throw new WriteError(journal, `this journal lists ${outside.target}, which is outside this run; ${advice}`);
  }
  await withLocks(
    entries.map(({ target }) => target),
    () => {
      // Its own run was still at work when it was found, and has ended since.
      if (!existsSync(journal)) return;
      const fault = entries.map(faultOf).find(Boolean);
      if (fault) throw new WriteError(journal, `${fault}; ${RESTORE}`);
      for (const { target } of entries) if (isStaged(target)) commit(target);
      rmSync(journal);
    },
  );
}

function readJournal(journal: string): Entry[] {
  try {
    const { files } = journalShape.parse(JSON.parse(readFileSync(journal, 'utf8')));
    return files.map(({ path, ...hashes }) => ({ target: realPath(resolve(dirname(journal), path)), ...hashes }));
  } catch {
    if (!existsSync(journal)) return [];
    throw new WriteError(journal, `this journal of an interrupted run cannot be read; ${RESTORE}`);
  }
}

function faultOf(entry: Entry): string | undefined {
  const { target, expected, written } = entry;
  if (!isStaged(target))
    return isFinished(entry) ? undefined : `${target} was not written, and its new content is gone`;
  if (expected !== undefined && !hasHash(target, expected)) return `${target} changed after a run was interrupted`;
  if (written !== undefined && !hasHash(target + STAGED, written)) return `the new content of ${target} was damaged`;
  return undefined;
}

/** A link does not count: renamed into place, it would make the target lead anywhere. */
function isStaged(target: string): boolean {
  return lstatSync(target + STAGED, { throwIfNoEntry: false })?.isFile() === true;
}

function isFinished({ target, expected, written }: Entry): boolean {
  if (written !== undefined) return hasHash(target, written);
  if (!isFile(target) || (expected !== undefined && hasHash(target, expected))) return false;
  return !/^\W?apiVersion\W+apiextensions\.k8s\.io\/v1beta1/m.test(decodeLoosely(readFileSync(target)));
}
