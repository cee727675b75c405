import type { Settings } from '../../../migrate/settings.js';
import { runJob, type Job } from './job.js';

/** The first message has the settings, and each later one a job. It ends with its parent. */
export function runWorker(): void {
  let settings: Settings | undefined;
  process.on('message', (message: Settings | Job) => {
    if (settings) process.send?.(runJob(message as Job, settings));
    else settings = message as Settings;
  });
}
