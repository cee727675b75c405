import { availableParallelism } from 'node:os';
import { setImmediate as nextTurn } from 'node:timers/promises';
import type { ScannedFile } from '../../../load/scan.js';
import type { Settings } from '../../../migrate/settings.js';
import type { FileOutcome, Member } from '../../../sources/migrate-file.js';
import { runJob, type Job } from './job.js';
import { findWorkerScript, Workers } from './processes.js';
import type { SampleFile } from './tree-samples.js';

/** Below this much text, workers take longer to start and warm up than they save. */
const BYTES_FOR_WORKERS = 3_000_000;
const MOST_WORKERS = 4;
/** So that the other workers have enough to do while one is at a large file. */
const LOOKAHEAD_FOR_EACH = 100;

interface Pool {
  /** How many jobs to start ahead of the one that is awaited. */
  lookahead: number;
  run(job: Job, size: number): Promise<FileOutcome>;
  close(): void;
}

/** Outcomes in the order of the files, however many workers there are. Files with the same content share one job. */
export async function* runJobs(
  files: readonly ScannedFile[],
  settings: Settings,
  samplesFor: (file: ScannedFile) => SampleFile[],
): AsyncIterable<Member> {
  const groups = groupAlike(files);
  const sizes = groups.filter(([first]) => first.context.mayHoldCrd).map(([first]) => first.size);
  const pool = openPool(
    settings,
    sizes.reduce((sum, size) => sum + size, 0),
    sizes.length,
  );
  const start = ([file]: Alike): Promise<FileOutcome> => {
    const { path, bytes, context, archive, fault } = file;
    if (fault) return Promise.resolve({ findings: [fault], holdsCrd: false });
    const outcome = pool.run({ path, bytes, context, archive, sampleFiles: samplesFor(file) }, file.size);
    // A job that fails is awaited in its turn, or never if the run stops first.
    outcome.catch(() => undefined);
    return outcome;
  };

  const started = groups.slice(0, pool.lookahead).map(start);
  try {
    for (const [index, group] of groups.entries()) {
      const ahead = groups[index + pool.lookahead];
      if (ahead) started.push(start(ahead));
      const outcome = await started.shift();
      if (outcome) for (const file of group) yield { file, outcome };
    }
  } finally {
    pool.close();
  }
}

type Alike = [ScannedFile, ...ScannedFile[]];

function groupAlike(files: readonly ScannedFile[]): Alike[] {
  const groups = new Map<string, Alike>();
  for (const file of files) {
    const { chart, ...context } = file.context;
    const key = context.mayHoldCrd ? JSON.stringify([file.hash, context, chart?.directory]) : file.real;
    const group = groups.get(key);
    if (group) group.push(file);
    else groups.set(key, [file]);
  }
  return [...groups.values()];
}

function openPool(settings: Settings, bytes: number, jobs: number): Pool {
  const runHere = async (job: Job): Promise<FileOutcome> => {
    await nextTurn();
    const outcome = runJob(job, settings);
    // Names in findings are slices, which would keep every file's text in memory.
    return { ...outcome, findings: structuredClone(outcome.findings) };
  };
  const count = Math.min(availableParallelism(), MOST_WORKERS, jobs);
  // A user's transform is a function, which cannot be sent to a worker.
  const script = count > 1 && bytes >= BYTES_FOR_WORKERS && settings.transforms.length === 0 && findWorkerScript();
  if (!script) return { lookahead: 0, run: runHere, close: () => undefined };

  const workers = new Workers(script, settings, count);
  return {
    lookahead: LOOKAHEAD_FOR_EACH * count,
    run: async (job, size) => (await workers.run(job, size)) ?? runHere(job),
    close: () => workers.close(),
  };
}
