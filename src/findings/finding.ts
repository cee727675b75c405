import type { CustomCode, Severity } from '../../transforms/core/contract.js';
import type { JsonObject, Path } from '../json.js';
import type { Position } from '../positions.js';
import { CODES, explanationOf, type Code } from './codes.js';

export type { Severity };

export interface Finding {
  /** Stable across releases; `crd-migrate explain CODE` says what it means. */
  code: Code | CustomCode;
  severity: Severity;
  message: string;
  /** What to do, where the cause calls for something other than what `explain` says. */
  advice?: string;
  /** Set where the user has accepted it. */
  allowed?: true;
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
  return { code, severity: CODES[code].severity, message, ...withoutUndefined(details) };
}

export function observe(code: Code, at: Path, message: string, details: Details = {}): Observation {
  return { ...finding(code, message, details), at };
}

export function locate({ at: _at, ...rest }: Observation, position: Position | undefined, crd?: string): Finding {
  return { ...rest, ...withoutUndefined({ crd: crd || undefined }), ...position };
}

function withoutUndefined(details: Details): Details {
  return Object.fromEntries(Object.entries(details).filter(([, value]) => value !== undefined));
}

export function hasErrors(findings: readonly Finding[]): boolean {
  return findings.some(({ severity }) => severity === 'error');
}

/** `--allow` accepts a loss, never a result that is invalid or could not be written. */
export function canBeAllowed(code: string): boolean {
  return !explanationOf(code)?.isFinal;
}

/** Leaves out what is said once in a run, and has been. `said` has the codes of those, and is added to. */
export function withoutRepeats(findings: readonly Finding[], said: Set<string>): Finding[] {
  return findings.filter(({ code }) => {
    if (said.has(code)) return false;
    if (explanationOf(code)?.isOncePerRun) said.add(code);
    return true;
  });
}

/**
 * The findings of one file as the user gets them: in the order of their lines, with allowed errors as warnings, and
 * without the reminders that were allowed.
 */
export function forReport(findings: readonly Finding[], allow: readonly string[]): Finding[] {
  const isQuieted = ({ code }: Finding): boolean => {
    const explanation = explanationOf(code);
    return allow.includes(code) && explanation?.isChore === true && explanation.severity === 'warning';
  };
  const asAllowed = ({ advice: _advice, ...item }: Finding): Finding => ({
    ...item,
    severity: item.severity === 'error' ? 'warning' : item.severity,
    allowed: true,
  });
  return withoutRepeats(findings, new Set())
    .filter((item) => !isQuieted(item))
    .map((item) => (allow.includes(item.code) && canBeAllowed(item.code) ? asAllowed(item) : item))
    .toSorted((a, b) => (a.line ?? 0) - (b.line ?? 0) || (a.column ?? 0) - (b.column ?? 0));
}

/** What to do about it. A finding that was accepted calls for nothing. */
export function adviceFor({ code, advice, allowed }: Finding): string | undefined {
  return allowed ? undefined : (advice ?? explanationOf(code)?.fix);
}
