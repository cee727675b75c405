import type { CustomCode, Severity } from '../../transforms/core/contract.js';
import type { JsonObject, Path } from '../json.js';
import type { Position } from '../positions.js';
import { codeOf, covers, type Allowance } from './allowance.js';
import { CODES, explanationOf, type Code, type Explanation } from './codes.js';
import type { ObjectReference } from './object-reference.js';

export type { Severity };

/** Whether a change can break those who use the first CRD. */
export type Impact = 'breaking' | 'compatible' | 'unknown';

export interface Finding {
  /** Stable across releases; `crd-migrate explain CODE` says what it means. */
  code: Code | CustomCode;
  severity: Severity;
  message: string;
  /** A list that belongs to the message, such as the guesses of `infer`. A report shows one to a line. */
  details?: string[];
  /** What to do, where the cause calls for something other than what `explain` says. */
  advice?: string;
  /** Set where the user has accepted it, with the reason if they gave one. */
  allowed?: true;
  reason?: string;
  /** In the text that the user wrote, counted from 1. */
  line?: number;
  column?: number;
  /** The name of the CRD, and the version and field of its objects that this is about. */
  crd?: string;
  version?: string;
  field?: string;
  /** Set where it is about one of the user's own objects. */
  object?: ObjectReference;
  /** With `breaking`, all versions that share the change, where there are several. */
  versions?: string[];
  /** On every finding about a change. */
  impact?: Impact;
  /** The exact change, in a fixed form that an exception can name, such as `maxLength: 63 -> 32`. */
  change?: string;
  /** Set where an entry of `deny` makes a compatible change fail. */
  denied?: true;
  /** Set where it would be an error, but breaks nothing that the `released` revision had. */
  unreleased?: true;
  /** A complete custom resource on which the two CRDs differ. It is made up, and never one of the user's. */
  witness?: JsonObject;
  /** Set where the counterexample shows the difference as an update of this object. */
  stored?: JsonObject;
  /** Set where it takes more than creating the counterexample: the requests for one object, of which the last shows it. */
  requests?: {
    verb: 'create' | 'update' | 'patch' | 'status' | 'scale' | 'apply' | 'get';
    version: string;
    body?: JsonObject;
    /** Set on those that are made while the cluster still has the first CRD. */
    beforeUpgrade?: true;
  }[];
  /** What each CRD does to the counterexample. */
  outcome?: { before: string; after: string };
}

/** A finding that does not know its line yet, only its place in the CRD. */
export interface Observation extends Finding {
  at: Path;
}

export type Details = Partial<Omit<Finding, 'code' | 'message'>>;

export function finding(code: Code, message: string, details: Details = {}): Finding {
  const { severity, impact }: Explanation = CODES[code];
  return { code, severity, message, ...(impact && { impact }), ...withoutUndefined(details) };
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
export function forReport(findings: readonly Finding[], allow: readonly Allowance[]): Finding[] {
  const isReminder = ({ code }: Finding): boolean => {
    const explanation = explanationOf(code);
    return explanation?.isChore === true && explanation.severity === 'warning';
  };
  const withAllowance = (item: Finding): Finding => {
    // An entry with no code is about what fails, and leaves notes and warnings as they are.
    const applies = (each: Allowance): boolean =>
      (codeOf(each) !== undefined || item.severity === 'error') && covers(each, item);
    const allowance = canBeAllowed(item.code) ? allow.find(applies) : undefined;
    if (allowance === undefined) return item;
    const { advice: _advice, reason: _reason, severity, ...rest } = item;
    const reason = typeof allowance === 'string' ? undefined : allowance.reason;
    const lowered = isReminder(item) ? 'note' : severity;
    return {
      ...rest,
      severity: severity === 'error' ? 'warning' : lowered,
      allowed: true,
      ...withoutUndefined({ reason }),
    };
  };
  return withoutRepeats(findings, new Set())
    .filter((item) => !(isReminder(item) && allow.includes(item.code)))
    .map(withAllowance)
    .toSorted((a, b) => (a.line ?? 0) - (b.line ?? 0) || (a.column ?? 0) - (b.column ?? 0));
}

/** What to do about it. A finding that was accepted calls for nothing. */
export function adviceFor({ code, advice, allowed }: Finding): string | undefined {
  return allowed ? undefined : (advice ?? explanationOf(code)?.fix);
}
