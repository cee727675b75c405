/** A manifest is YAML or JSON, or a template of those. */
export type TextKind = 'manifest' | 'code' | 'prose' | 'changelog' | 'lock' | 'binary';

export interface LeftoversContext {
  kind: TextKind;
  /** Whether the run has a controller-gen that writes v1 without being asked. */
  hasCurrentGenerator?: boolean;
  /** The names of the run's files with CRDs, which show what a script is reading. */
  crdFiles?: readonly string[];
  /** Whether it is a copy of someone else's code. */
  isVendored?: boolean;
}
