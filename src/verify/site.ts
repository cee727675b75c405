import type { Code } from '../findings/codes.js';
import type { Details } from '../findings/finding.js';
import type { Json, Path } from '../json.js';
import type { Schema } from '../kubernetes/schema.js';
import type { Outcome } from '../kubernetes/submit.js';
import type { Budget } from './budget.js';
import type { Pair } from './focus.js';
import type { Witnesses } from './witness.js';

/** A place in the objects of one version, with what each CRD's schema says of it. */
export interface Site {
  /** A path to it in an object, with a made-up key for the values of a map. */
  path: Path;
  /** How it is shown: `.spec.ports[*].name`. */
  field: string;
  schemas: Pair<Schema | undefined>;
  /** The nearest place in the second CRD. */
  at: Path;
}

/** A claim about objects, and how to try it. */
export interface Probe {
  /** Defaults to the path of the site. */
  path?: Path;
  values: Iterable<Json>;
  shows(outcomes: Pair<Outcome>): boolean;
}

/** What the comparators of one version share. */
export interface Comparison {
  exact: boolean;
  prune: boolean;
  budget: Budget;
  witnesses: Witnesses;
  report(code: Code, site: Site, message: string, probe?: Probe, details?: Details): void;
  /** Reports only the first finding of this code for the version. */
  reportOnce(code: Code, site: Site, message: string, probe: Probe): void;
}

export const nowRefused = ([before, after]: Pair<Outcome>): boolean => !before.violations && Boolean(after.violations);
export const nowAccepted = ([before, after]: Pair<Outcome>): boolean => nowRefused([after, before]);

export function named({ field }: Site): string {
  return field || 'the object';
}

export function quoted(value: Json | undefined): string {
  const text = JSON.stringify(value) ?? 'nothing';
  return text.length > 60 ? `${text.slice(0, 57)}...` : text;
}
