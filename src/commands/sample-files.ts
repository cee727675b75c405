import partition from 'lodash/partition.js';
import sortBy from 'lodash/sortBy.js';
import uniqBy from 'lodash/uniqBy.js';
import { InputError, UsageError } from '../errors.js';
import { isFolder } from '../files/paths.js';
import { readText, type Readable } from '../files/read.js';
import { indexBy } from '../index-by.js';
import { stringAt } from '../json.js';
import { checkText } from '../limits.js';
import type { ScannedFile } from '../load/scan.js';
import { findFiles } from '../load/trees/find-files.js';
import type { Settings } from '../migrate/settings.js';
import { positionFinder } from '../positions.js';
import { describeFailure } from '../report/failure.js';
import { finding, type Finding } from '../report/finding.js';
import type { Report } from '../report/results.js';
import { samplesIn } from '../sources/manifest/samples.js';
import { countChecked, type Sample } from '../verify/index.js';
import { readDocuments } from '../yaml/documents.js';
import type { VerifyPathsOptions } from './options.js';

const KIND_NOT_FOUND = '';
const MOST_CACHED = 200;
const cache = new Map<string, Sample[]>();

export type SampleFile = Pick<ScannedFile, 'path' | 'hash' | 'bytes'>;

type SampleOptions = Pick<VerifyPathsOptions, 'samples' | 'samplePaths' | 'exclude'>;

/** Adds the objects that the user named. Leaving one out would make a run look safer than it is, so any fault is fatal. */
export async function withNamedSamples(
  settings: Settings,
  { samplePaths = [], exclude }: SampleOptions,
): Promise<Settings> {
  // A file that is named as samples is often excluded from the run itself.
  const [folders, named] = partition(samplePaths, isFolder);
  const found = await Promise.all([findFiles(named), findFiles(folders, { exclude })]);
  const files = uniqBy(
    found.flatMap((each) => each.files),
    'real',
  );
  const samples = files.flatMap((file) => {
    if (!file.isNamed && file.error === undefined && !/\.(ya?ml|json)$/i.test(file.path)) return [];
    const read = readSamples(file);
    if (Array.isArray(read)) return read;
    throw new UsageError(`cannot use the samples in ${file.path}${read.line ? `:${read.line}` : ''}: ${read.message}`);
  });
  return { ...settings, samples: [...settings.samples, ...samples] };
}

/** `sorts` are those of the CRDs that were compared. */
export function withSampleCount(
  report: Report,
  options: SampleOptions,
  { samples }: Settings,
  sorts: Iterable<string>,
): Report {
  const [path] = options.samplePaths ?? [];
  if (path === undefined && samples.length === 0) return report;
  const checked = countChecked(samples, sorts);
  const findings = describeUnchecked(samples, checked);
  const ofSamples = findings.length > 0 ? [{ path: path ?? '', status: 'unchanged' as const, findings }] : [];
  return { ...report, files: [...report.files, ...ofSamples], samples: checked };
}

export function describeUnchecked(samples: readonly Sample[], checked: number): Finding[] {
  if (checked > 0) return [];
  const [first] = samples.map(({ object }) => `${stringAt(object, 'kind')} of ${stringAt(object, 'apiVersion')}`);
  const cause = first ? `no CRD that was compared serves the samples, such as ${first}` : 'the samples hold none';
  return [finding('no-object-checked', `no object was checked: ${cause}`)];
}

/** Adds objects that happen to be in the tree. A file that cannot be read is no sample. */
export function withTreeSamples(settings: Settings, files: readonly SampleFile[]): Settings {
  const samples = files.flatMap((file) => {
    const key = file.hash + file.path;
    const known = cache.get(key);
    if (known) return known;
    const read = readSamples(file);
    const found = Array.isArray(read) ? read.map((sample) => ({ ...sample, isIncidental: true })) : [];
    // All the samples of one CRD stay, however many, since the next file may well have the same.
    if (cache.size >= MOST_CACHED + files.length) cache.clear();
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
