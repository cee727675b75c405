import { existsSync } from 'node:fs';
import { availableParallelism } from 'node:os';
import { setImmediate as nextTurn } from 'node:timers/promises';
import { importModule } from '../../files/import-module.js';
import type { Settings } from '../../migrate/settings.js';
import type { FileOutcome, Member } from '../../sources/migrate-file.js';
import type { SampleFile } from '../sample-files.js';
import type { ScannedFile } from '../scan.js';
import { tuneEngineForThreads } from './engine.js';
import { runJob, type Job } from './job.js';

/** Below this much text, threads take longer to start and warm up than they save. */
const BYTES_FOR_THREADS = 3_000_000;
const MOST_THREADS = 4;
const WORKER = new URL('./worker.js', import.meta.url);

interface Pool {
  /** How many jobs to start ahead of the one that is awaited. */
  lookahead: number;
  run(job: Job): Promise<FileOutcome>;
  close(): Promise<void>;
}

/** Outcomes in the order of the files, however many threads work. Files with the same content share one job. */
export async function* runJobs(
  files: readonly ScannedFile[],
  settings: Settings,
  samplesFor: (file: ScannedFile) => SampleFile[],
): AsyncIterable<Member> {
  const groups = groupAlike(files);
  const sizes = groups.filter(([first]) => first.context.mayHoldCrd).map(([first]) => first.size);
  const pool = await openPool(
    settings,
    sizes.reduce((sum, size) => sum + size, 0),
    sizes.length,
  );
  const start = ([file]: Alike): Promise<FileOutcome> => {
    const { path, bytes, context, archive, fault } = file;
    if (fault) return Promise.resolve({ findings: [fault], holdsCrd: false });
    const outcome = pool.run({ path, bytes, context, archive, sampleFiles: samplesFor(file) });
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
    await pool.close();
  }
}

type Alike = [ScannedFile, ...ScannedFile[]];

function groupAlike(files: readonly ScannedFile[]): Alike[] {
  const groups = new Map<string, Alike>();
  for (const file of files) {
    const { chart, ...context } = file.context;
    const key = context.mayHoldCrd ? JSON.stringify([file.hash, context, chart?.folder]) : file.real;
    const group = groups.get(key);
    if (group) group.push(file);
    else groups.set(key, [file]);
  }
  return [...groups.values()];
}

async function openPool(settings: Settings, bytes: number, jobs: number): Promise<Pool> {
  const threads = Math.min(availableParallelism(), MOST_THREADS, jobs);
  // A user's transform is a function, which cannot be sent to a thread.
  if (threads < 2 || bytes < BYTES_FOR_THREADS || settings.transforms.length > 0 || !existsSync(WORKER)) {
    const run = async (job: Job): Promise<FileOutcome> => {
      await nextTurn();
      const outcome = runJob(job, settings);
      // Names in findings are slices, which would keep every file's text in memory.
      return { ...outcome, findings: structuredClone(outcome.findings) };
    };
    return { lookahead: 0, run, close: () => Promise.resolve() };
  }
  const { Tinypool } = await importModule<typeof import('tinypool')>('tinypool');
  const resetEngine = await tuneEngineForThreads();
  const pool = new Tinypool({
    filename: WORKER.href,
    minThreads: threads,
    maxThreads: threads,
    concurrentTasksPerWorker: 8,
    workerData: settings,
    // Threads would inherit options such as --input-type, which are about the main script.
    execArgv: [],
  });
  return {
    lookahead: 32 * threads,
    run: (job) => pool.run(job) as Promise<FileOutcome>,
    close: () => pool.destroy().finally(resetEngine),
  };
}
