import { existsSync } from 'node:fs';
import { availableParallelism } from 'node:os';
import { setImmediate as nextTurn } from 'node:timers/promises';
import type { Settings } from '../options.js';
import { runJob, type FileOutcome, type Job } from './job.js';
import type { ScannedFile } from './scan.js';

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
export async function* runAll(
  files: readonly ScannedFile[],
  settings: Settings,
  toJob: (file: ScannedFile) => Job,
): AsyncIterable<[ScannedFile, FileOutcome]> {
  const keyOf = ({ hash, hints, mayHoldCrd, path }: ScannedFile): string =>
    mayHoldCrd ? hash + JSON.stringify(hints) : path;
  const twins = new Map<string, ScannedFile[]>();
  for (const file of files) twins.set(keyOf(file), [...(twins.get(keyOf(file)) ?? []), file]);
  const groups = [...twins.values()];
  const heavy = groups.flatMap(([first]) => (first?.mayHoldCrd ? [first.size] : []));
  const pool = await openPool(
    settings,
    heavy.reduce((sum, size) => sum + size, 0),
    heavy.length,
  );
  const started: Promise<FileOutcome>[] = [];
  let next = 0;
  try {
    for (const group of groups) {
      while (started.length <= pool.lookahead && next < groups.length) {
        const [file] = groups[next++] ?? [];
        if (!file) continue;
        const outcome = file.error
          ? Promise.resolve({ findings: [file.error], holdsCrd: false })
          : pool.run(toJob(file));
        // A job that fails is awaited in its turn, or never if the run stops first.
        outcome.catch(() => undefined);
        started.push(outcome);
      }
      const outcome = await started.shift();
      if (outcome) for (const file of group) yield [file, outcome];
    }
  } finally {
    await pool.close();
  }
}

async function openPool(settings: Settings, bytes: number, jobs: number): Promise<Pool> {
  const threads = Math.min(availableParallelism(), MOST_THREADS, jobs);
  // A user's transform is a function, which cannot be sent to a thread.
  if (threads < 2 || bytes < BYTES_FOR_THREADS || settings.transforms.length > 0 || !existsSync(WORKER)) {
    const run = async (job: Job): Promise<FileOutcome> => {
      await nextTurn();
      const { outcome } = runJob(job, settings);
      // Names in findings are slices, which would keep every file's text in memory.
      return { ...outcome, findings: structuredClone(outcome.findings) };
    };
    return { lookahead: 0, run, close: () => Promise.resolve() };
  }
  const { Tinypool } = await import('tinypool');
  const pool = new Tinypool({
    filename: WORKER.href,
    minThreads: threads,
    maxThreads: threads,
    concurrentTasksPerWorker: 4,
    workerData: settings,
    // Nearly everything that a job makes is short-lived, and a roomy nursery saves copying it.
    resourceLimits: { maxYoungGenerationSizeMb: 192 / threads },
  });
  return { lookahead: 32 * threads, run: (job) => pool.run(job) as Promise<FileOutcome>, close: () => pool.destroy() };
}
