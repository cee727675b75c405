import type { Path } from '../../json.js';

/** A reason for which a current API server rejects a CRD. */
export interface Problem {
  at: Path;
  message: string;
  kind:
    /** It cannot be decoded. */
    | 'shape'
    /** Only strict field validation rejects it. Otherwise the key is dropped. */
    | 'unknown-key'
    /** It lacks the structural schema and the pruning that v1 asks for and v1beta1 did not. */
    | 'structure'
    /** The API server accepts it, but never serves its objects. */
    | 'never-established'
    /** It may be no problem: the model cannot tell. */
    | 'undecided'
    | 'rule';
  /** Set where it is the cost of a CEL rule, which releases estimate differently. */
  isCost?: true;
}

export type Complain = (at: Path, message: string, kind?: Problem['kind'], isCost?: true) => void;

export function collectProblems(): [Problem[], Complain] {
  const problems: Problem[] = [];
  return [
    problems,
    (at, message, kind = 'rule', isCost) => void problems.push({ at, message, kind, ...(isCost && { isCost }) }),
  ];
}

/** Whether the API server rejects the CRD for this even without strict field validation. */
export function stopsLenientServer({ kind }: Problem): boolean {
  return kind !== 'unknown-key' && kind !== 'never-established';
}

/** What is below `items` and `additionalProperties` has a decoder of its own, which strict field validation does not reach. */
export function isDroppedInSilence({ kind, at }: Problem): boolean {
  const root = at.indexOf('openAPIV3Schema');
  return kind === 'unknown-key' && root >= 0 && leadsToOwnDecoder(at.slice(root + 1, -1));
}

function leadsToOwnDecoder([keyword, ...rest]: Path): boolean {
  if (keyword === undefined) return false;
  if (keyword === 'items' || keyword === 'additionalProperties') return true;
  return leadsToOwnDecoder(keyword === 'properties' ? rest.slice(1) : rest);
}
