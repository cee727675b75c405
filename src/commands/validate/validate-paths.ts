import { UsageError } from '../../errors.js';
import { isFile, isFolder, isWithin, realPath } from '../../files/paths.js';
import { CURRENT_RELEASES } from '../../kubernetes/server.js';
import { Revision } from '../../load/trees/revision.js';
import type { PathsResult } from '../../report/results.js';
import { noteOnRelease } from '../kube-version.js';
import { findManifests } from '../objects/manifests.js';
import { checkPaths, toValidatePathsSettings, type ValidatePathsOptions } from '../options.js';
import { checkChartClaims } from './chart-claims.js';
import { EarlierRevision } from './earlier.js';
import { Validation } from './validation.js';

/** Says what a server would to the CRDs and custom resources in files and folders, under strict validation. */
export function validatePaths(paths: readonly string[], options: ValidatePathsOptions = {}): Promise<PathsResult> {
  return runValidation(paths, options);
}

/** `stdin` is what the path `-` stands for. */
export async function runValidation(
  paths: readonly string[],
  options: ValidatePathsOptions,
  stdin?: AsyncIterable<Uint8Array>,
): Promise<PathsResult> {
  checkPaths(paths);
  const { allow, releases = CURRENT_RELEASES } = toValidatePathsSettings(options);
  const { crds = [], against, exclude } = options;
  if (paths.length === 0) throw new UsageError('validate takes at least one path');
  if (paths.includes('-') && crds.includes('-')) throw new UsageError('standard input can be read only once');
  const manifests = await findManifests(paths, { exclude, stdin });
  const references = await findManifests(crds, { stdin });

  const revision = against === undefined ? undefined : openRevision(against, paths);
  let validation: Validation;
  try {
    const earlier = revision && new EarlierRevision(revision, [...manifests, ...references]);
    validation = new Validation(manifests, references, releases, earlier);
  } finally {
    revision?.close();
  }
  checkChartClaims(validation.crds, validation.findings.add);

  const { counts } = validation;
  const files = validation.findings.toFiles(allow);
  // A step before this one in a pipeline may have failed.
  if (!files.some(({ status }) => status === 'blocked')) {
    if (crds.length > 0 && validation.references.length === 0)
      throw new UsageError(`there is no CRD in ${crds.join(', ')}`);
    if (counts.crds + counts.objects + counts.skipped === 0)
      throw new UsageError(`there is no object in ${paths.join(', ')}`);
  }
  return { version: 1, files: [...files, ...noteOnRelease(options.kubeVersion)], validated: counts };
}

function openRevision(name: string, paths: readonly string[]): Revision {
  const pipe = paths.find((path) => !isFile(path) && !isFolder(path));
  if (pipe !== undefined) throw new UsageError(`against needs files or folders, and cannot read ${pipe}`);
  const revision = new Revision(name, paths[0] ?? '.');
  const outside = paths.find((path) => !isWithin(realPath(path), revision.top));
  if (outside !== undefined) throw new UsageError(`${outside} is not in the git work tree ${revision.top}`);
  return revision;
}
