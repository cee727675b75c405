import type { ProgramResult } from '../../files/programs.js';

/** A chart or a kustomization that its own program can build. */
export interface Project {
  /** Its Chart.yaml or kustomization file, as the user would name it. */
  name: string;
  /** The real paths of all files that a build reads. */
  inputs: readonly string[];
  /** The same, with the links that lead to them. */
  reads: readonly string[];
  /** Whether it may depend on more, such as a remote base or a file that is missing. */
  mayReadMore: boolean;
  /** Why it must not or cannot be built. */
  obstacle?: string;
  /** A subchart may need the values of its parent, whose build covers it too. */
  isPartOfAnother?: boolean;
  build(stage: Stage, workshop: Workshop): Promise<ProgramResult>;
  /** Whether the program gives an old cluster other objects than a current one. */
  asksTheCluster: boolean;
}

/** Which files are built, and for which cluster. */
export type Stage = 'original-on-old' | 'original' | 'migrated';

/** Where builds run: a temporary folder, with copies of the files. */
export interface Workshop {
  /** Copies files for a stage, once each, and returns the place of `path` among the copies. */
  copy(stage: Stage, files: readonly string[], path: string, adapt?: (text: string) => string): string;
  /** Makes `path` lead to the copy of `real`. */
  link(stage: Stage, path: string, real: string): void;
  run(program: string, args: readonly string[]): Promise<ProgramResult>;
}
