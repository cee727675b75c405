import { observe, type Observation } from '../findings/finding.js';
import { toField, type JsonObject, type Path } from '../json.js';
import { admit, decodeOriginal } from '../kubernetes/admission.js';
import { V1BETA1, type Decoded } from '../kubernetes/crd.js';
import type { Problem } from '../kubernetes/problems.js';
import { Budget } from './budget.js';
import { compareSchemas } from './compare-schemas.js';
import { compareSurface } from './compare-surface.js';
import { findOldFaults } from './old-faults.js';
import { replaySamples, samplesOf, type Sample } from './samples.js';

export interface CompareOptions {
  exact: boolean;
  prune: boolean;
  samples: readonly Sample[];
}

export function describeProblem({ at, message }: Problem, lead = 'a current server refuses the CRD'): Observation {
  return observe('invalid-crd', at, `${lead}: ${shortened(at)} ${message}`);
}

/** The finding has the line, so the end of a long path is enough. */
function shortened(at: Path): string {
  return at.length > 8 ? `..${toField(at.slice(-5))}` : toField(at).slice(1);
}

/** How `after` behaves differently from `before`. Places refer to `after`. Throws an InputError past the limits. */
export function verifyCrd(
  beforeJson: JsonObject,
  afterJson: JsonObject,
  options: CompareOptions,
  original: Decoded = decodeOriginal(beforeJson),
): Observation[] {
  if (afterJson.apiVersion === V1BETA1)
    return [observe('invalid-crd', ['apiVersion'], 'a current server refuses the CRD: it is still v1beta1')];
  const before = original.crd;
  const { crd: after, problems } = admit(afterJson);
  const refusals = problems.map((problem) => describeProblem(problem));
  if (!before) {
    const unreadable = original.problems.filter(({ kind }) => kind === 'shape');
    return [
      ...unreadable.map((problem) => ({ ...describeProblem(problem, 'the first CRD cannot be read'), at: [] })),
      ...refusals,
    ];
  }
  if (!after) return refusals;

  const checked = `samples checked: ${samplesOf(beforeJson, options.samples).length}`;
  const budget = new Budget();
  const differences = before.versions.flatMap((was) => {
    const is = after.versions.find(({ name }) => name === was.name);
    return is
      ? compareSchemas(
          [
            { crd: before, version: was },
            { crd: after, version: is },
          ],
          options,
          budget,
        )
      : [];
  });
  return [
    ...refusals,
    ...compareSurface(before, after),
    ...replaySamples(before, after, options.samples),
    ...differences.map((item) =>
      item.code === 'pruning-enabled' ? { ...item, message: `${item.message}; ${checked}` } : item,
    ),
    ...findOldFaults(after),
  ];
}
