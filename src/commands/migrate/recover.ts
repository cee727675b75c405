import { existsSync } from 'node:fs';
import { finishWrites } from '../../files/journal.js';
import { removeIfAbandoned } from '../../files/lock.js';
import { JOURNAL, LOCK, WriteError } from '../../files/work-files.js';
import type { Found } from '../../load/trees/find-files.js';
import { finding } from '../../report/finding.js';
import type { FileResult } from '../../report/results.js';
import { withinPaths } from './destination.js';

/** The journals of interrupted runs: in the directories, and beside the files that were named. */
export function journalsIn({ files, workFiles }: Found): string[] {
  const besideNamed = files.filter(({ isNamed }) => isNamed).map(({ real }) => real + JOURNAL);
  return [...new Set([...workFiles, ...besideNamed])].filter((path) => path.endsWith(JOURNAL) && existsSync(path));
}

/** Finishes what killed runs left. Returns a result for each journal that is still there. */
export async function recover(found: Found, paths: readonly string[], mayWrite: boolean): Promise<FileResult[]> {
  if (mayWrite) for (const path of found.workFiles) if (path.endsWith(LOCK)) removeIfAbandoned(path);
  const unfinished: FileResult[] = [];
  for (const journal of journalsIn(found)) {
    try {
      if (!mayWrite) throw new WriteError(journal, 'an earlier run was interrupted; run with --write to finish it');
      await finishWrites(journal, withinPaths(paths));
    } catch (error) {
      if (!(error instanceof WriteError)) throw error;
      unfinished.push({ path: journal, status: 'blocked', findings: [finding('write-failed', error.message)] });
    }
  }
  return unfinished;
}
