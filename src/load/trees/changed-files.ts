import { join, relative } from 'node:path';
import { isDirectory } from '../../files/paths.js';
import { DISK } from '../../files/tree.js';
import type { Revision } from './revision.js';

/** With the files behind each link to a directory and each submodule, as they were and as they are. */
export function changedFiles(revision: Revision): string[] {
  return [...revision.changed, ...revision.linksTo([...revision.changed])].flatMap((place) => {
    if (!revision.leadsElsewhere(place)) return [place];
    revision.checkOut();
    const earlier = revision.placeOf(place);
    const below = [earlier, place].flatMap((directory) =>
      DISK.filesUnder(directory).map((file) => join(place, relative(directory, file))),
    );
    // A submodule that is not checked out has lost nothing.
    return revision.isEmptySubmodule(place)
      ? []
      : [...(isDirectory(earlier) && isDirectory(place) ? [] : [place]), ...below];
  });
}
