import type { Json, JsonObject, Path } from './json.js';

export type Severity = 'error' | 'warning' | 'note';
export type Mode = 'default' | 'exact' | 'prune';

export type Edit =
  | { op: 'set'; path: Path; value: Json; reason: string }
  | { op: 'remove'; path: Path; reason: string }
  | { op: 'move' | 'copy'; from: Path; path: Path; reason: string };

/** Something to tell the user. It becomes a finding at the line that `path` came from. */
export interface Report {
  op: 'report';
  path: Path;
  severity: Severity;
  code: string;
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
}

export interface Transform {
  name: string;
  /**
   * Reads `crd`, which it must not change, and yields steps. They take effect in order once it returns,
   * so the paths of each step refer to the CRD as the steps before it left it.
   */
  run(crd: JsonObject, context: TransformContext): Iterable<Step>;
}

/** Sets a value, creating the objects and lists above it. */
export function set(path: Path, value: Json, reason: string): Edit {
  return { op: 'set', path, value, reason };
}

/** Removes a key or a list item, if it is there. Its comments stay in the file. */
export function remove(path: Path, reason: string): Edit {
  return { op: 'remove', path, reason };
}

/** Moves a value with its comments and formatting. */
export function move(from: Path, path: Path, reason: string): Edit {
  return { op: 'move', from, path, reason };
}

/** Copies a value with its comments and formatting. */
export function copy(from: Path, path: Path, reason: string): Edit {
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

export function report(path: Path, severity: Severity, code: string, message: string): Report {
  return { op: 'report', path, severity, code, message };
}
