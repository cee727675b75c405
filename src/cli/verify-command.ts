import { UsageError } from '../errors.js';
import { toVerifySettings } from '../run/options.js';
import { withNamedSamples } from '../run/sample-files.js';
import { verifyAgainst } from '../run/verify-against.js';
import { verifyPaths } from '../run/verify-paths.js';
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
  if (before === '-' && after === '-') throw new UsageError('standard input can be only one of the two sides');
  const settings = await withNamedSamples(toVerifySettings({ exact, prune, allow }), samples);
  const stdin = paths.includes('-') ? process.stdin : undefined;
  const result =
    against === undefined
      ? await verifyPaths(before, after, settings, { exclude, stdin })
      : await verifyAgainst(against, paths.length > 0 ? paths : ['.'], settings, exclude);
  printReport(result, flags, 'verified');
  return exitCodeOf(result, 'verified');
}
