import type { ProgramResult } from '../../files/programs.js';

/** A chart or a kustomization that its own program can build. */
export interface Project {
  kind: 'chart' | 'kustomization';
  /** Absolute, as are its Chart.yaml or kustomization file and all other paths. */
  directory: string;
  file: string;
  /** The real paths of all files that a build reads. */
  inputs: readonly string[];
  /** The same, with the links that lead to them. */
  reads: readonly string[];
  /** The inputs that are no objects: patches, and the settings of kustomize. */
  patches: readonly string[];
  /** Why it must not be built. It then depends on more than its inputs, such as a remote base or a file that is missing. */
  obstacle?: string;
  /** Set where its program is not installed, and says so. */
  missingProgram?: string;
  /** A subchart may need the values of its parent, whose build covers it too. */
  isPartOfAnother?: boolean;
  build(request: BuildRequest, workshop: Workshop): Promise<BuildResult>;
}

export interface BuildRequest {
  /** Which files are built. The first is for the last cluster that served v1beta1. */
  stage: Stage;
  /** The minor release of the cluster, and the APIs that CRDs add to it, as a chart can ask for them. */
  minor?: number;
  apiVersions?: readonly string[];
  /** Whether a chart is rendered as for `helm upgrade`. */
  isUpgrade?: boolean;
  /** The values that a user gives a chart. */
  overrides?: readonly ValueOverride[];
}

/** How a user installs a chart: with which values of their own, and on which release of Kubernetes. */
export type Scenario = Pick<BuildRequest, 'overrides' | 'minor'>;

/** Its keys and its value are plain words. */
export interface ValueOverride {
  path: readonly string[];
  value: boolean | string;
}

export type Stage = 'original-on-old' | 'original' | 'migrated';

export interface BuildFailure {
  /** Safe to show. */
  reason: string;
  /** Changes when the program's message does. It is only ever hashed. */
  fingerprint: string;
  /** Whether the chart itself rejects these values or this release. */
  isDeliberate?: boolean;
}

export type BuildResult = { output: string; failure?: undefined } | { output?: undefined; failure: BuildFailure };

/** Where builds run: a temporary directory, with copies of the files. */
export interface Workshop {
  /** Copies files for a stage, once each, and returns the place of `path` among the copies. */
  copy(stage: Stage, files: readonly string[], path: string, adapt?: (text: string) => string): string;
  /** Makes `path` lead to the copy of `real`. */
  link(stage: Stage, path: string, real: string): void;
  /** In a failure, the copies have the paths of their originals. */
  run(program: string, args: readonly string[]): Promise<ProgramResult>;
}
