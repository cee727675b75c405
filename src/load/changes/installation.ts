import type { JsonObject } from '../../json.js';
import type { SourceCrd } from '../../migrate/source.js';
import type { Finding } from '../../report/finding.js';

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
}

/** One CRD of a program's output. */
export interface BuiltCrd {
  json: JsonObject;
  /** The file that Helm names as its source, relative to the chart. */
  source: string;
}

export type Built = { crds: BuiltCrd[]; failure?: undefined } | { crds?: undefined; failure: string };
