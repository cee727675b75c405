import { UsageError } from '../options.js';
import { toPathsSettings } from '../repo/migrate-paths.js';
import type { SharedFlags } from './migrate-command.js';
import { exitCodeOf, printReport } from './output.js';

export interface VerifyFlags extends SharedFlags {
  against?: string;
}

export async function verifyCommand(paths: string[], flags: VerifyFlags): Promise<number> {
  const { exact, prune, allow, samples, against, exclude = [] } = flags;
  const [before = '', after = ''] = paths;
  if (against === undefined && paths.length !== 2)
    throw new UsageError('verify takes two paths, BEFORE and AFTER, or --against REV');
  const settings = toPathsSettings({ exact, prune, allow, samplePaths: samples });
  const { verifyAgainst, verifyPaths } = await import('../repo/verify-paths.js');
  const result =
    against === undefined
      ? verifyPaths(before, after, settings, exclude)
      : verifyAgainst(against, paths.length > 0 ? paths : ['.'], settings, exclude);
  printReport(result, flags, 'verified');
  return exitCodeOf(result, 'verified');
}
