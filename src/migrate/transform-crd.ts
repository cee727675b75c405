import type { Transform } from '../../transforms/core/contract.js';
import { runTransforms, type TransformResult } from '../../transforms/engine/run.js';
import {
  defaultTransforms,
  infer,
  preserveUnknownFields,
  pruneMarkers,
  pruningFlag,
  quantities as widenQuantities,
} from '../../transforms/index.js';
import { listAt, objectAt, type JsonObject } from '../json.js';
import { checkSize, LIMITS, overLimit } from '../limits.js';
import { samplesOf } from '../verify/index.js';
import type { Settings } from './settings.js';
import { readingOf, type Reading } from './triage.js';

/** What the user's options ask of a CRD that needs no migration. */
const FOR_VALID_V1 = [widenQuantities, pruneMarkers, pruningFlag];

/** Runs the transforms that the settings choose. Throws a TransformError, or an InputError past the limits. */
export function transformCrd(crd: JsonObject, settings: Settings, reading: Reading = readingOf(crd)): TransformResult {
  const versions = listAt(crd, 'spec', 'versions').length;
  if (versions > LIMITS.versions) throw overLimit('too many versions', LIMITS.versions);
  if (versions > 1) checkSize(objectAt(crd, 'spec').validation, versions);

  const usual = reading.isValidV1 ? FOR_VALID_V1 : defaultTransforms;
  const builtIn = settings.infer ? withInference(usual) : usual;
  const transforms = [...builtIn, ...settings.transforms].filter(({ name }) => !settings.skip.includes(name));
  const { mode, quantities, pinPruning, keep, includeV1 } = settings;
  const samples = samplesOf(crd, settings.samples);
  const describeSample = (object: JsonObject): string => {
    const source = samples.find((sample) => sample.object === object)?.source;
    return source ? `the sample at ${source}` : 'a sample';
  };
  const options = { mode, quantities, pinPruning, keep, includeV1, describeSample };
  return runTransforms(crd, transforms, { ...options, ...reading, samples: samples.map(({ object }) => object) });
}

/** What is declared decides what has to be kept, so it comes before that. */
function withInference(transforms: readonly Transform[]): Transform[] {
  const index = transforms.findIndex((each) => each === preserveUnknownFields || each === pruneMarkers);
  return transforms.toSpliced(index, 0, infer);
}
