import sortBy from 'lodash/sortBy.js';
import uniqBy from 'lodash/uniqBy.js';
import { readText } from '../../../files/read.js';
import { indexBy } from '../../../index-by.js';
import type { ScannedFile } from '../../../load/scan.js';
import type { Settings } from '../../../migrate/settings.js';
import { objectsInText } from '../../../sources/manifest/objects.js';
import type { Sample } from '../../../verify/index.js';
import { samplesOfItem } from '../../samples.js';

const KIND_NOT_FOUND = '';
const MOST_CACHED = 200;
const cache = new Map<string, Sample[]>();

export type SampleFile = Pick<ScannedFile, 'path' | 'hash' | 'bytes'>;

/** Adds objects that happen to be in the tree. What cannot be read is no sample, and nor is a string, which is often a template. */
export function withTreeSamples(settings: Settings, files: readonly SampleFile[]): Settings {
  const samples = files.flatMap((file) => {
    const key = file.hash + file.path;
    const known = cache.get(key);
    if (known) return known;
    const source = readText(file);
    const items = 'text' in source ? [...objectsInText(source.text)] : [];
    const found = items
      .flatMap((item) => ('code' in item || item.isEmbedded ? [] : samplesOfItem(item, file.path)))
      .map((sample) => ({ ...sample, isIncidental: true }));
    // All the samples of one CRD stay, however many, since the next file may well have the same.
    if (cache.size >= MOST_CACHED + files.length) cache.clear();
    cache.set(key, found);
    return found;
  });
  return { ...settings, samples: [...settings.samples, ...samples] };
}

/** For each file with CRDs, the other files that may hold objects of them, without repeats of the same content. */
export function sampleFinder(
  files: readonly ScannedFile[],
): (file: Pick<ScannedFile, 'hash' | 'definedGroups' | 'kinds'>) => SampleFile[] {
  const users = uniqBy(
    files.filter(({ usedGroups }) => usedGroups.length > 0),
    ({ hash }) => hash,
  );
  const byGroup = indexBy(users, ({ usedGroups }) => usedGroups);
  const byKind = indexBy(users, ({ kinds }) => (kinds.length > 0 ? kinds : [KIND_NOT_FOUND]));
  const order = new Map(users.map((user, index) => [user, index]));

  return ({ hash, definedGroups, kinds }) => {
    // A kind that is written in some unusual way is not found by a search, and then only the group can tell.
    const candidates =
      kinds.length > 0 && !kinds.includes(KIND_NOT_FOUND)
        ? [...kinds, KIND_NOT_FOUND].flatMap((kind) => byKind.get(kind) ?? [])
        : definedGroups.flatMap((group) => byGroup.get(group) ?? []);
    const usesGroup = ({ usedGroups }: ScannedFile): boolean =>
      usedGroups.some((group) => definedGroups.includes(group));
    // A file's own objects come from its source.
    const found = [...new Set(candidates)].filter((user) => user.hash !== hash && usesGroup(user));
    return sortBy(found, (user) => order.get(user)).map((user) => ({
      path: user.path,
      hash: user.hash,
      bytes: user.bytes,
    }));
  };
}
