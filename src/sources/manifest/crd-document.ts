import { relocate, set } from '../../../transforms/core/contract.js';
import type { Json, Path } from '../../json.js';
import { CRD_KIND, V1, V1BETA1 } from '../../kubernetes/definition.js';
import { readList } from '../../kubernetes/lists.js';
import type { Variant } from '../../migrate/source.js';
import type { Position } from '../../positions.js';
import { EditedValue } from '../../yaml/edited.js';
import { findCrds, type CrdPlace } from './crd-places.js';

/** The value of one document, with the CRDs in it and the edits that are made to them. */
export class CrdDocument {
  readonly edited: EditedValue;
  readonly crds: Variant[];
  /** What a reader gets from the document as it was written out. */
  readBack: Json;

  /** `positionInOriginal` takes a path into `value`. */
  constructor(
    value: Json,
    private readonly positionInOriginal: (path: Path) => Position | undefined,
  ) {
    this.edited = new EditedValue(value);
    this.readBack = value;
    this.crds = findCrds(value).map((place, index) => this.toVariant(place, index));
  }

  /** To be called once the CRDs have had their edits. */
  finishEdits(): void {
    for (const { object, at } of readList(this.edited.value).lists) {
      const isOldList = object.kind === `${CRD_KIND}List` && object.apiVersion === V1BETA1;
      if (isOldList) this.edited.apply(set([...at, 'apiVersion'], V1));
    }
  }

  private toVariant(place: CrdPlace, index: number): Variant {
    return {
      json: place.crd,
      edit: (edit) => {
        if (place.toDocument(edit.path)) this.edited.apply(relocate(edit, (path) => place.toDocument(path) ?? path));
      },
      positionOf: (path) =>
        this.positionInOriginal(this.edited.trace(place.toDocument(path) ?? place.toDocument([]) ?? [])),
      readBack: () => findCrds(this.readBack)[index]?.crd ?? {},
    };
  }
}
