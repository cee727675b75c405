import { isSameJson, missingFrom, toField, valueAt, type Json, type Path } from '../../json.js';
import type { Accepted, Response } from '../../kubernetes/objects/handle.js';
import type { Violation } from '../../kubernetes/schema/validate-value.js';
import type { Counterexample } from '../changes.js';
import type { Pair } from '../pair.js';

const MOST_LISTED = 3;

/** What the answers of the two CRDs must be like. */
export type Shows = (responses: Pair<Response>) => boolean;

/** A rule that could not be evaluated might still reject it. */
export function isAccepted(response: Response): response is Accepted {
  return response.undecided?.length === 0;
}

export const nowRefused: Shows = ([before, after]) => isAccepted(before) && after.violations !== undefined;

export const nowAccepted: Shows = ([before, after]) => before.violations !== undefined && isAccepted(after);

export const storeDifferently: Shows = ([before, after]) =>
  isAccepted(before) && !after.undecided?.length && !isSameJson(before.object, after.object);

/** Each tells only how it differs from the other. Of several violations, the one that `isMeant` picks is enough. */
export function describeOutcomes(
  sent: Json,
  [before, after]: Pair<Response>,
  isMeant?: (violation: Violation) => boolean,
): Counterexample['outcome'] {
  const describe = ({ object, violations }: Response, other: Response): string => {
    const meant = isMeant && violations?.find(isMeant);
    if (violations) return describeRefusal(meant ? [meant] : violations);
    const differs = (path: Path): boolean =>
      other.object !== undefined && !isSameJson(valueAt(object, path), valueAt(other.object, path));
    const dropped = missingFrom(object, sent).filter(differs).slice(0, MOST_LISTED);
    const added = missingFrom(sent, object).filter(differs).slice(0, MOST_LISTED);
    const changes: string[] = [];
    if (dropped.length > 0) changes.push(`without ${dropped.map(toField).join(', ')}`);
    if (added.length > 0)
      changes.push(
        `with ${added.map((path) => `the default ${JSON.stringify(valueAt(object, path))} for ${toField(path)}`).join(', ')}`,
      );
    if (changes.length > 0) return `stored ${changes.join(' and ')}`;
    return missingFrom(object, sent).length === 0 ? 'stored as written' : 'stored';
  };
  return { before: describe(before, after), after: describe(after, before) };
}

export function describeRefusal(violations: readonly Violation[]): string {
  const reasons = violations
    .slice(0, MOST_LISTED)
    .map(({ path, message }) => `${toField(path) || 'the custom resource'} ${message}`);
  return `rejected: ${reasons.join('; ')}`;
}
