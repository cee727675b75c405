import { relative } from 'node:path';
import { UsageError } from '../../errors.js';
import { isFolder } from '../../files/paths.js';
import { findFiles, type FindOptions } from '../../inputs/find-files.js';
import type { Settings } from '../../migrate/settings.js';
import { checkPaths, toVerifyPathsSettings, type VerifyPathsOptions } from '../options.js';
import { withUnusedExceptions, type PathsResult } from '../results.js';
import { withNamedSamples } from '../sample-files.js';
import { scanFiles } from '../scan.js';
import { compareSides } from './compare-sides.js';
import { mayMatter, sideFileOf, type SideFile } from './side-files.js';
import { verifyAgainst } from './verify-against.js';

/** Compares two files or folders, or with `against` the given paths with a git revision. */
export function verifyPaths(paths: readonly string[], options?: VerifyPathsOptions): Promise<PathsResult>;
export function verifyPaths(before: string, after: string, options?: VerifyPathsOptions): Promise<PathsResult>;
export async function verifyPaths(
  first: readonly string[] | string,
  second?: VerifyPathsOptions | string,
  third?: VerifyPathsOptions,
): Promise<PathsResult> {
  const paths = typeof second === 'string' ? [first as string, second] : (first as readonly string[]);
  const options = (typeof second === 'string' ? third : second) ?? {};
  return withUnusedExceptions(await runVerification(paths, options), options.allow);
}

/** `stdin` is what the path `-` stands for. */
export async function runVerification(
  paths: readonly string[],
  options: VerifyPathsOptions,
  stdin?: AsyncIterable<Uint8Array>,
): Promise<PathsResult> {
  checkPaths(paths);
  const settings = await withNamedSamples(toVerifyPathsSettings(options), options.samplePaths);
  const { against, exclude = [] } = options;
  if (against !== undefined) return verifyAgainst(against, paths.length > 0 ? paths : ['.'], settings, exclude);

  const [before = '', after = ''] = paths;
  if (paths.length !== 2) throw new UsageError('verify takes two paths, BEFORE and AFTER, or --against REV');
  if (before === '-' && after === '-') throw new UsageError('standard input can be only one of the two sides');
  return comparePaths(before, after, settings, { exclude, stdin });
}

async function comparePaths(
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
