import isEqual from 'lodash/isEqual.js';
import type { Mode } from '../../transforms/core/contract.js';
import { objectAt, type JsonObject } from '../json.js';
import { admit, type Admission } from '../kubernetes/crd/admit.js';
import { readOriginal } from '../kubernetes/crd/original.js';
import { isStuckOnFlag } from '../kubernetes/crd/update.js';
import { V1BETA1, type Crd } from '../kubernetes/definition.js';
import type { Problem } from '../kubernetes/schema/problems.js';
import { CURRENT_AND_LATER, CURRENT_RELEASES, type Releases } from '../kubernetes/server.js';
import { abridged } from '../report/allowance.js';
import { observe, type Observation } from '../report/finding.js';
import { describeAdmission, describeDroppedKey } from './admission.js';
import { compareCrds } from './diff/crds.js';
import { withInferredTypes } from './diff/inferred.js';
import { replaySample } from './diff/samples.js';
import { findExistingFaults, identityOfFault } from './existing-faults.js';
import { describeInferred } from './policy/inferred.js';
import { judgeChanges } from './policy/policy.js';
import { describeIgnoredKeys, describeProblem } from './policy/problems.js';
import { asOnOldestServer, describeRaisedRelease } from './releases.js';
import { samplesOf, type Sample } from './samples.js';

export interface VerifySettings {
  mode: Mode;
  /** Whether what is proven harmless to users passes. */
  breaking: boolean;
  samples: readonly Sample[];
  /** Fields that the user asked to be made int-or-string. */
  quantities: readonly string[];
  /** Whether fields that were kept undeclared may get a type. */
  infer?: boolean;
  /** Set where the user has named the servers. */
  releases?: Releases;
}

/** All places in it refer to the second CRD. */
export interface Verification {
  /** Why a current API server rejects the second CRD. A caller may know that patches complete it. */
  refusals: Problem[];
  /** How it behaves differently from the first. */
  observations: Observation[];
  /** The keys of the first CRD that never had an effect. A migration reports those itself, with their lines. */
  ignoredKeys: Observation[];
}

/** Compares two CRDs, knowing nothing of how the second was made. Throws an InputError past the limits. */
export function verifyCrd(
  beforeJson: JsonObject,
  afterJson: JsonObject,
  settings: VerifySettings,
  original = readOriginal(asOnOldestServer(beforeJson, afterJson, settings.releases)),
): Verification {
  const unknownKeys = original.problems.filter(({ kind }) => kind === 'unknown-key');
  const ignoredKeys =
    unknownKeys.length === 0 || settings.breaking || isEqual(beforeJson, afterJson)
      ? []
      : describeIgnoredKeys(unknownKeys);
  const areBothOld = settings.breaking && beforeJson.apiVersion === V1BETA1 && afterJson.apiVersion === V1BETA1;
  if (afterJson.apiVersion === V1BETA1 && !areBothOld) {
    const stillOld = observe(
      'invalid-crd',
      ['apiVersion'],
      'a current API server rejects the CRD: it is still v1beta1',
    );
    return { refusals: [], observations: [stillOld], ignoredKeys };
  }

  const releases = releasesToJudgeBy(settings);
  const admission = areBothOld ? admitOld(afterJson) : admit(afterJson, settings.releases);
  const { crd: after, refusals } = admission;
  const before = original.crd;
  if (!before || !after) {
    return { refusals, observations: describeUndecoded(before, original.problems, refusals, afterJson), ignoredKeys };
  }

  const samples = samplesOf(beforeJson, settings.samples);
  const isMigration = original.isMigration && !areBothOld;
  const inferred = settings.infer ? withInferredTypes(before, after) : { crd: before, declarations: [] };
  // Nothing is pruned by a CRD that the cluster rejects.
  const isStuck =
    beforeJson.apiVersion !== V1BETA1 &&
    objectAt(beforeJson, 'spec').preserveUnknownFields === true &&
    isStuckOnFlag(before, after);
  const intent = { isMigration, quantities: settings.quantities, isBreakingCheck: settings.breaking, releases };
  const changes = [
    ...samples.flatMap((sample) => replaySample(releases.newest, [before, after], sample)),
    ...compareCrds([inferred.crd, isStuck ? { ...after, keepsUnknownFields: true } : after], intent),
  ];
  // A migration is the time to hear of old faults. Between two v1 CRDs, only those count that this change brings.
  const oldFaults = new Set(
    isMigration ? [] : [...findExistingFaults(before), ...unknownKeys.map(describeDroppedKey)].map(identityOfFault),
  );
  const isNews = (fault: Observation): boolean => !oldFaults.has(identityOfFault(fault));
  const observations = [
    ...judgeChanges(changes, {
      ...settings,
      sampleCount: samples.length,
      isMigration,
      isUpdate: settings.breaking || isStuck,
    }),
    ...describeInferred(inferred.declarations, samples.length),
    ...(settings.breaking ? describeRaisedRelease(before, after) : []),
    ...(original.assumesUnknownFieldsKept && settings.mode !== 'prune' ? warnIfPruningIsOff(after) : []),
    ...describeAdmission(afterJson, admission, settings.releases, original.doubts).filter(isNews),
  ];
  return { refusals, observations, ignoredKeys };
}

export function releasesToJudgeBy({ releases, breaking }: Pick<VerifySettings, 'releases' | 'breaking'>): Releases {
  return releases ?? (breaking ? CURRENT_AND_LATER : CURRENT_RELEASES);
}

/** The old API server's own rules are not modelled, so such a CRD only has to be readable. */
function admitOld(json: JsonObject): Admission {
  const { crd, problems } = readOriginal(json);
  const refusals = problems.filter(({ kind }) => kind === 'shape');
  return { crd, refusals, droppedKeys: [], doubts: [], lacking: [], updateRefusals: [] };
}

/** A CRD that cannot be decoded cannot be compared, and that must never pass in silence. */
function describeUndecoded(
  before: Crd | undefined,
  problems: Problem[],
  refusals: Problem[],
  json: JsonObject,
): Observation[] {
  if (!before) {
    const faults = problems.filter(({ kind }) => kind === 'shape');
    if (faults.length > 0)
      return faults.map((fault) => ({ ...describeProblem(fault, 'the first CRD cannot be read'), at: [] }));
  }
  if (refusals.length > 0) return [];
  return [
    observe('not-compared', [], 'the CRDs were not compared: a template fills in a value that has to be read', {
      change: `content: ${abridged(JSON.stringify(json), 0)}`,
    }),
  ];
}

function warnIfPruningIsOff({ versions }: Crd): Observation[] {
  if (!versions.some(({ schema }) => schema?.preserveUnknown)) return [];
  const message =
    'pruning is off: the CRD said v1, but no API server accepts it as v1, so it was taken to keep undeclared fields as v1beta1 did; if it was meant to drop them, use --prune';
  return [observe('pruning-off', ['apiVersion'], message)];
}
