import type { Severity } from '../../transforms/core/contract.js';
import type { JsonObject, Path } from '../json.js';
import { CODES, isCode, type Code } from './codes.js';

export type { Severity };

export interface Finding {
  /** Stable across releases; `crd-migrate explain CODE` says what it means. */
  code: string;
  severity: Severity;
  message: string;
  /** In the text that the user wrote, counted from 1. */
  line?: number;
  column?: number;
  /** The name of the CRD, and the version and field of its objects that this is about. */
  crd?: string;
  version?: string;
  field?: string;
  /** A complete custom resource on which the two CRDs differ. */
  witness?: JsonObject;
  /** What each CRD does to the witness. */
  outcome?: { before: string; after: string };
}

/** A finding that does not know its line yet, only its place in the CRD. */
export interface Observation extends Finding {
  at: Path;
}

export type Details = Partial<Omit<Finding, 'code' | 'message'>>;

export function finding(code: Code, message: string, details: Details = {}): Finding {
  return { code, severity: CODES[code].severity, message, ...details };
}

export function observe(code: Code, at: Path, message: string, details: Details = {}): Observation {
  return { ...finding(code, message, details), at };
}

export function hasErrors(findings: readonly Finding[]): boolean {
  return findings.some(({ severity }) => severity === 'error');
}

/** `--allow` accepts a loss, never a result that is invalid or could not be written. */
export function canBeAllowed(code: string): boolean {
  return !(isCode(code) && 'isFinal' in CODES[code]);
}

export function applyAllowances<Item extends Finding>(
  findings: readonly Item[],
  allow: readonly string[] = [],
): Item[] {
  return findings.map((item) => {
    const isAllowed = item.severity === 'error' && allow.includes(item.code) && canBeAllowed(item.code);
    return isAllowed ? { ...item, severity: 'warning' } : item;
  });
}
