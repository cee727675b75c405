import { UsageError } from '../options.js';
import { toPathsSettings } from '../repo/migrate-paths.js';
import { verifyAgainst } from '../repo/verify-against.js';
import { verifyPaths } from '../repo/verify-paths.js';
import type { SharedFlags } from './migrate-command.js';
import { exitCodeOf, printReport } from './output.js';

export interface VerifyFlags extends SharedFlags {
  against?: string;
}

export function verifyCommand(paths: string[], flags: VerifyFlags): number {
  const { exact, prune, allow, samples, against, exclude = [] } = flags;
  const [before = '', after = ''] = paths;
  if (against === undefined && paths.length !== 2)
    throw new UsageError('verify takes two paths, BEFORE and AFTER, or --against REV');
  const settings = toPathsSettings({ exact, prune, allow, samplePaths: samples });
  const result =
    against === undefined
      ? verifyPaths(before, after, settings, exclude)
      : verifyAgainst(against, paths.length > 0 ? paths : ['.'], settings, exclude);
  printReport(result, flags, 'verified');
  return exitCodeOf(result, 'verified');
}
