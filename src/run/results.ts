import type { Finding } from '../findings/finding.js';
import type { ExplainedEdit } from '../migrate/migrate-source.js';

export interface FileResult {
  path: string;
  /** `migrated` also where nothing was to be written. */
  status: 'migrated' | 'unchanged' | 'blocked' | 'verified';
  findings: Finding[];
  /** With the `diff` option, a patch that `git apply` takes. */
  diff?: string;
}

/** What `--format json` prints. */
export interface PathsResult {
  version: 1;
  /** The files that were named, hold a CRD, change or have a finding, in a fixed order. */
  files: FileResult[];
  /** From `verify`: how many CRDs were compared with an earlier form. */
  compared?: number;
}

/** With what only the command asks for. */
export interface FileReport extends FileResult {
  text?: string;
  edits?: ExplainedEdit[];
}

export interface Report extends PathsResult {
  files: FileReport[];
}
