import { workerData } from 'node:worker_threads';
import type { Settings } from '../options.js';
import { runJob, type FileOutcome, type Job } from './job.js';

// The pool puts its own data first.
const [, settings] = workerData as [unknown, Settings];

export default function run(job: Job): FileOutcome {
  return runJob(job, settings).outcome;
}
