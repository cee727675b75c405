import { describeReadError, readBytes, type Readable } from '../../../files/read.js';
import type { Settings } from '../../../migrate/settings.js';
import { checkArchive } from '../../../sources/archive.js';
import { migrateFile, type FileOutcome } from '../../../sources/migrate-file.js';
import { checkPackagedChart } from '../../../sources/packaged-chart.js';
import type { TextContext } from '../../../sources/text-kind.js';
import { withTreeSamples, type SampleFile } from './tree-samples.js';

/** The work on one file. It is plain data, so that a worker can do it. */
export interface Job extends Readable {
  context: TextContext;
  archive?: 'subchart' | 'other';
  sampleFiles: SampleFile[];
}

export function runJob(job: Job, settings: Settings): FileOutcome {
  if (!job.archive) return migrateFile(job, job.context, withTreeSamples(settings, job.sampleFiles)).outcome;
  try {
    const bytes = readBytes(job);
    const findings =
      job.archive === 'subchart' ? checkPackagedChart(bytes, settings) : checkArchive(job.path, bytes, settings.allow);
    return { findings, holdsCrd: false };
  } catch (error) {
    return { findings: [describeReadError(error)], holdsCrd: false };
  }
}
