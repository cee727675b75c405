import { existsSync } from 'node:fs';
import { resolve } from 'node:path';
import * as z from 'zod/mini';
import { finding } from '../findings/finding.js';
import { flag, migrateOptions, toSettings, UsageError, words, type MigrateOptions, type Settings } from '../options.js';
import { deliverer, type FileResult } from './deliver.js';
import { findFiles, type FoundFile } from './find-files.js';
import type { Job } from './job.js';
import { outsideKustomizationFinder } from './kustomize/outside.js';
import { planKustomizeUnits } from './kustomize/units.js';
import { runAll } from './pool.js';
import { loadSamples, sampleFinder } from './sample-files.js';
import { scanFiles, type ScannedFile } from './scan.js';
import { finishWrites, JOURNAL, WriteError } from './write.js';

export interface MigratePathsOptions extends MigrateOptions {
  /** Rewrite files in place. */
  write?: boolean;
  /** Write the results under this folder instead. */
  outDir?: string;
  /** Give each migrated file a `diff`. */
  diff?: boolean;
  /** Paths to leave out, in the syntax of `.gitignore`. */
  exclude?: readonly string[];
  /** Files and folders with more samples. Custom resources under the migrated paths count without it. */
  samplePaths?: readonly string[];
  onProgress?: (done: number, total: number) => void;
  /** Stops the run between two files. The promise is rejected with the signal's reason. */
  signal?: AbortSignal;
}

/** What `--format json` prints. */
export interface PathsResult {
  version: 1;
  /** The files that were named, hold a CRD, change or have a finding, in a fixed order. */
  files: FileResult[];
}

const pathsOptions = {
  ...migrateOptions,
  write: flag,
  diff: flag,
  outDir: z.optional(z.string('must be a string').check(z.minLength(1, 'must not be empty'))),
  exclude: words,
  samplePaths: words,
  onProgress: z.optional(z.custom((value) => typeof value === 'function', 'must be a function')),
  signal: z.optional(z.instanceof(AbortSignal, { error: 'must be an AbortSignal' })),
};

export function toPathsSettings(options: MigratePathsOptions): Settings {
  const settings = toSettings(options, pathsOptions);
  if (options.write && options.outDir !== undefined) throw new UsageError('write and out-dir exclude each other');
  return { ...settings, samples: [...settings.samples, ...loadSamples(options.samplePaths ?? [])] };
}

/** Migrates files and whole repositories. Nothing is written without `write` or `outDir`. */
export async function migratePaths(paths: readonly string[], options: MigratePathsOptions = {}): Promise<PathsResult> {
  if (!z.array(z.string()).safeParse(paths).success) throw new UsageError('paths must be a list of strings');
  const settings = toPathsSettings(options);
  const deliver = deliverer(paths, options);
  const find = (): FoundFile[] => findFiles(paths, options.exclude, options.outDir && resolve(options.outDir));
  const found = find();
  const journals = journalsAmong(found);
  const unfinished = journals.flatMap((path) => recover(path, options.write === true));
  if (unfinished.length > 0) return { version: 1, files: unfinished };

  const files = scanFiles(journals.length > 0 ? find() : found);
  const samplesFor = sampleFinder(files);
  const toJob = (file: ScannedFile): Job => {
    const { path, hints, isManifest, mayHoldCrd } = file;
    return { path, hints, isManifest, mayHoldCrd, sampleFiles: samplesFor(file) };
  };
  const results = new Map<string, FileResult | undefined>(files.map(({ path }) => [path, undefined]));
  const explicit = new Set(files.filter(({ isExplicit }) => isExplicit).map(({ path }) => path));
  const inUnits = new Set<string>();
  const finish = async (members: Parameters<typeof deliver>[0]): Promise<void> => {
    options.signal?.throwIfAborted();
    for (const [index, result] of (await deliver(members)).entries()) {
      const isWorthListing =
        members[index]?.[1].holdsCrd ||
        result.status !== 'unchanged' ||
        result.findings.length > 0 ||
        explicit.has(result.path);
      const isUnborn = result.status === 'blocked' && !results.has(result.path);
      if (isWorthListing && !isUnborn) results.set(result.path, result);
    }
  };

  for (const unit of planKustomizeUnits(files, settings, toJob)) {
    for (const [{ real }] of unit) inUnits.add(real);
    await finish(unit);
  }
  const rest = files.filter(
    (file) => !inUnits.has(file.real) && (file.error ?? (file.mayHoldCrd || file.mayHaveLeftovers)),
  );
  const inRun = new Set(files.map(({ real }) => real));
  const findOutside = outsideKustomizationFinder((path) => inRun.has(path));
  let done = 0;
  for await (const [file, outcome] of runAll(rest, settings, toJob)) {
    const outside = outcome.text === undefined || options.outDir ? undefined : findOutside(file.real);
    const message = `${outside} has v1beta1 patches and would be left behind; run on its folder`;
    await finish([
      [file, outside ? { ...outcome, findings: [...outcome.findings, finding('patch-blocked', message)] } : outcome],
    ]);
    options.onProgress?.(++done, rest.length);
  }
  return { version: 1, files: [...results.values()].filter((result) => result !== undefined) };
}

function journalsAmong(files: readonly FoundFile[]): string[] {
  const candidates = new Set(files.map(({ real, isExplicit }) => (isExplicit ? real + JOURNAL : real)));
  return [...candidates].filter((path) => path.endsWith(JOURNAL) && existsSync(path));
}

function recover(journal: string, mayWrite: boolean): FileResult[] {
  try {
    if (!mayWrite) throw new WriteError(journal, 'an earlier run was interrupted; run with --write to finish it');
    finishWrites(journal);
    return [];
  } catch (error) {
    if (!(error instanceof WriteError)) throw error;
    return [{ path: journal, status: 'blocked', findings: [finding('write-failed', error.message)] }];
  }
}
