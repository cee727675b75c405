import { stringAt, toPointer, type JsonObject } from '../../json.js';
import { featuresLacking, type FeatureUse } from '../../kubernetes/crd/features.js';
import { readOriginal } from '../../kubernetes/crd/original.js';
import { validateAsWritten } from '../../kubernetes/crd/placeholders.js';
import { updateRefusals, type UpdateRefusal } from '../../kubernetes/crd/update.js';
import { validateCrd } from '../../kubernetes/crd/validate-crd.js';
import { V1BETA1, type Crd } from '../../kubernetes/definition.js';
import { isDroppedInSilence, type Problem } from '../../kubernetes/schema/problems.js';
import { FIRST_KNOWN_SERVER, supports, type Releases } from '../../kubernetes/server.js';
import { observe, type Observation } from '../../report/finding.js';
import {
  describeDoubts,
  describeLacking,
  describeProblem,
  findExistingFaults,
  releaseOf,
  shortened,
} from '../../verify/index.js';
import type { FoundCrd } from './known-crds.js';

const REFUSED = 'a server refuses the CRD';

const REMEDIES: Record<UpdateRefusal['cause'], string> = {
  immutable: 'Keep it as it is. To change it, make a CRD of another name, and move the objects there.',
  'stored-version':
    'Keep the version for now, with `served: false`. Write every object again, clear its managedFields of that version, and then take the version out of status.storedVersions: docs/live-cluster.md has the commands.',
  'ca-bundle': 'Leave caBundle out, so that the cluster keeps the one that it has.',
  'pruning-flag':
    'Write `preserveUnknownFields: false` under spec. That turns pruning on, so run `crd-migrate impact` again to see what is lost.',
};

/** What servers say to a CRD as a new one, or in place of `live`. */
export function judgeAdmission({ json, isTemplate }: FoundCrd, releases: Releases, live?: Crd): Observation[] {
  if (json.apiVersion === V1BETA1) return judgeOld(json, releases);
  const { crd, problems, doubts = [] } = isTemplate ? validateAsWritten(json) : validateCrd(json);
  const isChecked = ({ kind }: Problem): boolean =>
    kind !== 'never-established' || supports(releases.newest, 'caBundleCheck');
  const refusals = problems.filter(isChecked).map(judgeProblem);
  if (!crd) return refusals;

  const uses = featuresLacking(releases.oldest, crd);
  const stored = live ? featuresLacking(releases.oldest, live) : [];
  // A rule that is already stored may use what the next release brings.
  const isTolerated = (use: FeatureUse): boolean =>
    releaseOf(use) === releases.oldest.minor + 1 && stored.some(({ rule }) => rule !== undefined && rule === use.rule);
  const settled = new Set(uses.map(({ at }) => toPointer(at)));
  return [
    ...refusals,
    ...(live ? [...updateRefusals(releases.newest, live, crd)].map(describeUpdateRefusal) : []),
    ...describeLacking(
      uses.filter((use) => !isTolerated(use)),
      releases,
    ),
    ...describeDoubts(
      json,
      doubts.filter(({ at }) => !settled.has(toPointer(at))),
      live && readOriginal(live.json).doubts,
    ),
    ...findExistingFaults(crd),
  ];
}

function judgeProblem(problem: Problem): Observation {
  if (!isDroppedInSilence(problem)) return describeProblem(problem, REFUSED);
  const message = `a server drops a key in silence: ${shortened(problem.at)} ${problem.message}`;
  return observe('ignored-key', problem.at, message, { advice: 'Correct the key, or take it out.' });
}

function describeUpdateRefusal({ cause, at, message }: UpdateRefusal): Observation {
  return observe('update-refused', at, `a server refuses the update: ${shortened(at)} ${message}`, {
    advice: REMEDIES[cause],
    impact: 'breaking',
    change: `update: ${at.join('.')}`,
  });
}

/** The old server's own rules for a CRD are not modelled. */
function judgeOld(json: JsonObject, { newest }: Releases): Observation[] {
  const advice = 'Migrate it with `crd-migrate --write`.';
  if (newest.minor > FIRST_KNOWN_SERVER.minor)
    return [observe('invalid-crd', ['apiVersion'], `${REFUSED}: Kubernetes 1.22 removed v1beta1`, { advice })];
  const message = `it is undecided whether 1.21 takes ${stringAt(json, 'metadata', 'name')}, since only v1 CRDs are judged`;
  return [observe('not-provable', ['apiVersion'], message, { advice })];
}
