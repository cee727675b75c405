import { runTransforms, type TransformResult } from '../../transforms/core/run.js';
import { defaultTransforms } from '../../transforms/index.js';
import { listAt, objectAt, type JsonObject } from '../json.js';
import { checkSize, LIMITS, overLimit } from '../limits.js';
import { samplesOf } from '../verify/samples.js';
import type { Settings } from './settings.js';
import { readingOf, type Reading } from './triage.js';

/** Runs the transforms that the settings choose. Throws a TransformError, or an InputError past the limits. */
export function transformCrd(crd: JsonObject, settings: Settings, reading: Reading = readingOf(crd)): TransformResult {
  const versions = listAt(crd, 'spec', 'versions').length;
  if (versions > LIMITS.versions) throw overLimit('too many versions', LIMITS.versions);
  if (versions > 1) checkSize(objectAt(crd, 'spec').validation, versions);

  const transforms = [...defaultTransforms, ...settings.transforms].filter(({ name }) => !settings.skip.includes(name));
  const { mode, quantities, pinPruning } = settings;
  const samples = samplesOf(crd, settings.samples).map(({ object }) => object);
  return runTransforms(crd, transforms, { mode, quantities, pinPruning, samples, ...reading });
}
