import difference from 'lodash/difference.js';
import { UsageError } from '../../errors.js';
import { isWithin, realPath } from '../../files/paths.js';
import { DISK } from '../../files/tree.js';
import { withBuilds } from '../../load/builds/builds.js';
import { mayMatter, scanFound, type ScannedFile } from '../../load/scan.js';
import { findFiles, type Found } from '../../load/trees/find-files.js';
import { excludedBy } from '../../load/trees/ignored.js';
import { describeUnmatched } from '../../migrate/named-fields.js';
import type { Settings } from '../../migrate/settings.js';
import type { Allowance } from '../../report/allowance.js';
import { Collector } from '../../report/collector.js';
import { finding, forReport, hasErrors } from '../../report/finding.js';
import { withUnusedExceptions, type PathsResult, type Report } from '../../report/results.js';
import { chartsAbove } from '../../sources/helm/chart/chart.js';
import { migrateKustomizations } from '../../sources/kustomize/kustomize-source.js';
import type { Member, Unit } from '../../sources/migrate-file.js';
import { describeReuse } from '../../sources/migrate-text.js';
import { countChecked } from '../../verify/index.js';
import { describeJudged } from '../kube-version.js';
import { checkPaths, toPathsSettings, type MigratePathsOptions } from '../options.js';
import { asksForSamples, describeUnchecked, withNamedSamples } from '../samples.js';
import { checkBuilds } from './check-builds.js';
import { withFindings } from './deliver.js';
import { Deliveries } from './deliveries.js';
import { inDirectory, inPlace, nowhere, type Destination } from './destination.js';
import { journalsIn, recover } from './recover.js';
import { Tally } from './tally.js';
import { withTestDataWarning } from './test-data.js';
import { runJobs } from './workers/pool.js';
import { sampleFinder, withTreeSamples } from './workers/tree-samples.js';

/** What the command asks of a run, beyond the library's options. */
export interface CommandOptions {
  /** What the path `-` stands for. */
  stdin?: AsyncIterable<Uint8Array>;
  /** The result is printed, and replaces nothing, so the project around the file is not at stake. */
  prints?: boolean;
  explainsEdits?: boolean;
  /** Whether to count what only the summary line says. */
  summarizes?: boolean;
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
  const given = { ...toPathsSettings(options), explainsEdits };
  const collector = new Collector();
  const settings = await withBuilds(options, (builds) => withNamedSamples(given, options, { builds, collector }));

  const find = (): Promise<Found> => findFiles(paths, { exclude: options.exclude, stdin: command.stdin });
  const found = withoutOutputJournals(await find(), options.outDir);
  const wasInterrupted = !prints && journalsIn(found).length > 0;
  const unfinished = prints ? [] : await recover(found, paths, options.write === true);
  if (unfinished.length > 0) return { version: 1, files: unfinished };

  const all = wasInterrupted ? await find() : found;
  if (all.files.length + all.ignored.length === 0)
    throw new UsageError(`there is no file in ${paths.join(', ') || 'the paths'}`);
  return migrateAndDeliver(all, { paths, options, command, settings, collector });
}

interface Run {
  paths: readonly string[];
  options: MigratePathsOptions;
  command: CommandOptions;
  settings: Settings;
  collector: Collector;
}

async function migrateAndDeliver(found: Found, run: Run): Promise<Report> {
  const { paths, options, command, settings, collector } = run;
  const scanned = scanFound(found, collector.account);
  const destination = destinationOf(paths, options, scanned);
  const tally = new Tally(destination.inputs, collector);
  // Nothing more is to be found in a file that has no sign of work, or that an earlier run has put into the output directory.
  for (const file of scanned) if (!needsWork(file) && mayMatter(file)) collector.account.read(file.path);
  for (const file of difference(scanned, destination.inputs)) collector.account.ignore(file.path, 'excluded');

  const deliveries = new Deliveries(destination, { diff: options.diff, text: command.prints }, (unit, reports) =>
    tally.add(unit, reports),
  );
  const units = migrateUnits(destination.inputs, run);
  try {
    for await (const unit of asksForSamples(options) ? onceSamplesMatch(units, run) : units) {
      options.signal?.throwIfAborted();
      await deliveries.start(unit);
    }
  } finally {
    await deliveries.finish();
  }
  const results = withTestDataWarning(tally.results(), paths, settings.allow);
  for (const result of results) collector.addResult(result);
  if (results[0]) collector.add(results[0].path, describeUnmatched(tally.matched, settings));
  return {
    ...collector.toReport((findings) => forReport(findings, settings.allow)),
    kubeVersion: describeJudged(),
    ...(asksForSamples(options) && { samples: countChecked(settings.samples, tally.matched) }),
    ...(command.summarizes && { migratedCrds: tally.migratedCrds.size, ...(!tally.holdsCrd && { foundNoCrd: true }) }),
  };
}

/** The samples are the user's guard against a loss, so nothing is written until one of them has met its CRD. */
async function* onceSamplesMatch(
  units: AsyncIterable<Unit>,
  { options, settings, collector }: Run,
): AsyncIterable<Unit> {
  let waiting: Unit[] | undefined = [];
  for await (const unit of units) {
    const sorts = unit.flatMap(({ outcome }) => outcome.matched ?? []);
    if (waiting && (sorts.length === 0 || countChecked(settings.samples, sorts) === 0)) waiting.push(unit);
    else {
      yield* [...(waiting ?? []), unit];
      waiting = undefined;
    }
  }
  if (!waiting) return;
  const unchecked = describeUnchecked(settings.samples, []);
  collector.add(options.samplePaths?.[0] ?? '', unchecked);
  const blocked = finding('unit-blocked', 'not written, since no sample was checked');
  const blocks = (member: Member): boolean =>
    member.outcome.text !== undefined && hasErrors(forReport(unchecked, settings.allow));
  for (const unit of waiting)
    yield unit.map((member) =>
      blocks(member) && member.outcome.hash !== undefined ? withFindings(member, [blocked]) : member,
    );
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
    waiting = await checkBuilds(waiting, kustomize.directories, {
      settings,
      isDealtWith,
      signal: options.signal,
      onBuild: command.onBuild,
    });
  }
  yield* waiting;
}

/** A run that was killed while it filled an output directory is finished by writing that directory again. */
function withoutOutputJournals(found: Found, outDir: string | undefined): Found {
  if (outDir === undefined) return found;
  return { ...found, workFiles: found.workFiles.filter((path) => !isWithin(realPath(path), realPath(outDir))) };
}

function destinationOf(
  paths: readonly string[],
  { write, outDir, samplePaths = [] }: MigratePathsOptions,
  files: ScannedFile[],
): Destination {
  if (outDir !== undefined) return inDirectory(outDir, paths, files, samplePaths);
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
