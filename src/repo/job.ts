import type { CrdChange } from '../document/migrate-document.js';
import { applyAllowances, type Finding } from '../findings/finding.js';
import { migrateText, sortFindings } from '../migrate.js';
import type { Settings } from '../options.js';
import { hashOf, readText } from './encoding.js';
import { findLeftovers } from './leftovers.js';
import { treeSamples, type SampleFile } from './sample-files.js';
import type { ScannedFile } from './scan.js';

/** The work on one file. It is plain data, so that a worker thread can do it. */
export interface Job extends Pick<ScannedFile, 'path' | 'hints' | 'isManifest' | 'mayHoldCrd'> {
  sampleFiles: SampleFile[];
}

/** What a run makes of one file. */
export interface FileOutcome {
  findings: Finding[];
  holdsCrd: boolean;
  /** The result, where it differs from the file. An error among the findings forbids using it. */
  text?: string;
  encoding?: string;
  /** Of the bytes that the result was made from; undefined for a new file. */
  hash?: string;
}

export function withSamples(settings: Settings, { sampleFiles }: Job): Settings {
  return { ...settings, samples: [...settings.samples, ...treeSamples(sampleFiles)] };
}

export function runJob(job: Job, settings: Settings): { outcome: FileOutcome; crds: CrdChange[] } {
  const source = readText(job.path, !job.mayHoldCrd);
  if (!('text' in source)) return { outcome: { findings: [source], holdsCrd: false }, crds: [] };
  const migrated = job.mayHoldCrd ? migrateText(source.text, withSamples(settings, job), job.hints) : undefined;
  const isUnread = migrated?.findings.some(({ code }) => code === 'unreadable' || code === 'limit-exceeded');
  const isTemplateLeft = migrated?.findings.some(({ code }) => code.startsWith('template-'));
  const found = isUnread ? [] : findLeftovers(job.path, source.text, job.isManifest, migrated?.crdLines);
  const leftovers = found.filter(({ code }) => !(isTemplateLeft && code === 'embedded-crd'));
  const own = (migrated?.findings ?? []).filter(
    ({ code }) => !(code === 'helm-crd-install-hook' && job.hints.isInCrdsFolder),
  );
  const crds = migrated?.crds ?? [];
  const outcome: FileOutcome = {
    findings: sortFindings([...own, ...applyAllowances(leftovers, settings.allow)]),
    holdsCrd: crds.length > 0,
    text: migrated?.text === source.text ? undefined : migrated?.text,
    encoding: source.encoding,
    hash: hashOf(source.bytes),
  };
  return { outcome, crds };
}
