import { workerData } from 'node:worker_threads';
import type { Settings } from '../../migrate/settings.js';
import type { FileOutcome } from '../../sources/migrate-file.js';
import { runJob, type Job } from './job.js';

export function runInWorker(job: Job): FileOutcome {
  // The pool puts its own data first.
  const [, settings] = workerData as [unknown, Settings];
  return runJob(job, settings);
}
