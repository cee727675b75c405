import type { Json, JsonObject, Path } from '../plain/json.js';
import type { Crd, UnfinishedCrd } from './crd.js';

export type Severity = 'error' | 'warning' | 'note';
export type Mode = 'default' | 'exact' | 'prune';

/** The codes that the built-in transforms report. */
export type ReportCode =
  | 'api-unapproved'
  | 'ca-placeholder-removed'
  | 'conflicting-fields'
  | 'dead-rule-kept'
  | 'description-dropped'
  | 'generated-field-removed'
  | 'ignored-key'
  | 'keyword-respelt'
  | 'marker-removed'
  | 'metadata-schema-trimmed'
  | 'not-inferred'
  | 'prune-suggested'
  | 'pruning-held-back'
  | 'quantity-suggested'
  | 'template-blocked'
  | 'transform-skipped'
  | 'union-rewritten';

/** A code of the user's own. Unlike plain `string`, it leaves an editor's completion of the known codes working. */
export type CustomCode = string & {};

/** `reason` is shown under `--verbose`, and is empty where none was given. */
export type Edit =
  | { op: 'set'; path: Path; value: Json; reason: string }
  | { op: 'remove'; path: Path; reason: string }
  | { op: 'move' | 'copy'; from: Path; path: Path; reason: string };

/** Something to tell the user. It becomes a finding at the line that `path` came from. */
export interface Report {
  op: 'report';
  path: Path;
  severity: Severity;
  code: ReportCode | CustomCode;
  message: string;
}

export type Step = Edit | Report;

export interface TransformContext {
  mode: Mode;
  /** Whether the CRD, before any transform, stored fields that its schema does not declare. */
  keptUnknownFields: boolean;
  /** Fields that the user declares to be quantities. */
  quantities: readonly string[];
  /** Custom resources of this CRD. */
  samples: readonly JsonObject[];
  /** Whether the user asks for an explicit `spec.preserveUnknownFields: false`. */
  pinPruning: boolean;
  /** Whether servers read the CRD as v1 already, and so ignored any v1beta1 field in it. */
  wasReadAsV1?: boolean;
  /** Whether the user's options are to apply to v1 CRDs too, and whether this is one that needs no migration. */
  includeV1?: boolean;
  isValidV1?: boolean;
  /** Fields under which the user wants undeclared fields to stay. */
  keep?: readonly string[];
  /** Names one of the samples for a message, with its file and line. */
  describeSample?: (sample: JsonObject) => string;
}

/** The built-in transforms before which a CRD already has the shape of v1, with a schema in every version. */
export type LateTransformName =
  | 'dead-rules'
  | 'object-types'
  | 'quantities'
  | 'type-unions'
  | 'junctor-fields'
  | 'junctors'
  | 'root-type'
  | 'root-metadata'
  | 'array-items'
  | 'list-map-keys'
  | 'untyped-nodes'
  | 'generated-schemas'
  | 'infer'
  | 'preserve-unknown-fields'
  | 'used-fields'
  | 'storage-version'
  | 'prune-markers'
  | 'pruning-flag';

export interface Transform {
  name: string;
  /** What it changes, in a sentence or two. */
  description?: string;
  /** The names of the transforms whose results it builds on. Those that are in the same list run before it. */
  needs?: readonly string[];
  /** The names of the transforms that must run after it. For any other name, use the type `EarlyTransform`. */
  before?: readonly LateTransformName[];
  /**
   * Reads `crd`, which it must not change, and yields steps. They take effect in order once it returns,
   * so the paths of each step refer to the CRD as the steps before it left it.
   */
  run(crd: Crd, context: TransformContext): Iterable<Step>;
}

/** A transform that may run before the CRD has the shape of v1. */
export interface EarlyTransform extends Omit<Transform, 'before' | 'run'> {
  /** The names of the transforms that must run after it. */
  before: readonly string[];
  run(crd: UnfinishedCrd, context: TransformContext): Iterable<Step>;
}

/** Either kind. Only one `run` has its parameters here, so that TypeScript can infer them for a transform in a list. */
export type ListedTransform = Transform | (Omit<EarlyTransform, 'run'> & { run: CallableFunction });

/** These run before the CRD has its v1 shape, so they take any object. docs/transforms.md is made from them. */
export interface BuiltInTransform extends Transform {
  description: string;
  /** The Kubernetes documentation or upstream source of the rule behind it. */
  link: string;
  needs: readonly string[];
  run(crd: JsonObject, context: TransformContext): Iterable<Step>;
}

/** Sets a value, creating the objects and lists above it. */
export function set(path: Path, value: Json, reason = ''): Edit {
  return { op: 'set', path, value, reason };
}

/** Removes a key or a list item, if it is there. Its comments stay in the file. */
export function remove(path: Path, reason = ''): Edit {
  return { op: 'remove', path, reason };
}

/** Moves a value with its comments and formatting. */
export function move(from: Path, path: Path, reason = ''): Edit {
  return { op: 'move', from, path, reason };
}

/** Copies a value with its comments and formatting. */
export function copy(from: Path, path: Path, reason = ''): Edit {
  return { op: 'copy', from, path, reason };
}

/** The same edit, with its paths translated. */
export function relocate(edit: Edit, translate: (path: Path) => Path): Edit {
  const { reason } = edit;
  if (edit.op === 'set') return set(translate(edit.path), edit.value, reason);
  if (edit.op === 'remove') return remove(translate(edit.path), reason);
  return { op: edit.op, from: translate(edit.from), path: translate(edit.path), reason };
}

export function isEdit(step: Step): step is Edit {
  return step.op !== 'report';
}

export function report(path: Path, severity: Severity, code: Report['code'], message: string): Report {
  return { op: 'report', path, severity, code, message };
}
