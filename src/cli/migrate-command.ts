import { existsSync } from 'node:fs';
import { pathToFileURL } from 'node:url';
import type { Transform } from '../../transforms/core/contract.js';
import { runMigration, type CommandOptions } from '../commands/migrate/migrate-paths.js';
import type { MigratePathsOptions } from '../commands/options.js';
import { UsageError } from '../errors.js';
import { causeOf } from '../files/encoding.js';
import { isFile, isDirectory } from '../files/paths.js';
import type { Exception } from '../report/allowance.js';
import { oneLine } from '../report/formats/escape.js';
import { PRUNING_FLAG, type Action } from '../report/formats/summary.js';
import { withUnusedExceptions, type Report } from '../report/results.js';
import { readConfig } from './config.js';
import { wasInRevision } from './earlier-config.js';
import { importModule } from './import-module.js';
import { exitCodeOf, printReport, type ReportFlags } from './output.js';
import { clearAwayOnSignal, interruption } from './signals.js';
import { print, progressLine, showPatch } from './terminal.js';

export interface SharedFlags extends ReportFlags {
  exact?: boolean;
  prune?: boolean;
  infer?: boolean;
  samples?: string[];
  allow?: string[];
  exclude?: string[];
  config?: string;
}

export interface MigrateFlags extends SharedFlags {
  write?: boolean;
  outDir?: string;
  check?: boolean;
  diff?: boolean;
  build?: boolean;
  quantity?: string[];
  keep?: string[];
  includeV1?: boolean;
  pinPruning?: boolean;
  skip?: string[];
  transform?: string[];
}

export async function migrateCommand(paths: string[], flags: MigrateFlags): Promise<number> {
  const { exact, prune, write, outDir, check, diff, build, pinPruning, skip, format } = flags;
  const writes = write === true || outDir !== undefined;
  if (check && writes) throw new UsageError('--check writes nothing, so it cannot go with --write or --out-dir');
  if (diff && format !== 'text' && format !== 'json')
    throw new UsageError('--diff goes with the text and json formats only');
  if (paths.includes('-') && (paths.length > 1 || writes)) {
    throw new UsageError('- reads standard input, and goes with no other path, --write or --out-dir');
  }
  const config = readConfig(flags);
  const { allow, exclude } = config;
  const transforms = (await Promise.all((flags.transform ?? []).map(loadTransforms))).flat();
  const sameNames = { exact, prune, allow, exclude, write, outDir, diff, build, pinPruning, skip, transforms };
  const options = {
    ...sameNames,
    quantities: flags.quantity,
    keep: flags.keep,
    infer: flags.infer,
    includeV1: flags.includeV1,
    samplePaths: flags.samples,
  };

  const [first = ''] = paths;
  const isPipe = first === '-' || (existsSync(first) && !isFile(first) && !isDirectory(first));
  const prints = paths.length === 1 && !writes && (isPipe || (isFile(first) && !check && !diff));
  const command = {
    prints,
    summarizes: format !== 'json',
    stdin: first === '-' ? process.stdin : undefined,
    explainsEdits: flags.verbose === true && format === 'text',
  };
  if (prints) clearAwayOnSignal();
  // An excluded file would print as nothing.
  const report = await (prints
    ? runMigration(paths, { ...options, exclude: [] }, command)
    : runWithProgress(paths, options, command));

  const action = actionOf(flags, prints);
  const patch = diff ? showPatch(report.files.map((file) => file.diff ?? '').join(''), process.stdout) : undefined;
  const text = prints && !check ? (report.files[0]?.text ?? '') : undefined;
  const leavesFlag = !prune && !pinPruning && report.files.some(({ status }) => status === 'migrated');
  // The entries of the breaking-change check, and those that are committed, are not about this run.
  const isCommitted = wasInRevision(config.path, 'HEAD');
  const isSettled = (entry: Exception): boolean => entry.change !== undefined || isCommitted(entry);
  printReport(withUnusedExceptions(report, allow, { ...config, isSettled }), flags, action, {
    payload: patch ?? text,
    reminder: leavesFlag ? PRUNING_FLAG : undefined,
  });
  if (outDir !== undefined && format === 'text' && !diff) print(`The results are in ${oneLine(outDir)}.\n`);
  return exitCodeOf(report, action);
}

function actionOf({ write, outDir, check }: MigrateFlags, prints: boolean): Action {
  if (write || outDir !== undefined) return 'written';
  if (check) return 'checked';
  return prints ? 'printed' : 'planned';
}

async function runWithProgress(
  paths: string[],
  options: MigratePathsOptions,
  command: CommandOptions,
): Promise<Report> {
  const signal = interruption();
  const progress = progressLine(process.stderr);
  const onProgress = (done: number, total: number): void => progress.update(`${done} of ${total} files`);
  const onBuild = (done: number, total: number): void => progress.update(`${done} of ${total} builds`);
  try {
    return await runMigration(paths, { ...options, signal, onProgress }, { ...command, onBuild });
  } finally {
    progress.clear();
  }
}

/** The default export of a module: one transform, or a list of them. */
async function loadTransforms(path: string): Promise<Transform[]> {
  try {
    const { default: exported } = await importModule<{ default?: Transform | Transform[] }>(pathToFileURL(path).href);
    if (exported) return [exported].flat();
  } catch (error) {
    throw new UsageError(`cannot load the transform ${path}: ${causeOf(error)}`);
  }
  throw new UsageError(`${path} has no default export; it must export a transform, or a list of them`);
}
