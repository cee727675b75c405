import { UsageError } from '../../errors.js';
import { withUnusedExceptions, type PathsResult } from '../../report/results.js';
import { noteOnRelease } from '../kube-version.js';
import { checkPaths, toVerifyPathsSettings, type VerifyPathsOptions } from '../options.js';
import { withNamedSamples, withSampleCount } from '../sample-files.js';
import { unlessReleased } from './released.js';
import type { Verdicts } from './verdicts.js';
import { verifyAgainst } from './verify-against.js';
import { verifyFolders } from './verify-folders.js';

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
  const settings = await withNamedSamples(toVerifyPathsSettings(options), options);
  const { against, released, exclude = [], build = true } = options;
  const [before = '', after = ''] = paths;
  if (against === undefined && paths.length !== 2)
    throw new UsageError('verify takes two paths, BEFORE and AFTER, or --against REV');
  if (before === '-' && after === '-') throw new UsageError('standard input can be only one of the two sides');
  if (released !== undefined && !settings.breaking) throw new UsageError('released goes with breaking');

  const run = { exclude, build };
  const current = against === undefined ? [after] : paths;
  const since = (revision: string): Promise<Verdicts> =>
    verifyAgainst(revision, current.length > 0 ? current : ['.'], settings, run);
  const verdicts = await (against === undefined
    ? verifyFolders(before, after, settings, { ...run, stdin })
    : since(against));
  const judge = released === undefined ? undefined : unlessReleased(released, (await since(released)).all);
  const files = [...verdicts.toFiles(settings, judge), ...noteOnRelease(options.kubeVersion)];
  return withSampleCount({ version: 1, files, compared: verdicts.compared }, options, settings, verdicts.sorts);
}
