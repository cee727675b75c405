import type { JsonObject } from '../json.js';
import type { PlacedFinding } from '../report/collector.js';
import type { Item, PositionOf } from '../sources/manifest/objects.js';
import type { Project } from './builds/project.js';

/** A file, a pipe, what a caller gave, or what a project builds. Each call reads it again, so that no run holds all its files. */
export interface Input {
  /** As the user would name it. For a project, its Chart.yaml or kustomization file. */
  path: string;
  /** Absolute, where it is a file. */
  real: string;
  /** Whether the user gave this very text, so that all of it is meant for an API server. */
  isNamed: boolean;
  /** The chart or the kustomization that deploys it. */
  project?: Project;
  crds(): Iterable<FoundCrd | PlacedFinding>;
  /** What cannot be read is a finding only if it `isRelevant`, or is sure to be a manifest. */
  objects(isRelevant: IsRelevant): Iterable<Item | PlacedFinding>;
}

/** Whether a text that cannot be read or built may hold an object that the command would judge. */
export type IsRelevant = (text: string) => boolean;

export interface FoundCrd {
  json: JsonObject;
  positionOf: PositionOf;
  /** Set where it is in a string of another object, or of a program. */
  isEmbedded?: boolean;
  /** Set where it is in a chart whose own values leave it out. */
  isSwitchedOff?: boolean;
}

export type LoadedCrd = FoundCrd & { input: Input };
export type LoadedObject = Item & { input: Input };
