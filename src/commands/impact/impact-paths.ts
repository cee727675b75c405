import sum from 'lodash/sum.js';
import { UsageError } from '../../errors.js';
import { apiVersionsOf } from '../../kubernetes/api-groups.js';
import { nameOf } from '../../kubernetes/definition.js';
import { CURRENT_RELEASES } from '../../kubernetes/server.js';
import { withBuilds } from '../../load/builds/builds.js';
import type { LoadedCrd } from '../../load/input.js';
import { load, Loaded } from '../../load/load.js';
import { Cluster } from '../../load/trees/cluster.js';
import { workingTree } from '../../load/trees/tree.js';
import { Collector } from '../../report/collector.js';
import { finding, forReport, hasErrors, type Finding } from '../../report/finding.js';
import type { PathsResult } from '../../report/results.js';
import { describeJudged, noteOnRelease, toReleases } from '../kube-version.js';
import { findingsOnObject } from '../objects/answers.js';
import { CrdIndex, decodeAll, type KnownCrd } from '../objects/crd-index.js';
import { Skipped } from '../objects/skipped-kinds.js';
import { checkPaths, toImpactSettings, type ImpactPathsOptions } from '../options.js';
import { appliedCrds, reportRemoved } from './applied-crds.js';
import { Assessment } from './assessment.js';
import { upgradeCharts } from './chart-upgrades.js';
import { addFromCluster, readClusterCrds } from './from-cluster.js';

/** Says what applying CRDs does to stored objects. The paths are LIVE and NEW, or with `cluster` NEW alone. */
export function impactPaths(paths: readonly string[], options: ImpactPathsOptions = {}): Promise<PathsResult> {
  return runImpact(paths, options);
}

/** `stdin` is what the path `-` stands for. */
export async function runImpact(
  paths: readonly string[],
  options: ImpactPathsOptions,
  stdin?: AsyncIterable<Uint8Array>,
): Promise<PathsResult> {
  checkPaths(paths);
  const { allow } = toImpactSettings(options);
  checkUsage(paths, options);
  const { objects = [], exclude } = options;
  const cluster = options.cluster ? await Cluster.connect(options.context) : undefined;
  const kubeVersion = options.kubeVersion ?? (await cluster?.release());
  const releases = kubeVersion === undefined ? CURRENT_RELEASES : toReleases(kubeVersion);

  return withBuilds(options, async (builds) => {
    const collector = new Collector();
    const run = { builds, collector, cluster: { minor: releases.newest.minor } };
    const crdsAt = async (some: readonly string[]): Promise<{ loaded: Loaded; crds: LoadedCrd[] }> => {
      const loaded = await load(workingTree({ exclude, stdin }), some, { ...run, wantsOnlyCrds: true });
      return { loaded, crds: appliedCrds(loaded, collector, builds.mayBuild) };
    };
    const checkFound = (crds: readonly LoadedCrd[], some: readonly string[]): void => {
      if (crds.length === 0 && !hasErrors(collector.all)) throw new UsageError(`there is no CRD in ${some.join(', ')}`);
    };

    const nextPaths = cluster ? paths : paths.slice(1);
    const next = await crdsAt(nextPaths);
    const names = new Set(next.crds.map(({ json }) => nameOf(json)));
    const onCluster = cluster && (await readClusterCrds(cluster, (name) => names.has(name)));
    const inFiles = cluster ? undefined : await crdsAt(paths.slice(0, 1));
    if (inFiles) {
      checkFound(inFiles.crds, paths.slice(0, 1));
      if (!hasErrors(collector.all)) reportRemoved(inFiles.crds, next.loaded, next.crds, collector);
      next.crds.push(
        ...(await upgradeCharts(inFiles.loaded, next.loaded, { builds, collector, minor: releases.newest.minor })),
      );
    }
    checkFound(next.crds, nextPaths);

    const live = decodeAll(onCluster?.live ?? inFiles?.crds ?? [], collector);
    const assessment = new Assessment(releases, collector);
    const skipped = new Skipped();
    assessment.addCrds(live, next.crds, onCluster?.outlines);
    const stored = cluster
      ? undefined
      : await load(workingTree({ exclude, stdin, everyFileCounts: true }), objects, {
          ...run,
          servedApis: live.flatMap(({ json }) => apiVersionsOf(json)),
        });
    if (cluster) await addFromCluster(assessment, live, cluster);
    if (stored) addFromFiles(assessment, live, stored, { skipped, collector });

    if (objects.length > 0 && stored?.inputs.length === 0)
      throw new UsageError(`there is no file in ${objects.join(', ')}`);
    for (const [name, count] of assessment.untouched) {
      const message = `${name} is not among the new CRDs, so its custom resources were skipped: ${count}`;
      collector.add('', [finding('no-object-checked', message, { severity: 'note' })]);
    }
    if (!cluster && sum(Object.values(assessment.fates)) === 0 && !hasErrors(collector.all))
      collector.add(objects[0] ?? '', [describeNoObjects(objects, skipped.total + assessment.untouched.size > 0)]);
    collector.add('', noteOnRelease(kubeVersion));
    return {
      ...collector.toReport((findings) => forReport(findings, allow)),
      kubeVersion: describeJudged(releases),
      objects: assessment.fates,
      skippedKinds: skipped.toKinds(),
      unknownValues: assessment.unknownValues,
      ...(cluster && { context: cluster.context }),
    };
  });
}

function checkUsage(paths: readonly string[], { cluster, context, objects = [] }: ImpactPathsOptions): void {
  if (cluster ? paths.length === 0 : paths.length !== 2)
    throw new UsageError('impact takes two paths, LIVE and NEW, or --cluster and NEW');
  if (cluster && objects.length > 0) throw new UsageError('cluster and objects exclude each other');
  if (context !== undefined && !cluster) throw new UsageError('context goes with cluster');
  if ([...paths, ...objects].filter((path) => path === '-').length > 1)
    throw new UsageError('standard input can be read only once');
}

/** With no objects, or the empty list that a cluster without any exports, the run has still checked the apply. */
function describeNoObjects(paths: readonly string[], hasOthers: boolean): Finding {
  if (hasOthers)
    return finding('no-object-checked', 'no custom resource was checked: none belongs to a CRD that is on both sides');
  const cause = paths.length > 0 ? 'the export has none' : 'give yours with --objects';
  return finding('no-object-checked', `no custom resource was checked: ${cause}`, { severity: 'warning' });
}

function addFromFiles(
  assessment: Assessment,
  live: readonly KnownCrd[],
  loaded: Loaded,
  { skipped, collector }: { skipped: Skipped; collector: Collector },
): void {
  const index = new CrdIndex(live, { takesUnserved: true });
  for (const item of loaded.objects((text) => index.isMentionedIn(text))) {
    const { path } = item.input;
    const found = index.lookUp(item.object, item.input);
    if (found.known) {
      assessment.addObject(path, item, found.known.crd, { readIn: found.version, usedIn: found.version.name });
      continue;
    }
    const findings = findingsOnObject(item, () => (found.miss ? [found.miss] : []));
    if (hasErrors(findings)) assessment.addFindings(path, findings);
    else {
      skipped.add(item);
      collector.add(path, findings);
    }
  }
}
