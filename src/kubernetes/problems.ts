import type { Path } from '../json.js';

/** A reason for which a current server refuses a CRD. */
export interface Problem {
  at: Path;
  message: string;
  /** `shape`: it cannot be decoded. `unknown-key`: only strict field validation refuses it. */
  kind: 'shape' | 'unknown-key' | 'structure' | 'rule';
}

export type Complain = (at: Path, message: string, kind?: Problem['kind']) => void;

export function collectProblems(): [Problem[], Complain] {
  const problems: Problem[] = [];
  return [problems, (at, message, kind = 'rule') => void problems.push({ at, message, kind })];
}
