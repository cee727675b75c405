import { relative } from 'node:path';
import { UsageError } from '../errors.js';
import { findFiles, type FindOptions } from '../files/find-files.js';
import { isFolder } from '../files/paths.js';
import type { Settings } from '../migrate/settings.js';
import { compareSides } from './compare-sides.js';
import type { PathsResult } from './results.js';
import { scanFiles } from './scan.js';
import { mayMatter, sideFileOf, type SideFile } from './side-files.js';

/** Compares the CRDs in two files, pipes or folders. */
export async function verifyPaths(
  before: string,
  after: string,
  settings: Settings,
  options: FindOptions,
): Promise<PathsResult> {
  const areFiles = !isFolder(before) && !isFolder(after);
  const filesOf = async (top: string): Promise<SideFile[]> => {
    const found = await findFiles([top], options);
    return scanFiles(found.files)
      .filter(mayMatter)
      .map((file) => sideFileOf(file, areFiles ? '' : relative(top, file.path)));
  };
  const { files, compared, hadCrds } = compareSides(await filesOf(before), await filesOf(after), settings, {
    pairsAnyName: areFiles,
  });
  if (!hadCrds && !files.some(({ status }) => status === 'blocked'))
    throw new UsageError(`there is no CRD in ${before}`);
  return { version: 1, files, compared };
}
