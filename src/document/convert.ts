import { relocate, type Step, type Transform } from '../../transforms/core/contract.js';
import { runTransforms, type TransformResult } from '../../transforms/core/run.js';
import { defaultTransforms } from '../../transforms/index.js';
import type { Observation } from '../findings/finding.js';
import { listAt, objectAt, stringAt, valueAt, type JsonObject } from '../json.js';
import type { Decoded } from '../kubernetes/crd.js';
import { V1 } from '../kubernetes/crd.js';
import { admit, decodeOriginal } from '../kubernetes/admission.js';
import type { Problem } from '../kubernetes/problems.js';
import { checkSize, LIMITS, overLimit } from '../limits.js';
import type { Settings } from '../options.js';
import { isPlaceholder } from '../template/mask.js';
import { checkJunctors } from '../verify/budget.js';
import { samplesOf } from '../verify/samples.js';
import { verifyCrd } from '../verify/verify-crd.js';
import type { CrdPlace } from './crd-places.js';
import type { Edited } from './edited.js';

/** Runs the transforms that the settings choose. Throws a TransformError, or an InputError past the limits. */
export function transformCrd(crd: JsonObject, settings: Settings, original?: Decoded): TransformResult {
  const versions = listAt(crd, 'spec', 'versions').length;
  if (versions > LIMITS.versions) throw overLimit('too many versions', LIMITS.versions);
  if (original?.crd) checkJunctors(original.crd);
  if (versions > 1) checkSize(objectAt(crd, 'spec').validation, versions);
  const transforms: Transform[] = [...defaultTransforms, ...settings.transforms].filter(
    ({ name }) => !settings.skip.includes(name),
  );
  return runTransforms(crd, transforms, {
    mode: settings.exact ? 'exact' : settings.prune ? 'prune' : 'default',
    quantities: settings.quantities,
    pinPruning: settings.pinPruning,
    samples: samplesOf(crd, settings.samples).map(({ object }) => object),
    // What a CRD that says v1 was meant to do is known only from whether a server takes it.
    ...(crd.apiVersion === V1 && {
      keptUnknownFields: (original ?? decodeOriginal(crd)).crd?.keepsUnknownFields ?? true,
    }),
  });
}

/** Applies a CRD's steps to the document that holds it. The reports come back with places in the original document. */
export function replaySteps(
  steps: readonly Step[],
  place: Pick<CrdPlace, 'toDocument'>,
  edited: Edited,
): Observation[] {
  const reports: Observation[] = [];
  for (const step of steps) {
    const path = place.toDocument(step.path);
    if (!path) continue;
    if (step.op === 'report')
      reports.push({ code: step.code, severity: step.severity, message: step.message, at: edited.trace(path) });
    else edited.apply(relocate(step, (at) => (at === step.path ? path : (place.toDocument(at) ?? at))));
  }
  return reports;
}

/** Verifies, but does not judge values that a template or kustomize fills in later. */
export function verifyFilled(
  before: JsonObject,
  after: JsonObject,
  settings: Settings,
  original?: Decoded,
): Observation[] {
  return verifyCrd(before, after, settings, original).filter(
    ({ code, at }) => code !== 'invalid-crd' || !awaitsValue(after, at),
  );
}

/** Why a current server would refuse the CRD, whatever is filled in later. */
export function admitFilled(crd: JsonObject): Problem[] {
  return admit(crd).problems.filter(({ at }) => !awaitsValue(crd, at));
}

export function awaitsValue(crd: JsonObject, at: Observation['at']): boolean {
  const parts = at.join() === 'metadata,name' ? [at, ['spec', 'group'], ['spec', 'names', 'plural']] : [at];
  return parts.some((path) => [valueAt(crd, path)].flat().some((value) => isPlaceholder(stringAt(value))));
}
