import { existsSync } from 'node:fs';
import { availableParallelism } from 'node:os';
import { setImmediate as nextTurn } from 'node:timers/promises';
import type { Settings } from '../options.js';
import { runJob, type FileOutcome, type Job } from './job.js';

/** Below this much text, threads take longer to start and warm up than they save. */
const BYTES_FOR_THREADS = 3_000_000;
const MOST_THREADS = 4;
const WORKER = new URL('./worker.js', import.meta.url);

export interface Pool {
  /** How many jobs to start ahead of the one that is awaited. */
  lookahead: number;
  run(job: Job): Promise<FileOutcome>;
  close(): Promise<void>;
}

export async function openPool(settings: Settings, bytes: number, jobs: number): Promise<Pool> {
  const threads = Math.min(availableParallelism(), MOST_THREADS, jobs);
  // A user's transform is a function, which cannot be sent to a thread.
  if (threads < 2 || bytes < BYTES_FOR_THREADS || settings.transforms.length > 0 || !existsSync(WORKER)) {
    const run = async (job: Job): Promise<FileOutcome> => {
      await nextTurn();
      const { crds: _crds, ...outcome } = runJob(job, settings);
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
