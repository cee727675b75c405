import memoize from 'lodash/memoize.js';
import { entryPath } from '../../files/paths.js';
import { indexBy } from '../../index-by.js';
import { stringAt, type JsonObject } from '../../json.js';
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
    const json = this.find(known.json, known.input);
    return json === known.json ? known.crd : json && readOriginal(json).crd;
  });

  constructor(private readonly revision: EarlierState) {
    this.before = indexBy(revision.held, ({ object }) => [identityOf(object)]);
  }

  find(object: JsonObject, input: Input): JsonObject | undefined {
    if (this.revision.isUnchanged(input)) return object;
    const identity = identityOf(object);
    const earlier = this.before.get(identity) ?? [];
    const places = [entryPath(input.path), input.real];
    // A file or an overlay that still has the name holds another object, as for another cluster.
    const hasMoved = ({ place }: Held): boolean => !this.identitiesIn(place).has(identity);
    return (earlier.findLast(({ place }) => places.includes(place)) ?? earlier.findLast(hasMoved))?.object;
  }
}

/** The version is no part of it. */
function identityOf(object: JsonObject): string {
  const [group] = stringAt(object, 'apiVersion').split('/');
  return JSON.stringify([group, object.kind, stringAt(object, 'metadata', 'namespace') || 'default', nameOf(object)]);
}
