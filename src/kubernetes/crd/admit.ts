import partition from 'lodash/partition.js';
import sortBy from 'lodash/sortBy.js';
import uniqBy from 'lodash/uniqBy.js';
import { isSameJson, startsWith, toPointer, valueAt, type Json, type JsonObject } from '../../json.js';
import type { Crd, Version } from '../definition.js';
import { isDroppedInSilence, type Problem } from '../schema/problems.js';
import { CURRENT_SERVER, FIRST_RELEASE, OF_COSTS, stretchesOf, supports, type Releases } from '../server.js';
import { checkCosts, isCostMeasured } from './check-costs.js';
import { featuresLacking, type FeatureUse } from './features.js';
import { validateAsWritten } from './placeholders.js';
import { updateRefusals, type UpdateRefusal } from './update.js';

/** What API servers answer to a v1 CRD, under strict field validation. */
export interface Admission {
  /** Undefined where it cannot be decoded. */
  crd: Crd | undefined;
  refusals: Problem[];
  /** Unknown keys that the API server drops without a word. */
  droppedKeys: Problem[];
  /** What the model cannot decide. */
  doubts: Problem[];
  /** What it uses, and the oldest of the releases lacks. */
  lacking: FeatureUse[];
  updateRefusals: UpdateRefusal[];
}

/** With `live`, the CRD is an update of that one. Without `releases`, a feature of any known release may be used. */
export function admit(
  json: JsonObject,
  releases: Releases | undefined,
  live?: Crd,
  decoded = validateAsWritten(json),
): Admission {
  const { crd } = decoded;
  const current = [...decoded.problems, ...(decoded.doubts ?? [])];
  const all =
    crd && releases ? [...current.filter(({ isCost }) => !isCost), ...costsOn(releases, crd, current, live)] : current;
  const [doubts, problems] = partition(all, ({ kind }) => kind === 'undecided');
  const newest = releases?.newest ?? CURRENT_SERVER;
  const checked = problems.filter(({ kind }) => kind !== 'never-established' || supports(newest, 'caBundleCheck'));
  const [droppedKeys, refusals] = partition(checked, isDroppedInSilence);

  const lackingIn = (one: Crd | undefined): FeatureUse[] =>
    one && releases ? featuresLacking(releases.oldest, one) : [];
  const [uses, stored] = [lackingIn(crd), lackingIn(live)];
  // A CEL rule that is already stored may use what the next release brings.
  const isTolerated = (use: FeatureUse): boolean =>
    FIRST_RELEASE[use.feature] - 1 === releases?.oldest.minor &&
    stored.some(({ rule }) => rule !== undefined && rule === use.rule);
  const settled = new Set(uses.map(({ at }) => toPointer(at)));
  return {
    crd,
    refusals: refusals.filter(({ at, isCost }) => !isCost || !settled.has(toPointer(at))),
    droppedKeys,
    doubts: doubts.filter(({ at }) => !settled.has(toPointer(at))),
    lacking: uses.filter((use) => !isTolerated(use)),
    updateRefusals: crd && live ? [...updateRefusals(newest, live, crd)] : [],
  };
}

/** Each rule once, for the releases on which it fares worst. `current` has the problems on the current release. */
function costsOn(releases: Releases, crd: Crd, current: readonly Problem[], live: Crd | undefined): Problem[] {
  const schemaIn = ({ json }: Crd, { at }: Version): Json | undefined => valueAt(json, [...at, 'schema']);
  // An update does not estimate the rules of a version again if its schema is as it was.
  const changed = crd.versions.filter(
    (version) =>
      !live?.versions.some(
        (old) => old.name === version.name && isSameJson(schemaIn(live, old), schemaIn(crd, version)),
      ),
  );
  const stretches = stretchesOf(releases, OF_COSTS).filter(({ oldest }) => supports(oldest, 'rules'));
  const problems = stretches.flatMap((stretch) => {
    const isCurrent = OF_COSTS.every(
      (feature) => supports(stretch.oldest, feature) === supports(CURRENT_SERVER, feature),
    );
    if (isCurrent)
      return current.filter(({ isCost, at }) => isCost && changed.some((version) => startsWith(at, version.at)));
    const servers = uniqBy([stretch.oldest, stretch.newest], isCostMeasured);
    return changed
      .flatMap(({ schema }) =>
        schema ? servers.flatMap((server) => checkCosts(schema, server).map((problem) => ({ problem, server }))) : [],
      )
      .map(({ problem, server }) => ({ ...problem, message: `on Kubernetes 1.${server.minor} ${problem.message}` }));
  });
  return uniqBy(
    sortBy(problems, ({ kind }) => kind === 'undecided'),
    ({ at }) => toPointer(at),
  );
}
