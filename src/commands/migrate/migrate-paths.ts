import { isWithin, realPath } from '../../files/paths.js';
import { DISK } from '../../files/tree.js';
import { scanFiles, type ScannedFile } from '../../load/scan.js';
import { findFiles, type Found, type FoundFile } from '../../load/trees/find-files.js';
import { excludedBy } from '../../load/trees/ignored.js';
import type { Settings } from '../../migrate/settings.js';
import type { Allowance } from '../../report/allowance.js';
import { finding, forReport } from '../../report/finding.js';
import { withUnusedExceptions, type PathsResult, type Report } from '../../report/results.js';
import { chartsAbove } from '../../sources/helm/chart/chart.js';
import { migrateKustomizations } from '../../sources/kustomize/kustomize-source.js';
import type { Member, Unit } from '../../sources/migrate-file.js';
import { describeReuse } from '../../sources/migrate-text.js';
import { checkPaths, toPathsSettings, type MigratePathsOptions } from '../options.js';
import { sampleFinder, withNamedSamples, withSampleCount, withTreeSamples } from '../sample-files.js';
import { checkBuilds } from './check-builds.js';
import { withFindings } from './deliver.js';
import { Deliveries } from './deliveries.js';
import { inFolder, inPlace, nowhere, type Destination } from './destination.js';
import { journalsIn, recover } from './recover.js';
import { Results } from './result-list.js';
import { withTestDataWarning } from './test-data.js';
import { runJobs } from './workers/pool.js';

/** What the command asks of a run, beyond the library's options. */
export interface CommandOptions {
  /** What the path `-` stands for. */
  stdin?: AsyncIterable<Uint8Array>;
  /** The result is printed, and replaces nothing, so the project around the file is not at stake. */
  prints?: boolean;
  explainsEdits?: boolean;
  saysIfNoCrd?: boolean;
  onBuild?: (done: number, total: number) => void;
}

/** Migrates files and whole repositories. Nothing is written without `write` or `outDir`. */
export async function migratePaths(paths: readonly string[], options: MigratePathsOptions = {}): Promise<PathsResult> {
  return withUnusedExceptions(await runMigration(paths, options, {}), options.allow);
}

/** Finds the files, migrates each or each unit, has the real programs check the projects, and delivers the results. */
export async function runMigration(
  paths: readonly string[],
  options: MigratePathsOptions,
  command: CommandOptions,
): Promise<Report> {
  checkPaths(paths);
  const { explainsEdits = false, prints = false } = command;
  const settings = await withNamedSamples({ ...toPathsSettings(options), explainsEdits }, options);

  const find = (): Promise<Found> => findFiles(paths, { exclude: options.exclude, stdin: command.stdin });
  const found = withoutOutputJournals(await find(), options.outDir);
  const wasInterrupted = !prints && journalsIn(found).length > 0;
  const unfinished = prints ? [] : await recover(found, paths, options.write === true);
  if (unfinished.length > 0) return { version: 1, files: unfinished };

  const { files } = wasInterrupted ? await find() : found;
  return migrateAndDeliver(files, { paths, options, command, settings });
}

interface Run {
  paths: readonly string[];
  options: MigratePathsOptions;
  command: CommandOptions;
  settings: Settings;
}

async function migrateAndDeliver(files: readonly FoundFile[], run: Run): Promise<Report> {
  const { paths, options, command, settings } = run;
  const destination = destinationOf(paths, options, scanFiles(files));
  const results = new Results(destination.inputs);
  const deliveries = new Deliveries(destination, { diff: options.diff, text: command.prints }, results);
  try {
    for await (const unit of migrateUnits(destination.inputs, run)) {
      options.signal?.throwIfAborted();
      await deliveries.start(unit);
    }
  } finally {
    await deliveries.finish();
  }
  const listed = withTestDataWarning(results.list(settings), paths, settings.allow);
  const report: Report = {
    version: 1,
    files: listed,
    ...(command.saysIfNoCrd && !results.holdsCrd && { foundNoCrd: true }),
  };
  return withSampleCount(report, options, settings, results.matched);
}

/** Yields each unit as soon as nothing more can block it. */
async function* migrateUnits(files: ScannedFile[], { paths, options, command, settings }: Run): AsyncIterable<Unit> {
  const { prints = false } = command;
  const samplesFor = sampleFinder(files);
  const isExcluded = paths.map((path) => excludedBy(options.exclude ?? [], path));
  const kustomize = migrateKustomizations({
    files,
    settings,
    settingsFor: (file) => withTreeSamples(settings, samplesFor(file)),
    isExcluded: (path) => isExcluded.some((filter) => filter(path, false)),
    looksAbove: !prints && options.outDir === undefined,
  });
  const taken = new Set(kustomize.units.flat().map(({ file }) => file.real));
  const rest = files.filter((file) => !taken.has(file.real) && needsWork(file));

  // The files of charts and kustomizations wait for their builds. Any other is done at once.
  const builds = options.build !== false && !prints;
  const withReuse = (member: Member): Member => withFindingIfReused(member, kustomize.reusedBy, settings.allow);
  let waiting = kustomize.units.map((unit) => unit.map(withReuse));
  let done = 0;
  for await (const migrated of runJobs(rest, settings, samplesFor)) {
    const member = withReuse(migrated);
    if (prints) yield [withNoteIfEmpty(member)];
    else if (builds && chartsAbove(member.file.real, DISK).length > 0) waiting.push([member]);
    else yield [member];
    done++;
    options.onProgress?.(done, rest.length);
  }
  if (builds) {
    const inRun = new Set(files.filter(({ archive }) => !archive).map(({ real }) => real));
    const isDealtWith = (real: string): boolean => inRun.has(real) && settings.allow.length === 0;
    waiting = await checkBuilds(waiting, kustomize.folders, {
      settings,
      isDealtWith,
      signal: options.signal,
      onBuild: command.onBuild,
    });
  }
  yield* waiting;
}

/** A run that was killed while it filled an output folder is finished by writing that folder again. */
function withoutOutputJournals(found: Found, outDir: string | undefined): Found {
  if (outDir === undefined) return found;
  return { ...found, workFiles: found.workFiles.filter((path) => !isWithin(realPath(path), realPath(outDir))) };
}

function destinationOf(
  paths: readonly string[],
  { write, outDir, samplePaths = [] }: MigratePathsOptions,
  files: ScannedFile[],
): Destination {
  if (outDir !== undefined) return inFolder(outDir, paths, files, samplePaths);
  return write ? inPlace(paths, files) : nowhere(files);
}

/** Text with no CRD is printed as it is, which in a pipeline could hide that the step before it failed. */
function withNoteIfEmpty(member: Member): Member {
  const { holdsCrd, findings } = member.outcome;
  return holdsCrd || findings.length > 0
    ? member
    : withFindings(member, [finding('no-crd', 'there is no CRD in this input')]);
}

function withFindingIfReused(
  member: Member,
  reusedBy: ReadonlyMap<string, string>,
  allow: readonly Allowance[],
): Member {
  const where = member.outcome.text === undefined ? undefined : reusedBy.get(member.file.real);
  return where ? withFindings(member, forReport([describeReuse(where)], allow)) : member;
}

function needsWork(file: ScannedFile): boolean {
  return (
    file.fault !== undefined ||
    file.isNamed ||
    file.context.mayHoldCrd ||
    file.mayHaveLeftovers ||
    file.archive !== undefined
  );
}
