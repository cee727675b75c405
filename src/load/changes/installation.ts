import type { SourceCrd } from '../../migrate/source.js';
import { finding, type Finding } from '../../report/finding.js';

/** A finding with the file that it is in, as the user would name that. */
export interface FindingInFile {
  path: string;
  finding: Finding;
}

type Covered = ReadonlyMap<string, ReadonlySet<string>>;

/** What a chart or a kustomization installs, in the first tree and in the second. */
export interface Installation {
  /** Its Chart.yaml or kustomization file. */
  path: string;
  /** Undefined in a tree that lacks the project. */
  crds: readonly [SourceCrd[] | undefined, SourceCrd[] | undefined];
  /** The files whose CRDs of these names need no comparison of their own, in each tree. */
  covered: readonly [Covered, Covered];
  /** Whether the files of its CRDs are compared as well, so that it only has to add what they do not show. */
  addsToFiles: boolean;
  findings: FindingInFile[];
  /** The CRDs that an upgrade would delete, were it not for the annotation by which Helm keeps them. */
  kept?: readonly string[];
}

/** Where a program fails on both sides, our model answers, and the user learns why. */
export function noteOnFailure(path: string, reason: string | undefined): FindingInFile[] {
  return reason === undefined ? [] : [{ path, finding: finding('not-built', `not checked by a build: ${reason}`) }];
}
