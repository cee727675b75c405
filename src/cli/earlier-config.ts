import { basename, dirname } from 'node:path';
import { EXCEPTION } from '../commands/options.js';
import { InputError } from '../errors.js';
import { decodeLoosely } from '../files/encoding.js';
import { realPath } from '../files/paths.js';
import { listAt } from '../json.js';
import { tryGit } from '../load/trees/git.js';
import { toEntry, type Exception } from '../report/allowance.js';
import { readDocuments } from '../yaml/documents.js';

/**
 * A test of whether the settings file had an entry in a git revision too. Where that cannot be read, it had none, which
 * at worst leaves an entry in place or warns of it.
 */
export function wasInRevision(path: string, revision: string): (exception: Exception) => boolean {
  let entries: Set<string> | undefined;
  return (exception) => (entries ??= new Set(exceptionsIn(path, revision).map(toEntry))).has(toEntry(exception));
}

function exceptionsIn(path: string, revision: string): Exception[] {
  const real = realPath(path);
  const { output } = tryGit(dirname(real), ['cat-file', '--end-of-options', 'blob', `${revision}:./${basename(real)}`]);
  if (!output) return [];
  try {
    const [document] = readDocuments(decodeLoosely(output), 'kustomize');
    return listAt(document?.root.value, 'allow').flatMap((entry) => EXCEPTION.safeParse(entry).data ?? []);
  } catch (error) {
    if (error instanceof InputError) return [];
    throw error;
  }
}
