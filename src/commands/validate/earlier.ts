import intersection from 'lodash/intersection.js';
import memoize from 'lodash/memoize.js';
import { entryPath, likeness } from '../../files/paths.js';
import { indexBy } from '../../index-by.js';
import { isSameJson, stringAt, type JsonObject } from '../../json.js';
import { readOriginal } from '../../kubernetes/crd/original.js';
import { nameOf, type Crd } from '../../kubernetes/definition.js';
import type { EarlierState, Held } from '../../load/changes/earlier-state.js';
import type { Input } from '../../load/input.js';
import type { KnownCrd } from '../objects/crd-index.js';
import type { Earlier } from './validation.js';

/** Finds what an object or a CRD was in a git revision. */
export class EarlierObjects implements Earlier {
  private readonly before: Map<string, Held[]>;
  private readonly identitiesIn = memoize(
    (place: string) => new Set(this.revision.objectsNowIn(place).map(identityOf)),
  );

  readonly crdOf = memoize((known: KnownCrd): Crd | undefined => {
    const json = this.find(known.json, known.input).at(-1);
    return json === known.json ? known.crd : json && readOriginal(json).crd;
  });

  constructor(private readonly revision: EarlierState) {
    this.before = indexBy(revision.held, ({ object }) => [identityOf(object)]);
  }

  find(object: JsonObject, input: Input): JsonObject[] {
    if (this.revision.isUnchanged(input)) return [object];
    const identity = identityOf(object);
    const earlier = this.before.get(identity) ?? [];
    const places = [entryPath(input.path), input.real];
    const own = earlier.findLast(({ place }) => places.includes(place));
    if (own) return [own.object];
    // A file or an overlay that still has the name holds another object, as for another cluster.
    const moved = earlier.filter(({ place, wasSetAside }) => !wasSetAside && !this.identitiesIn(place).has(identity));
    const nearest = nearestTo(input, moved).map((held) => held.object);
    return nearest.some((each) => isSameJson(each, object)) ? [object] : nearest;
  }
}

/** Those built from most of the same files, and among them those with the most similar path. Several may be as near. */
function nearestTo({ real, project }: Input, candidates: readonly Held[]): Held[] {
  const withMost = (some: readonly Held[], score: (held: Held) => number): Held[] => {
    const best = Math.max(...some.map(score));
    return some.filter((held) => score(held) === best);
  };
  const sharing = withMost(candidates, ({ sources }) => intersection(sources, project?.inputs).length);
  return withMost(sharing, ({ place }) => likeness(place, real));
}

/** The version is no part of it. */
function identityOf(object: JsonObject): string {
  const [group] = stringAt(object, 'apiVersion').split('/');
  return JSON.stringify([group, object.kind, stringAt(object, 'metadata', 'namespace') || 'default', nameOf(object)]);
}
