import partition from 'lodash/partition.js';
import { toPointer, type JsonObject } from '../../json.js';
import type { Crd } from '../definition.js';
import { isDroppedInSilence, type Problem } from '../schema/problems.js';
import { CURRENT_SERVER, FIRST_RELEASE, supports, type Releases } from '../server.js';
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
  const { crd, problems, doubts = [] } = decoded;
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
    refusals,
    droppedKeys,
    doubts: doubts.filter(({ at }) => !settled.has(toPointer(at))),
    lacking: uses.filter((use) => !isTolerated(use)),
    updateRefusals: crd && live ? [...updateRefusals(newest, live, crd)] : [],
  };
}
