import { isFile, realPath } from '../../files/paths.js';
import { readText } from '../../files/read.js';
import { indexBy } from '../../index-by.js';
import { stringAt, type JsonObject } from '../../json.js';
import { readOriginal } from '../../kubernetes/crd/original.js';
import { nameOf, type Crd } from '../../kubernetes/definition.js';
import { changedFiles, placeOf } from '../../load/trees/changed-files.js';
import type { Revision } from '../../load/trees/revision.js';
import type { KnownCrd } from '../objects/known-crds.js';
import { itemsIn, type Manifest } from '../objects/manifests.js';
import type { Earlier } from './validation.js';

interface Held {
  place: string;
  object: JsonObject;
}

/** The objects and CRDs of a git revision. Only the files that changed are read. */
export class EarlierRevision implements Earlier {
  private readonly changed: Set<string>;
  private readonly before: Map<string, Held[]>;
  private readonly now: Map<string, Held[]>;
  private readonly crds = new Map<KnownCrd, Crd | undefined>();

  constructor(
    private readonly revision: Revision,
    manifests: readonly Manifest[],
  ) {
    const inRun = new Set(manifests.flatMap(({ path, real }) => [placeOf(path), real]));
    const places = changedFiles(revision).filter((place) => inRun.has(place) || /\.(ya?ml|json)$/i.test(place));
    this.changed = new Set(places);
    revision.checkOut(places.some((place) => realPath(place) !== place) ? undefined : places);
    const heldAt = (pathOf: (place: string) => string): Map<string, Held[]> => {
      const held = places.flatMap((place) => objectsAt(pathOf(place)).map((object) => ({ place, object })));
      return indexBy(held, ({ object }) => [identityOf(object)]);
    };
    this.before = heldAt((place) => revision.placeOf(place));
    this.now = heldAt((place) => place);
  }

  find(object: JsonObject, { path, real }: Manifest): JsonObject | undefined {
    const place = [placeOf(path), real].find((each) => this.changed.has(each));
    if (place === undefined) return this.revision.has(real) ? object : undefined;
    const identity = identityOf(object);
    const earlier = this.before.get(identity) ?? [];
    // A file that still has the name holds another object, as for another cluster.
    const hasMoved = (held: Held): boolean => !this.now.get(identity)?.some((each) => each.place === held.place);
    return (earlier.findLast((held) => held.place === place) ?? earlier.findLast(hasMoved))?.object;
  }

  crdOf(known: KnownCrd): Crd | undefined {
    if (!this.crds.has(known)) {
      const json = this.find(known.json, known.manifest);
      this.crds.set(known, json === known.json ? known.crd : json && readOriginal(json).crd);
    }
    return this.crds.get(known);
  }
}

/** What could not be read then was not applied. */
function objectsAt(path: string): JsonObject[] {
  const items = isFile(path) ? [...itemsIn(readText({ path }))] : [];
  return items.flatMap((item) => ('code' in item ? [] : [item.object]));
}

/** The version is no part of it. */
function identityOf(object: JsonObject): string {
  const [group] = stringAt(object, 'apiVersion').split('/');
  return JSON.stringify([group, object.kind, stringAt(object, 'metadata', 'namespace') || 'default', nameOf(object)]);
}
