import { existsSync } from 'node:fs';
import { runVerification } from '../commands/verify/verify-paths.js';
import { UsageError } from '../errors.js';
import { withUnusedExceptions, type Report } from '../report/results.js';
import { acceptFailures } from './accept.js';
import { readConfig } from './config.js';
import type { SharedFlags } from './migrate-command.js';
import { exitCodeOf, printReport } from './output.js';
import { clearAwayOnSignal } from './signals.js';

export interface VerifyFlags extends SharedFlags {
  against?: string;
  breaking?: boolean;
  released?: string;
  kubeVersion?: string;
  accept?: string;
  build: boolean;
}

export async function verifyCommand(paths: string[], flags: VerifyFlags): Promise<number> {
  const { exact, prune, infer, kubeVersion, breaking, against, released, accept, build, samples: samplePaths } = flags;
  if (accept !== undefined && !breaking) throw new UsageError('--accept goes with --breaking');
  if (accept?.trim() === '') throw new UsageError('--accept needs a reason, which a reviewer will read');
  if (accept !== undefined && existsSync(accept))
    throw new UsageError(`--accept needs a reason, and ${accept} is a path`);
  if (accept !== undefined && paths.includes('-'))
    throw new UsageError('--accept compares twice, so it cannot read standard input');

  clearAwayOnSignal();
  const verify = async (): Promise<Report> => {
    const config = readConfig(flags, accept !== undefined);
    const { allow, exclude } = config;
    const options = {
      exact,
      prune,
      infer,
      kubeVersion,
      breaking,
      against,
      released,
      build,
      samplePaths,
      allow,
      exclude,
    };
    const result = await runVerification(paths, options, paths.includes('-') ? process.stdin : undefined);
    return withUnusedExceptions(result, allow, config);
  };
  const first = await verify();
  const reminder = accept === undefined ? undefined : await acceptFailures(first, accept.trim(), flags.config);
  const report = reminder === undefined ? first : await verify();
  const action = breaking ? 'gated' : 'verified';
  printReport(report, flags, action, { reminder });
  return exitCodeOf(report, action);
}
