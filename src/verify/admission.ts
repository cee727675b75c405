import { stringAt, type JsonObject } from '../json.js';
import { admit, type Admission } from '../kubernetes/crd/admit.js';
import { readOriginal, type Original } from '../kubernetes/crd/original.js';
import type { UpdateRefusal } from '../kubernetes/crd/update.js';
import { V1BETA1, type Crd } from '../kubernetes/definition.js';
import type { Problem } from '../kubernetes/schema/problems.js';
import { CURRENT_RELEASES, FIRST_KNOWN_SERVER, type Releases } from '../kubernetes/server.js';
import { observe, type Observation } from '../report/finding.js';
import { findExistingFaults } from './existing-faults.js';
import { describeDoubts, describeProblem, shortened } from './policy/problems.js';
import { describeLacking } from './releases.js';

const REFUSED = 'the API server rejects the CRD';

const REMEDIES: Record<UpdateRefusal['cause'], string> = {
  immutable: 'Keep it as it is. To change it, make a CRD of another name, and move the custom resources there.',
  'stored-version':
    'Keep the version for now, with `served: false`. Write every custom resource again, clear its managedFields of that version, and then take the version out of status.storedVersions: docs/live-cluster.md has the commands.',
  'ca-bundle': 'Leave caBundle out, so that the cluster keeps the one that it has.',
  'pruning-flag':
    'Write `preserveUnknownFields: false` under spec. That turns pruning on, so run `crd-migrate impact` again to see what is lost.',
};

/** What API servers say to a CRD as a new one, or in place of `live`. A caller that has its `original` need not decode it twice. */
export function judgeAdmission(
  json: JsonObject,
  releases: Releases | undefined,
  live?: Crd,
  original?: Original,
): Observation[] {
  if (json.apiVersion === V1BETA1) return judgeOld(json, releases ?? CURRENT_RELEASES);
  const admission = admit(json, releases, live, original?.isMigration === false ? original : undefined);
  return [
    ...admission.refusals.map((problem) => describeProblem(problem, REFUSED)),
    ...describeAdmission(json, admission, releases, live && readOriginal(live.json).doubts),
  ];
}

/** All but the refusals, which a caller may know to be fixed by a patch. `earlierDoubts` are those of the CRD in use. */
export function describeAdmission(
  json: JsonObject,
  { crd, droppedKeys, doubts, lacking, updateRefusals }: Admission,
  releases: Releases | undefined,
  earlierDoubts?: readonly Problem[],
): Observation[] {
  return [
    ...droppedKeys.map(describeDroppedKey),
    ...updateRefusals.map(describeUpdateRefusal),
    ...(releases ? describeLacking(lacking, releases) : []),
    ...describeDoubts(json, doubts, earlierDoubts),
    ...(crd ? findExistingFaults(crd) : []),
  ];
}

export function describeDroppedKey({ at, message }: Problem): Observation {
  return observe('ignored-key', at, `the API server drops a key in silence: ${shortened(at)} ${message}`, {
    advice: 'Correct the key, or take it out.',
  });
}

function describeUpdateRefusal({ cause, at, message }: UpdateRefusal): Observation {
  return observe('update-refused', at, `the API server rejects the update: ${shortened(at)} ${message}`, {
    advice: REMEDIES[cause],
    impact: 'breaking',
    change: `update: ${at.join('.')}`,
  });
}

/** The old API server's own rules for a CRD are not modelled. */
function judgeOld(json: JsonObject, { newest }: Releases): Observation[] {
  const advice = 'Migrate it with `crd-migrate --write`.';
  if (newest.minor > FIRST_KNOWN_SERVER.minor)
    return [observe('invalid-crd', ['apiVersion'], `${REFUSED}: Kubernetes 1.22 removed v1beta1`, { advice })];
  const message = `it is undecided whether 1.21 accepts ${stringAt(json, 'metadata', 'name')}, since only v1 CRDs are judged`;
  return [observe('not-provable', ['apiVersion'], message, { advice })];
}
