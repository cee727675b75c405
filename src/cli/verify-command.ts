import { existsSync } from 'node:fs';
import difference from 'lodash/difference.js';
import { runVerification } from '../commands/verify/verify-paths.js';
import { UsageError } from '../errors.js';
import { releaseNamed } from '../load/trees/tags.js';
import { isExact, type Exception } from '../report/allowance.js';
import { withUnusedExceptions, type Report } from '../report/results.js';
import { acceptFailures } from './accept.js';
import { readConfig, type Config } from './config.js';
import { wasInRevision } from './earlier-config.js';
import type { SharedFlags } from './migrate-command.js';
import { appendSummary, exitCodeOf, printReport } from './output.js';
import { clearAwayOnSignal } from './signals.js';

export interface VerifyFlags extends SharedFlags {
  against?: string;
  breaking?: boolean;
  released?: string;
  kubeVersion?: string;
  accept?: string;
  summary?: string;
  build: boolean;
}

export async function verifyCommand(paths: string[], flags: VerifyFlags): Promise<number> {
  const { exact, prune, infer, kubeVersion, breaking, against, accept, build, samples: samplePaths } = flags;
  if (accept !== undefined && !breaking) throw new UsageError('--accept goes with --breaking');
  if (accept?.trim() === '') throw new UsageError('--accept needs a reason, which a reviewer will read');
  if (accept !== undefined && existsSync(accept))
    throw new UsageError(`--accept needs a reason, and ${accept} is a path`);
  if (accept !== undefined && paths.includes('-'))
    throw new UsageError('--accept compares twice, so it cannot read standard input');

  clearAwayOnSignal();
  const options = { exact, prune, infer, kubeVersion, breaking, against, released: flags.released, build, samplePaths };
  const verify = async (config: Config): Promise<Report> => {
    const { allow, deny, exclude, path } = config;
    const stdin = paths.includes('-') ? process.stdin : undefined;
    const result = await runVerification(paths, { ...options, allow, deny, exclude }, stdin);
    return withUnusedExceptions(result, allow, {
      ...config,
      isSettled: against ? wasInRevision(path, against) : undefined,
    });
  };

  const config = readConfig(flags, accept !== undefined);
  const shipped = accept === undefined ? [] : shippedEntries(config, flags.released, paths.at(-1));
  const first = await verify({ ...config, allow: difference(config.allow, shipped) });
  const reminder = accept === undefined ? undefined : await acceptFailures(first, accept.trim(), flags.config, shipped);
  const report = reminder === undefined ? first : await verify(readConfig(flags));
  const action = breaking ? 'checked-for-breaks' : 'verified';
  printReport(report, flags, action, { reminder });
  if (flags.summary !== undefined) appendSummary(flags.summary, report, flags, action);
  return exitCodeOf(report, action);
}

/** The exact entries that the release had already. Their changes are part of it, so nothing needs them any more. */
function shippedEntries({ path, allow }: Config, released: string | undefined, somePath = '.'): Exception[] {
  if (released === undefined) return [];
  const wasReleased = wasInRevision(path, releaseNamed(released, somePath));
  return allow.filter((entry) => typeof entry !== 'string').filter((entry) => isExact(entry) && wasReleased(entry));
}
