import { withUnusedExceptions } from '../run/results.js';
import { runVerification } from '../run/verify/verify-paths.js';
import { readConfig } from './config.js';
import type { SharedFlags } from './migrate-command.js';
import { exitCodeOf, printReport } from './output.js';

export interface VerifyFlags extends SharedFlags {
  against?: string;
  breaking?: boolean;
}

export async function verifyCommand(paths: string[], flags: VerifyFlags): Promise<number> {
  const { exact, prune, breaking, against, samples: samplePaths } = flags;
  const config = readConfig(flags);
  const { allow, exclude } = config;
  const options = { exact, prune, breaking, against, samplePaths, allow, exclude };
  const result = await runVerification(paths, options, paths.includes('-') ? process.stdin : undefined);
  const action = breaking ? 'gated' : 'verified';
  printReport(withUnusedExceptions(result, allow, config), flags, action);
  return exitCodeOf(result, action);
}
