import { decodeLoosely, hashOf, type TextFile } from '../files/encoding.js';
import { describeReadError, readBytes, readText, type Readable } from '../files/read.js';
import { nameOf } from '../kubernetes/definition.js';
import type { Settings } from '../migrate/settings.js';
import type { Finding } from '../report/finding.js';
import type { ExplainedEdit } from '../report/results.js';
import { migrateText, type TextMigration } from './migrate-text.js';
import type { TextContext } from './text-kind.js';

/** What a run makes of one file. It is plain data, so that a worker can return it. */
export interface FileOutcome {
  findings: Finding[];
  holdsCrd: boolean;
  /** The names of the CRDs that the result changes. */
  migratedCrds?: string[];
  /** The result, where it differs from the file. An error among the findings forbids using it. */
  text?: string;
  encoding?: string;
  /** Of the bytes that the result was made from; undefined for a new file. */
  hash?: string;
  edits?: ExplainedEdit[];
  matched?: string[];
}

/** A file with its outcome. */
export interface Member {
  file: Readable & { real: string };
  outcome: FileOutcome;
}

/** Files that only work together, so that all of them are written or none. */
export type Unit = Member[];

export function migrateFile(
  file: Readable,
  context: TextContext,
  settings: Settings,
): { outcome: FileOutcome; migration?: TextMigration } {
  const source = context.mayHoldCrd ? readText(file) : readForSearch(file);
  if (!('text' in source)) return { outcome: { findings: [source], holdsCrd: false } };
  const migration = migrateText(source.text, context, settings);
  const { findings, crds, edits, matched, text } = migration;
  return {
    outcome: {
      ...outcomeOf(source, text, findings),
      holdsCrd: crds.length > 0,
      migratedCrds: structuredClone([
        ...new Set(crds.filter(({ before, after }) => before !== after).map(({ before }) => nameOf(before))),
      ]),
      edits,
      matched,
    },
    migration,
  };
}

export function outcomeOf(source: TextFile, text: string | undefined, findings: Finding[]): FileOutcome {
  return {
    findings,
    holdsCrd: false,
    text: text === source.text ? undefined : text,
    encoding: source.encoding,
    hash: hashOf(source.bytes),
  };
}

/** A file that is only searched may be in any encoding. */
export function readForSearch(file: Readable): TextFile | Finding {
  try {
    const bytes = readBytes(file);
    return { text: decodeLoosely(bytes), encoding: 'utf-8', bytes };
  } catch (error) {
    return describeReadError(error);
  }
}
