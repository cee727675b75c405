import { listAt, type Json, type Path } from '../../json.js';
import { positionFinder } from '../../positions.js';
import { objectsIn, type Sample } from '../../verify/index.js';
import { offsetOf, type SourceDocument } from '../../yaml/documents.js';

/** The objects of a text, each with its line. `placeOf` words a line for a message. */
export function samplesIn(
  text: string,
  documents: readonly SourceDocument[],
  placeOf: (line: number) => string,
): Sample[] {
  const positionAt = positionFinder(text);
  return documents.flatMap((document) => {
    const { value } = document.root;
    const items = new Map(listAt(value, 'items').map((item, index): [Json, Path] => [item, ['items', index]]));
    return objectsIn(value).map((object) => ({
      object,
      source: placeOf(positionAt(offsetOf(document, items.get(object) ?? [])).line),
    }));
  });
}
