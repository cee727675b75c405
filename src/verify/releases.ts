import maxBy from 'lodash/maxBy.js';
import uniqBy from 'lodash/uniqBy.js';
import type { JsonObject } from '../json.js';
import { dropsInSilence, featuresLacking, type FeatureUse } from '../kubernetes/crd/features.js';
import type { Crd } from '../kubernetes/definition.js';
import { describeReleases, FIRST_KNOWN_SERVER, FIRST_RELEASE, supports, type Releases } from '../kubernetes/server.js';
import { observe, type Observation } from '../report/finding.js';

// What a CRD asks of the release of the API server.

const RULES = 'x-kubernetes-validations';

export function releaseOf({ feature }: FeatureUse): number {
  return FIRST_RELEASE[feature];
}

/** The use that needs the latest release. Undefined where the CRD works on all. */
export function newestUse(crd: Crd): FeatureUse | undefined {
  return maxBy(featuresLacking(FIRST_KNOWN_SERVER, crd), releaseOf);
}

export function describeUnavailable(crd: Crd, releases: Releases | undefined): Observation[] {
  return releases ? describeLacking(featuresLacking(releases.oldest, crd), releases) : [];
}

/** One error for each thing that is lacking, at the first place that uses it. */
export function describeLacking(uses: readonly FeatureUse[], releases: Releases): Observation[] {
  return uniqBy(uses, 'name').map((use) => {
    const others = uses.filter(({ name }) => name === use.name).length - 1;
    const elsewhere = others > 0 ? `; it is used in ${others} more ${others === 1 ? 'place' : 'places'}` : '';
    const message = `${use.name} works from Kubernetes 1.${releaseOf(use)} on: ${fatesOf(use, releases)}${elsewhere}`;
    return observe('feature-unavailable', use.at, message, { change: `feature: ${use.name}` });
  });
}

/** "dropped in silence by 1.21 to 1.24, rejected by 1.25 to 1.29" */
function fatesOf(use: FeatureUse, { oldest, newest }: Releases): string {
  const stretches: (Releases & { isDropped: boolean })[] = [];
  for (let { minor } = oldest; minor <= newest.minor && minor < releaseOf(use); minor++) {
    const isDropped = dropsInSilence({ minor }, use.feature);
    const last = stretches.at(-1);
    if (last?.isDropped === isDropped) last.newest = { minor };
    else stretches.push({ oldest: { minor }, newest: { minor }, isDropped });
  }
  return stretches
    .map((stretch) => `${stretch.isDropped ? 'dropped in silence' : 'rejected'} by ${describeReleases(stretch)}`)
    .join(', ');
}

/**
 * The API server that dropped the rules of the first CRD stored what they reject, so a keyword in their place is a new constraint.
 * Where the second has rules too, that is an error anyway.
 */
export function asOnOldestServer(before: JsonObject, after: JsonObject, releases: Releases | undefined): JsonObject {
  if (!releases || supports(releases.oldest, 'rules') || JSON.stringify(after).includes(`"${RULES}":[{`)) return before;
  return JSON.parse(JSON.stringify(before), (key, value: unknown) => (key === RULES ? undefined : value)) as JsonObject;
}

export function describeRaisedRelease(before: Crd, after: Crd): Observation[] {
  const use = newestUse(after);
  if (!use) return [];
  const earlier = newestUse(before);
  const was = earlier ? releaseOf(earlier) : FIRST_KNOWN_SERVER.minor;
  if (releaseOf(use) <= was) return [];
  const message = `the oldest Kubernetes on which all of the CRD works rises from 1.${was} to 1.${releaseOf(use)}, with ${use.name}`;
  return [observe('oldest-release-raised', use.at, message, { change: `release: 1.${was} -> 1.${releaseOf(use)}` })];
}
