import type { Edit } from '../../transforms/core/contract.js';
import type { Position } from '../positions.js';
import type { Inputs } from './account.js';
import type { Allowance } from './allowance.js';
import type { Finding } from './finding.js';
import { describeUnusedExceptions, type ExceptionsFile } from './unused-exceptions.js';

export interface FileResult {
  path: string;
  /** `migrated` also where nothing was to be written. */
  status: 'migrated' | 'unchanged' | 'blocked' | 'verified';
  findings: Finding[];
  /** In a migrated file, how many CRDs were changed. */
  crds?: number;
  /** With the `diff` option, a patch that `git apply` takes. */
  diff?: string;
}

export type Fate =
  | 'losesData'
  | 'notServed'
  | 'cannotBeEdited'
  | 'cannotBeCreated'
  | 'undecided'
  | 'getsDefaults'
  | 'invalidAlready'
  | 'unaffected';

export interface SkippedKinds {
  /** Their CRD is not known. */
  customResources: Record<string, number>;
  builtIn: Record<string, number>;
}

/** What `--format json` prints. */
export interface PathsResult {
  version: 1;
  /** The files that were named, hold a CRD, change or have a finding, in a fixed order. */
  files: FileResult[];
  /** What became of every file under the paths. */
  inputs?: Inputs;
  /** The release of Kubernetes that was judged by, such as `1.34`, or a range such as `1.25..1.34`. */
  kubeVersion?: string;
  /** From `verify`: how many CRDs were compared with an earlier form. Copies of one CRD count once. */
  compared?: number;
  /** Where samples were given: how many of them were checked. */
  samples?: number;
  /** From `validate`: how many CRDs and custom resources were judged, and how many documents were not. */
  validated?: { crds: number; objects: number; skipped: number };
  /** From `validate` and `impact`: how many objects of each kind were not checked, by `Kind.group`. */
  skippedKinds?: SkippedKinds;
  /** From `validate` and `impact`: how many values are filled in later, so that the checks that read them were skipped. */
  unknownValues?: number;
  /** From `impact`: each object counts once, under the gravest thing that happens to it. */
  objects?: Record<Fate, number>;
  /** From `impact` with `cluster`: the kubectl context that was read. */
  context?: string;
}

export interface ExplainedEdit extends Partial<Position> {
  op: Edit['op'];
  path: string;
  reason: string;
}

/** With what only the command asks for. */
export interface FileReport extends FileResult {
  text?: string;
  edits?: ExplainedEdit[];
}

export interface Report extends PathsResult {
  files: FileReport[];
  foundNoCrd?: true;
  /** How many CRDs a migration changes. Copies of one count once. */
  migratedCrds?: number;
}

export function withUnusedExceptions(
  report: Report,
  allow: readonly Allowance[] = [],
  { path, ...file }: ExceptionsFile = { path: '' },
): Report {
  const all = report.files.flatMap((each) => each.findings);
  const findings = describeUnusedExceptions(allow, all, file);
  return findings.length > 0
    ? { ...report, files: [...report.files, { path, status: 'unchanged', findings }] }
    : report;
}
