import { workerData } from 'node:worker_threads';
import type { Settings } from '../migrate/settings.js';
import type { FileOutcome } from '../sources/migrate-file.js';
import { runJob, type Job } from './job.js';

// The pool puts its own data first.
const [, settings] = workerData as [unknown, Settings];

export default function run(job: Job): FileOutcome {
  return runJob(job, settings);
}
