import { runImpact } from '../commands/impact/impact-paths.js';
import { runValidation } from '../commands/validate/validate-paths.js';
import { readConfig, type ConfigFlags } from './config.js';
import { exitCodeOf, printReport, type ReportFlags } from './output.js';
import { clearAwayOnSignal } from './signals.js';

interface ObjectFlags extends ReportFlags, ConfigFlags {
  kubeVersion?: string;
  build?: boolean;
}

export interface ValidateFlags extends ObjectFlags {
  crds?: string[];
  against?: string;
  requireCrds?: boolean;
}

export interface ImpactFlags extends ObjectFlags {
  objects?: string[];
  cluster?: boolean;
  context?: string;
}

function stdinFor(...paths: (string[] | undefined)[]): NodeJS.ReadStream | undefined {
  return paths.flat().includes('-') ? process.stdin : undefined;
}

export async function validateCommand(paths: string[], flags: ValidateFlags): Promise<number> {
  const { crds, against, kubeVersion, build, requireCrds } = flags;
  const { allow, exclude } = readConfig(flags);
  clearAwayOnSignal();
  const report = await runValidation(
    paths,
    { crds, against, kubeVersion, build, requireCrds, allow, exclude },
    stdinFor(paths, crds),
  );
  printReport(report, flags, 'validated');
  return exitCodeOf(report, 'validated');
}

export async function impactCommand(paths: string[], flags: ImpactFlags): Promise<number> {
  const { objects, cluster, context, kubeVersion, build } = flags;
  const { allow, exclude } = readConfig(flags);
  clearAwayOnSignal(cluster);
  const options = { objects, cluster, context, kubeVersion, build, allow, exclude };
  const report = await runImpact(paths, options, stdinFor(paths, objects));
  printReport(report, flags, 'assessed');
  return exitCodeOf(report, 'assessed');
}
