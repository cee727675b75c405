import { readFile } from '../document/read-file.js';
import { UsageError } from '../options.js';
import { objectsIn, type Sample } from '../verify/samples.js';
import { readText } from './encoding.js';
import { findFiles } from './find-files.js';
import type { ScannedFile } from './scan.js';

const MOST_CACHED = 200;
const cache = new Map<string, Sample[]>();

export type SampleFile = Pick<ScannedFile, 'path' | 'hash'>;

/** The objects that the user named. Leaving one out would make a run look safer than it is, so any fault is fatal. */
export function loadSamples(paths: readonly string[]): Sample[] {
  return findFiles(paths).flatMap(({ path, isExplicit }) => {
    if (!isExplicit && !/\.(ya?ml|json)$/i.test(path)) return [];
    return readSamples(path, (cause) => {
      throw new UsageError(`cannot use the samples in ${path}${cause}`);
    });
  });
}

/** Objects that happen to be in the tree. A file that cannot be read is no sample. */
export function treeSamples(files: readonly SampleFile[]): Sample[] {
  return files.flatMap(({ path, hash }) => {
    if (cache.size >= MOST_CACHED) cache.clear();
    const samples =
      cache.get(hash + path) ?? readSamples(path, () => []).map((sample) => ({ ...sample, isIncidental: true }));
    cache.set(hash + path, samples);
    return samples;
  });
}

function readSamples(path: string, onFault: (cause: string) => Sample[]): Sample[] {
  const source = readText(path);
  const file = 'text' in source ? readFile(source.text) : { documents: [], findings: [source] };
  const [fault] = file.findings;
  if (fault) return onFault(`${fault.line ? `:${fault.line}` : ''}: ${fault.message}`);
  return file.documents.flatMap(({ root }) => objectsIn(root.value)).map((object) => ({ object, source: path }));
}

/** For each file with CRDs, the files that use one of its groups, without repeats of the same content. */
export function sampleFinder(files: readonly ScannedFile[]): (file: ScannedFile) => SampleFile[] {
  const users = new Map<string, Map<string, SampleFile>>();
  for (const { path, hash, usedGroups } of files.toReversed()) {
    for (const group of usedGroups)
      users.set(group, (users.get(group) ?? new Map<string, SampleFile>()).set(hash, { path, hash }));
  }
  return ({ definedGroups }) => [
    ...new Map(definedGroups.flatMap((group) => [...(users.get(group) ?? [])].toReversed())).values(),
  ];
}
