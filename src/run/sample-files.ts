import { InputError, UsageError } from '../errors.js';
import { findFiles } from '../files/find-files.js';
import { readText, type Readable } from '../files/read.js';
import { describeFailure } from '../findings/failure.js';
import type { Finding } from '../findings/finding.js';
import { checkText } from '../limits.js';
import type { Settings } from '../migrate/settings.js';
import { positionFinder } from '../positions.js';
import { samplesIn } from '../sources/manifest/samples.js';
import type { Sample } from '../verify/samples.js';
import { readDocuments } from '../yaml/documents.js';
import type { ScannedFile } from './scan.js';

const MOST_CACHED = 200;
const cache = new Map<string, Sample[]>();

export type SampleFile = Pick<ScannedFile, 'path' | 'hash' | 'bytes'>;

/** Adds the objects that the user named. Leaving one out would make a run look safer than it is, so any fault is fatal. */
export async function withNamedSamples(settings: Settings, paths: readonly string[] = []): Promise<Settings> {
  const { files } = await findFiles(paths);
  const samples = files.flatMap((file) => {
    if (!file.isNamed && file.error === undefined && !/\.(ya?ml|json)$/i.test(file.path)) return [];
    const read = readSamples(file);
    if (Array.isArray(read)) return read;
    throw new UsageError(`cannot use the samples in ${file.path}${read.line ? `:${read.line}` : ''}: ${read.message}`);
  });
  return { ...settings, samples: [...settings.samples, ...samples] };
}

/** Adds objects that happen to be in the tree. A file that cannot be read is no sample. */
export function withTreeSamples(settings: Settings, files: readonly SampleFile[]): Settings {
  const samples = files.flatMap((file) => {
    const key = file.hash + file.path;
    const known = cache.get(key);
    if (known) return known;
    const read = readSamples(file);
    const found = Array.isArray(read) ? read.map((sample) => ({ ...sample, isIncidental: true })) : [];
    if (cache.size >= MOST_CACHED) cache.clear();
    cache.set(key, found);
    return found;
  });
  return { ...settings, samples: [...settings.samples, ...samples] };
}

function readSamples(file: Readable): Sample[] | Finding {
  const source = readText(file);
  if (!('text' in source)) return source;
  try {
    checkText(source.text);
    return samplesIn(source.text, readDocuments(source.text), (line) => `${file.path}:${line}`);
  } catch (error) {
    return describeFailure(error, error instanceof InputError ? positionFinder(source.text)(error.offset) : {});
  }
}

/** For each file with CRDs, the other files that use one of its groups, without repeats of the same content. */
export function sampleFinder(
  files: readonly ScannedFile[],
): (file: Pick<ScannedFile, 'hash' | 'definedGroups'>) => SampleFile[] {
  const usersByGroup = new Map<string, Map<string, SampleFile>>();
  for (const { path, hash, bytes, usedGroups } of files) {
    for (const group of usedGroups) {
      const users = usersByGroup.get(group) ?? new Map<string, SampleFile>();
      if (!users.has(hash)) users.set(hash, { path, hash, bytes });
      usersByGroup.set(group, users);
    }
  }
  return ({ hash, definedGroups }) => {
    const users = new Map(definedGroups.flatMap((group) => [...(usersByGroup.get(group) ?? [])]));
    // A file's own objects come from its source.
    users.delete(hash);
    return [...users.values()];
  };
}
