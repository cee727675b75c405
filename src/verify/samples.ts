import { InputError } from '../errors.js';
import { indexBy } from '../index-by.js';
import { canonicalJson, listAt, objectAt, stringAt, type JsonObject } from '../json.js';
import { checkSize } from '../limits.js';

/** A user's custom resource, and the file and line that it came from. */
export interface Sample {
  object: JsonObject;
  source?: string;
  /** Found in the tree, not named by the user. */
  isIncidental?: boolean;
}

/** The `apiVersion` and `kind` of each sort of object that a CRD serves, as one text. */
export function sortsServedBy(crd: JsonObject): string[] {
  const served = listAt(crd, 'spec', 'versions').filter((version) => objectAt(version).served !== false);
  const names = [stringAt(crd, 'spec', 'version'), ...served.map((version) => stringAt(version, 'name'))];
  return names.map((name) => `${stringAt(crd, 'spec', 'group')}/${name} ${stringAt(crd, 'spec', 'names', 'kind')}`);
}

/** How many of the samples are of these sorts. */
export function countChecked(samples: readonly Sample[], sorts: Iterable<string>): number {
  const known = new Set(sorts);
  return samples.filter(({ object }) => known.has(`${stringAt(object, 'apiVersion')} ${stringAt(object, 'kind')}`))
    .length;
}

/** A file may hold thousands of CRDs, each of which asks the same list. */
const byKind = new WeakMap<readonly Sample[], Map<string, Sample[]>>();

/** Throws an InputError for a sample from a caller that JSON cannot hold. */
export function samplesOf(crd: JsonObject, samples: readonly Sample[]): Sample[] {
  const index = byKind.get(samples) ?? indexBy(samples, ({ object }) => [stringAt(object, 'kind')]);
  byKind.set(samples, index);
  const group = stringAt(crd, 'spec', 'group');
  const ofKind = index.get(stringAt(crd, 'spec', 'names', 'kind')) ?? [];
  const found = ofKind.filter(({ object }) => stringAt(object, 'apiVersion').startsWith(`${group}/`));
  for (const { object, source } of found) if (source === undefined) checkSample(object);
  return withoutRepeats(found);
}

/** A file that the user named as samples is often in the tree too. */
function withoutRepeats(samples: Sample[]): Sample[] {
  const named = samples.filter(({ isIncidental }) => !isIncidental);
  if (named.length === 0 || named.length === samples.length) return samples;
  const known = new Set(named.map(({ object }) => canonicalJson(object)));
  return samples.filter(({ object, isIncidental }) => !isIncidental || !known.has(canonicalJson(object)));
}

function checkSample(object: JsonObject): void {
  try {
    checkSize(object);
  } catch (error) {
    if (!(error instanceof InputError)) throw error;
    throw new InputError(`a sample cannot be used: ${error.message}`, 0, error.code);
  }
}
