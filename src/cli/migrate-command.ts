import { createReadStream, statSync } from 'node:fs';
import { resolve } from 'node:path';
import { pathToFileURL } from 'node:url';
import type { Transform } from '../../transforms/core/contract.js';
import { finding, type Finding } from '../findings/finding.js';
import { migrateText, toResult } from '../migrate.js';
import { UsageError, type Settings } from '../options.js';
import { causeOf, checkFileSize, describeReadError, readText, type TextFile } from '../repo/encoding.js';
import { migratePaths, toPathsSettings, type MigratePathsOptions } from '../repo/migrate-paths.js';
import { chartOf } from '../repo/scan.js';
import { oneLine } from './escape.js';
import { exitCodeOf, printReport, type ReportFlags } from './output.js';
import { progressLine, showPatch } from './terminal.js';

export interface SharedFlags extends ReportFlags {
  exact?: boolean;
  prune?: boolean;
  samples?: string[];
  allow?: string[];
  exclude?: string[];
}

export interface MigrateFlags extends SharedFlags {
  write?: boolean;
  outDir?: string;
  check?: boolean;
  diff?: boolean;
  quantity?: string[];
  pinPruning?: boolean;
  skip?: string[];
  transform?: string[];
}

export async function migrateCommand(paths: string[], flags: MigrateFlags): Promise<number> {
  const { exact, prune, allow, exclude, write, outDir, check, diff, pinPruning, skip } = flags;
  const writes = write === true || outDir !== undefined;
  if (check && writes) throw new UsageError('--check writes nothing, so it cannot go with --write or --out-dir');
  if (diff && flags.format !== 'text' && flags.format !== 'json')
    throw new UsageError('--diff goes with the text and json formats only');
  const transforms = (await Promise.all((flags.transform ?? []).map(loadTransforms))).flat();
  const options: MigratePathsOptions = {
    exact,
    prune,
    allow,
    exclude,
    write,
    outDir,
    diff,
    pinPruning,
    skip,
    transforms,
    quantities: flags.quantity,
    samplePaths: flags.samples,
  };

  const [first = ''] = paths;
  if (paths.includes('-') && (paths.length > 1 || writes))
    throw new UsageError('- reads standard input, and goes with no other path, --write or --out-dir');
  const stats = first === '-' ? undefined : statSync(first, { throwIfNoEntry: false });
  const isStream = first === '-' || (stats !== undefined && !stats.isFile() && !stats.isDirectory());
  if (paths.length === 1 && !writes && (isStream || (stats?.isFile() && !check && !diff)))
    return migrateOne(first, isStream, flags, toPathsSettings(options));

  // With every core at work, the optimizer's inlining and helper threads for the collector cost more than they save.
  (await import('node:v8')).setFlagsFromString('--no-turbo-inlining --no-parallel-scavenge --heap-growing-percent=60');
  const interrupt = new AbortController();
  const progress = progressLine(process.stderr);
  for (const signal of ['SIGINT', 'SIGTERM'] as const) process.on(signal, () => interrupt.abort(signal));
  const result = await migratePaths(paths, {
    ...options,
    signal: interrupt.signal,
    onProgress: (done, total) => progress.update(done, total),
  }).finally(() => progress.clear());
  const action = writes ? 'written' : check ? 'checked' : 'planned';
  printReport(
    result,
    flags,
    action,
    diff ? showPatch(result.files.map((file) => file.diff ?? '').join(''), process.stdout) : undefined,
  );
  if (outDir !== undefined && flags.format === 'text' && !diff)
    process.stdout.write(`The results are in ${oneLine(outDir)}.\n`);
  return exitCodeOf(result, action);
}

/** One file or standard input, to standard output. */
async function migrateOne(path: string, isStream: boolean, flags: MigrateFlags, settings: Settings): Promise<number> {
  const source = isStream ? await readStream(path) : readText(path);
  const hints = { isTemplate: !isStream && chartOf(resolve(path)) !== undefined };
  const original = 'text' in source ? source.text : '';
  const outcome =
    'text' in source ? migrateText(original, settings, hints) : { text: '', findings: [source], crds: [] };
  const isEmpty = outcome.crds.length === 0 && outcome.findings.length === 0;
  const migrated = toResult(
    original,
    isEmpty ? { text: original, findings: [finding('no-crd', 'there is no CRD in this input')] } : outcome,
  );
  const diff =
    flags.diff && migrated.status === 'migrated'
      ? (await import('../repo/patch-text.js')).patchText(path, original, migrated.text)
      : undefined;
  const result = { version: 1 as const, files: [{ path, ...migrated, diff }] };
  const action = flags.check ? 'checked' : 'printed';
  // Standard output is UTF-8, where the mark of a UTF-16 file means nothing.
  const text = 'encoding' in source && source.encoding !== 'utf-8' ? migrated.text?.slice(1) : migrated.text;
  printReport(
    result,
    flags,
    action,
    flags.diff ? showPatch(diff ?? '', process.stdout) : flags.check ? undefined : (text ?? ''),
  );
  return exitCodeOf(result, action);
}

async function readStream(path: string): Promise<TextFile | Finding> {
  const chunks: Buffer[] = [];
  let size = 0;
  try {
    for await (const chunk of (path === '-' ? process.stdin : createReadStream(path)) as AsyncIterable<Buffer>) {
      checkFileSize((size += chunk.length));
      chunks.push(chunk);
    }
  } catch (error) {
    return describeReadError(error);
  }
  return readText(Buffer.concat(chunks));
}

/** The default export of a module: one transform, or a list of them. */
async function loadTransforms(path: string): Promise<Transform[]> {
  try {
    const { default: exported } = (await import(pathToFileURL(path).href)) as { default?: Transform | Transform[] };
    if (exported) return [exported].flat();
  } catch (error) {
    throw new UsageError(`cannot load the transform ${path}: ${causeOf(error)}`);
  }
  throw new UsageError(`${path} has no default export; it must export a transform, or a list of them`);
}
