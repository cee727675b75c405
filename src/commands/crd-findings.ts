import { nameOf } from '../kubernetes/definition.js';
import type { Variant } from '../migrate/source.js';
import { describeFailure } from '../report/failure.js';
import { locate, type Finding, type Observation } from '../report/finding.js';

/** What `judge` has to say of a CRD, at its lines. */
export function findingsOn(
  found: Pick<Variant, 'json' | 'positionOf'>,
  judge: () => readonly Observation[],
): Finding[] {
  const name = nameOf(found.json);
  try {
    return judge().map((observation) => locate(observation, found.positionOf(observation.at), name));
  } catch (error) {
    return [describeFailure(error, { crd: name || undefined, ...found.positionOf([]) })];
  }
}
