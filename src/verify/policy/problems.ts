import { closest } from '../../../transforms/plain/spelling.js';
import { canonicalJson, toField, valueAt, type JsonObject, type Path } from '../../json.js';
import { KEYWORD_NAMES } from '../../kubernetes/crd/decode-schema.js';
import type { Problem } from '../../kubernetes/schema/problems.js';
import { abridged } from '../../report/allowance.js';
import { observe, type Observation } from '../../report/finding.js';

export const REFUSED = 'a current API server rejects the CRD';

export function describeProblem(
  { at, message }: Problem,
  lead = REFUSED,
  severity: 'error' | 'warning' = 'error',
): Observation {
  return observe('invalid-crd', at, `${lead}: ${shortened(at)} ${message}`, { severity });
}

/** The finding has the line, so the end of a long path is enough. */
export function shortened(at: Path): string {
  return at.length > 8 ? `…${toField(at.slice(-5)).slice(1)}` : toField(at).slice(1);
}

/** Keys of the first CRD that its server ignored. */
export function describeIgnoredKeys(problems: readonly Problem[]): Observation[] {
  return problems.map(({ at }) => {
    const meant = closest(String(at.at(-1)), KEYWORD_NAMES);
    const hint = meant ? `; did you mean "${meant}"?` : '';
    return observe('ignored-key', [], `the API server ignored ${toField(at).slice(1)} in the first CRD${hint}`);
  });
}

/** What the model cannot tell of a CRD. A doubt that the earlier one raised too is settled by its being in use. */
export function describeDoubts(
  crd: JsonObject,
  doubts: readonly Problem[],
  earlier: readonly Problem[] = [],
): Observation[] {
  const unsettled = earlier.map(({ message }) => message);
  return doubts.flatMap(({ at, message }) => {
    const index = unsettled.indexOf(message);
    if (index < 0)
      return [
        observe('not-provable', at, `${shortened(at)} ${message}`, {
          impact: 'unknown',
          change: `undecided: ${abridged(canonicalJson(valueAt(crd, at)))}`,
        }),
      ];
    unsettled.splice(index, 1);
    return [];
  });
}
