import type { Edit } from '../../transforms/core/contract.js';
import type { Json, JsonObject, Path } from '../json.js';
import type { Position } from '../positions.js';
import type { Finding } from '../report/finding.js';
import type { Sample } from '../verify/index.js';

/** A text that holds CRDs. Migrating and verifying both see it through this, so neither can miss what the other sees. */
export interface Source {
  crds: readonly SourceCrd[];
  /** What a migration has to say of the text itself, such as that a part cannot be edited. */
  findings: readonly Finding[];
  /** One error for each part that may hold a CRD and is not in `crds`. A comparison fails on these. */
  unread: readonly Finding[];
  /** The lines with an `apiVersion` that this source deals with. A v1beta1 CRD on any other line is left over. */
  claimedLines: readonly number[];
  /** Whether a line of a template is printed only for clusters that lack a v1 API. */
  isFallback?: (line: number) => boolean;
  /** The values of its plain documents, and the objects in those, which may be custom resources. */
  documents: readonly Json[];
  samples?: readonly Sample[];
  /** The text with all edits in it. Throws a PrintError or a CannotWrite. */
  write(): { text: string; findings: Finding[] };
}

/** A CRD as it is written once. */
export interface SourceCrd {
  /** One, but for a template, which has one for each choice of branches. */
  variants: readonly Variant[];
  /** Whether a migration must not touch it. The source's findings say why. */
  isLeftAlone?: boolean;
  /** Whether it is inside a string, and so is no object of the text that holds it. */
  isEmbedded?: boolean;
  /**
   * For a template, whether a cluster gets it with the chart's own values. Undefined where that is not known. `minor` is
   * the cluster's Kubernetes release, by default the current one.
   */
  isPrinted?: (minor?: number) => boolean | undefined;
  /** The same for one of its lines, where the CRD itself is printed. */
  printsLine?: (line: number, minor?: number) => boolean | undefined;
}

export interface Variant {
  /** As a whole CRD, even where its holder leaves out the apiVersion and kind. */
  json: JsonObject;
  /** The conditions of a template that lead to it. */
  choices?: ReadonlyMap<string, boolean>;
  /** The paths of each edit refer to the CRD as the edits before it left it. */
  edit(edit: Edit): void;
  /** Where the user wrote the value that is now at `path`, or the nearest one above it. */
  positionOf: (path: Path) => Position | undefined;
  /** After `write`, the CRD as a reader of the new text gets it. */
  readBack(): JsonObject;
}

/** The edits are right for each CRD, but the text has no way to say them. */
export class CannotWrite extends Error {
  constructor(readonly finding: Finding) {
    super(finding.message);
  }
}

/** A text from which no CRD can be taken. */
export function sourceWithNoCrds(text: string, findings: readonly Finding[] = [], unread = findings): Source {
  return { crds: [], findings, unread, claimedLines: [], documents: [], write: () => ({ text, findings: [] }) };
}
