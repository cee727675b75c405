import type { ListedTransform } from '../../transforms/core/contract.js';
import { inOrder } from '../../transforms/engine/order.js';
import { runAsOrdered, type TransformResult } from '../../transforms/engine/run.js';
import {
  defaultTransforms,
  infer,
  preserveUnknownFields,
  pruneMarkers,
  pruningFlag,
  quantities as widenQuantities,
} from '../../transforms/index.js';
import { pruningFlagAgain } from '../../transforms/pruning/pruning-flag.js';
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
  const chosen = new Set<ListedTransform>([...usual, ...(settings.infer ? [infer] : []), ...settings.transforms]);
  const transforms = withBuiltIn(settings.transforms).filter(
    (each) => chosen.has(each) && !settings.skip.includes(each.name),
  );
  if (settings.transforms.length > 0 && transforms.includes(pruningFlag)) transforms.push(pruningFlagAgain);
  const { mode, quantities, pinPruning, keep, includeV1 } = settings;
  const samples = samplesOf(crd, settings.samples);
  const describeSample = (object: JsonObject): string => {
    const source = samples.find((sample) => sample.object === object)?.source;
    return source ? `the sample at ${source}` : 'a sample';
  };
  const options = { mode, quantities, pinPruning, keep, includeV1, describeSample };
  return runAsOrdered(crd, transforms, { ...options, ...reading, samples: samples.map(({ object }) => object) });
}

/** What is declared decides what has to be kept, so `infer` comes before that. */
const BUILT_IN = defaultTransforms.toSpliced(defaultTransforms.indexOf(preserveUnknownFields), 0, infer);

/** All in their order, so that the user's keep their place where a built-in one is left out. Throws a TypeError. */
export function withBuiltIn(own: readonly ListedTransform[]): readonly ListedTransform[] {
  return own.length === 0 ? BUILT_IN : inOrder([...BUILT_IN, ...own]);
}
