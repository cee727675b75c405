import { basename, dirname, join } from 'node:path';
import { gunzipSync } from 'node:zlib';
import { parseTar } from 'nanotar';
import { listedTree, type FileTree } from '../../../files/tree.js';
import { LIMITS } from '../../../limits.js';

/** Real subcharts are nested two or three deep. */
export const DEEPEST_ARCHIVE = 8;

export function isPackagedChart(path: string, tree: FileTree): boolean {
  const charts = dirname(path);
  return (
    /\.(tgz|tar\.gz)$/.test(path) && basename(charts) === 'charts' && tree.has(join(dirname(charts), 'Chart.yaml'))
  );
}

/** Its files, under `/`. Throws where it is no archive, or is too large. */
export function unpack(archive: Uint8Array): FileTree {
  const members = parseTar(gunzipSync(archive, { maxOutputLength: 4 * LIMITS.packedBytes }));
  return listedTree(new Map(members.flatMap(({ name, data }) => (data ? [[join('/', name), () => data]] : []))));
}
