import { UsageError } from '../../errors.js';
import { isFile, isDirectory } from '../../files/paths.js';
import { apiVersionsOf } from '../../kubernetes/api-groups.js';
import { CURRENT_RELEASES } from '../../kubernetes/server.js';
import { withBuilds } from '../../load/builds/builds.js';
import { loadEarlierState } from '../../load/changes/earlier-state.js';
import type { LoadedCrd } from '../../load/input.js';
import { load } from '../../load/load.js';
import { withRevision } from '../../load/trees/revision-tree.js';
import { workingTree } from '../../load/trees/tree.js';
import { Collector } from '../../report/collector.js';
import { forReport, hasErrors } from '../../report/finding.js';
import type { PathsResult } from '../../report/results.js';
import { describeJudged, noteOnRelease } from '../kube-version.js';
import { checkPaths, toValidatePathsSettings, type ValidatePathsOptions } from '../options.js';
import { checkChartClaims } from './chart-claims.js';
import { EarlierObjects } from './earlier.js';
import { Validation } from './validation.js';

/** Says what the API server would do with the CRDs and custom resources that files and directories deploy, under strict validation. */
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
  const { crds = [], against, exclude = [], requireCrds } = options;
  if (paths.length === 0) throw new UsageError('validate takes at least one path');
  if (paths.includes('-') && crds.includes('-')) throw new UsageError('standard input can be read only once');
  const pipe = against === undefined ? undefined : paths.find((path) => !isFile(path) && !isDirectory(path));
  if (pipe !== undefined) throw new UsageError(`--against needs files or directories, and cannot read ${pipe}`);

  return withBuilds(options, async (builds) => {
    const collector = new Collector();
    const { minor } = releases.newest;
    const given = await load(workingTree({ stdin }), crds, {
      builds,
      collector,
      cluster: { minor },
      wantsOnlyCrds: true,
    });
    const references = given.crds();
    if (crds.length > 0 && references.length === 0 && !hasErrors(collector.all))
      throw new UsageError(`there is no CRD in ${crds.join(', ')}`);

    const apisOf = (some: readonly LoadedCrd[]): string[] => some.flatMap(({ json }) => apiVersionsOf(json));
    const run = {
      builds,
      collector,
      cluster: { minor },
      oldestMinor: releases.oldest.minor,
      servedApis: apisOf(references),
    };
    const loaded = await load(workingTree({ exclude, stdin }), paths, run);
    const validation = new Validation(loaded.crds(), references, { releases, collector, requireCrds });
    const inputs = [...loaded.inputs, ...given.inputs];
    const earlier =
      against === undefined
        ? undefined
        : await withRevision(against, paths, (revision) =>
            loadEarlierState(revision, paths, inputs, {
              ...run,
              servedApis: apisOf([...references, ...validation.crds]),
              exclude,
              isRelevant: validation.isRelevant,
            }),
          );
    const counts = validation.run(loaded, earlier && new EarlierObjects(earlier));
    checkChartClaims(validation.crds, collector);
    collector.add('', noteOnRelease(options.kubeVersion));

    const { crds: crdCount, objects, skipped } = counts.validated;
    if (crdCount + objects + skipped === 0 && !hasErrors(collector.all))
      throw new UsageError(`there is no object in ${paths.join(', ')}`);
    return {
      ...collector.toReport((findings) => forReport(findings, allow)),
      kubeVersion: describeJudged(releases),
      ...counts,
    };
  });
}
