import isEqual from 'lodash/isEqual.js';
import { child, toField, valueAt, type Json, type Path } from '../../json.js';
import type { Outcome } from '../../kubernetes/objects/submit.js';
import { typeOf } from '../../kubernetes/schema/schema.js';
import { entriesOf } from '../../kubernetes/schema/validate-value.js';
import type { Witness } from '../changes.js';
import type { Pair } from '../pair.js';

const MOST_LISTED = 3;

/** A rule that could not be evaluated might still refuse it. */
export function isAccepted({ undecided }: Outcome): boolean {
  return undecided?.length === 0;
}

export function nowRefused([before, after]: Pair<Outcome>): boolean {
  return isAccepted(before) && after.violations !== undefined;
}

export function nowAccepted([before, after]: Pair<Outcome>): boolean {
  return before.violations !== undefined && isAccepted(after);
}

export function storeDifferently([before, after]: Pair<Outcome>): boolean {
  return isAccepted(before) && !after.undecided?.length && !isEqual(before.stored, after.stored);
}

/** The paths at which `value` has something that `other` lacks or has otherwise. */
export function missingFrom(other: Json | undefined, value: Json, path: Path = []): Path[] {
  if (other === undefined || typeOf(other) !== typeOf(value)) return [path];
  if (typeof value !== 'object') return value === other ? [] : [path];
  return entriesOf(value).flatMap(([key, inner]) => missingFrom(child(other, key), inner, [...path, key]));
}

export function describeOutcomes(object: Json, [before, after]: Pair<Outcome>): Witness['outcome'] {
  return { before: describeOutcome(object, before), after: describeOutcome(object, after) };
}

function describeOutcome(object: Json, { stored, violations }: Outcome): string {
  if (violations) {
    const reasons = violations.map(({ path, message }) => `${toField(path) || 'the object'} ${message}`);
    return `refused: ${reasons.slice(0, MOST_LISTED).join('; ')}`;
  }
  const dropped = missingFrom(stored, object);
  const added = missingFrom(object, stored);
  const changes: string[] = [];
  if (dropped.length > 0) changes.push(`without ${listFields(dropped)}`);
  if (added.length > 0)
    changes.push(
      `with ${added
        .slice(0, MOST_LISTED)
        .map((path) => describeDefault(stored, path))
        .join(', ')}`,
    );
  return `stored ${changes.join(' and ') || 'as written'}`;
}

function describeDefault(stored: Json, path: Path): string {
  return `the default ${JSON.stringify(valueAt(stored, path))} for ${toField(path)}`;
}

function listFields(paths: readonly Path[]): string {
  return paths.slice(0, MOST_LISTED).map(toField).join(', ');
}
