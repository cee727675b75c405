import sum from 'lodash/sum.js';
import { UsageError } from '../../errors.js';
import { nameOf } from '../../kubernetes/definition.js';
import { CURRENT_RELEASES } from '../../kubernetes/server.js';
import { Cluster } from '../../load/trees/cluster.js';
import type { FindOptions } from '../../load/trees/find-files.js';
import { finding, type Details } from '../../report/finding.js';
import type { PathsResult } from '../../report/results.js';
import { noteOnRelease } from '../kube-version.js';
import { findingsOnObject } from '../objects/answers.js';
import { CrdIndex, decodeAll, isCrd, readCrds, type FoundCrd, type KnownCrd } from '../objects/known-crds.js';
import { findManifests, givenManifest, itemsIn, type Item, type Manifest } from '../objects/manifests.js';
import { checkPaths, toImpactSettings, type ImpactPathsOptions } from '../options.js';
import { Assessment } from './assessment.js';
import { versionInUse } from './fate.js';

const CRDS = '/apis/apiextensions.k8s.io/v1/customresourcedefinitions';

/** Says what applying CRDs does to stored objects. The paths are LIVE and NEW, or with `cluster` NEW alone. */
export function impactPaths(paths: readonly string[], options?: ImpactPathsOptions): Promise<PathsResult>;
export function impactPaths(live: string, next: string, options?: ImpactPathsOptions): Promise<PathsResult>;
export function impactPaths(
  first: readonly string[] | string,
  second?: ImpactPathsOptions | string,
  third?: ImpactPathsOptions,
): Promise<PathsResult> {
  if (typeof second === 'string') return runImpact([first as string, second], third ?? {});
  return runImpact(first as readonly string[], second ?? {});
}

/** `stdin` is what the path `-` stands for. */
export async function runImpact(
  paths: readonly string[],
  options: ImpactPathsOptions,
  stdin?: AsyncIterable<Uint8Array>,
): Promise<PathsResult> {
  checkPaths(paths);
  const { allow, releases = CURRENT_RELEASES } = toImpactSettings(options);
  checkUsage(paths, options);
  const { objects = [], exclude } = options;
  const assessment = new Assessment(releases);
  const { findings } = assessment;
  const crdsAt = async (some: readonly string[]): Promise<FoundCrd[]> => {
    const found = readCrds(await findManifests(some, { exclude, stdin }), findings.add);
    const hasFailed = findings.toFiles([]).some(({ status }) => status === 'blocked');
    if (found.length === 0 && !hasFailed) throw new UsageError(`there is no CRD in ${some.join(', ')}`);
    return found;
  };

  const cluster = options.cluster ? new Cluster(options.context) : undefined;
  const next = await crdsAt(cluster ? paths : paths.slice(1));
  const live = decodeAll(cluster ? await liveCrds(cluster, next) : await crdsAt(paths.slice(0, 1)), findings.add);
  assessment.addCrds(live, next);
  if (cluster) await addFromCluster(assessment, live, cluster);
  else await addFromFiles(assessment, live, objects, { stdin, exclude });

  for (const [name, count] of assessment.untouched)
    findings.add({ path: '' }, [
      finding('no-object-checked', `${name} is not among the new CRDs, so its objects were skipped: ${count}`, {
        severity: 'note',
      }),
    ]);
  if (!cluster && sum(Object.values(assessment.fates)) === 0) {
    const cause = objects.length > 0 ? 'none belongs to a CRD that is on both sides' : 'give yours with --objects';
    findings.add({ path: objects[0] ?? '' }, [finding('no-object-checked', `no object was checked: ${cause}`)]);
  }
  const files = [...findings.toFiles(allow), ...noteOnRelease(options.kubeVersion)];
  return { version: 1, files, objects: assessment.fates, ...(cluster && { context: cluster.context }) };
}

function checkUsage(paths: readonly string[], { cluster, context, objects = [] }: ImpactPathsOptions): void {
  if (cluster ? paths.length === 0 : paths.length !== 2)
    throw new UsageError('impact takes two paths, LIVE and NEW, or --cluster and NEW');
  if (cluster && objects.length > 0) throw new UsageError('cluster and objects exclude each other');
  if (context !== undefined && !cluster) throw new UsageError('context goes with cluster');
  if ([...paths, ...objects].filter((path) => path === '-').length > 1)
    throw new UsageError('standard input can be read only once');
}

/** A list that is asked for by name is empty where there is none, so no error has to be told from another. */
async function liveCrds(cluster: Cluster, next: readonly FoundCrd[]): Promise<FoundCrd[]> {
  const found: FoundCrd[] = [];
  for (const name of new Set(next.map(({ json }) => nameOf(json)))) {
    for await (const page of cluster.list(CRDS, { fieldSelector: `metadata.name=${name}` })) {
      const own = page.filter((json) => nameOf(json) === name);
      const manifest = { ...givenManifest(own), path: name };
      found.push(...own.map((json) => ({ json, manifest, isTemplate: false, positionOf: () => undefined })));
    }
  }
  return found;
}

async function addFromCluster(assessment: Assessment, live: readonly KnownCrd[], cluster: Cluster): Promise<void> {
  for (const { crd, manifest } of live.filter((each) => assessment.isUpgraded(each.crd))) {
    // The storage version shows all that is stored, and as a rule needs no webhook.
    const served = crd.versions.filter((version) => version.served);
    const version = served.find(({ storage }) => storage) ?? served[0];
    if (!version) throw new UsageError(`cannot read the objects of ${crd.name}: it serves no version`);
    for await (const page of cluster.list(`/apis/${crd.group}/${version.name}/${crd.names.plural}`)) {
      for (const object of page)
        assessment.addObject(
          manifest,
          { object, positionOf: () => undefined },
          crd,
          version,
          versionInUse(object, crd),
        );
    }
  }
}

async function addFromFiles(
  assessment: Assessment,
  live: readonly KnownCrd[],
  paths: readonly string[],
  options: FindOptions,
): Promise<void> {
  const index = new CrdIndex(live, true);
  for (const manifest of await findManifests(paths, options)) {
    const content = manifest.read();
    const report = (message: string, details?: Details): void =>
      assessment.findings.add(manifest, manifest.isNamed ? [finding('unreadable', message, details)] : []);
    if ('text' in content && content.text.trim() === '')
      report('it is empty, where an export has at least an empty list');
    for (const item of itemsIn(content)) {
      // A second key of one name may hide a whole object.
      if ('code' in item) assessment.findings.add(manifest, [{ ...item, severity: 'error' }]);
      else if (item.object.kind === undefined)
        report('this is no object; export them with -o yaml', item.positionOf([]));
      else if (!isCrd(item.object)) addItem(assessment, index, manifest, item);
    }
  }
}

function addItem(assessment: Assessment, index: CrdIndex, manifest: Manifest, item: Item): void {
  const found = index.lookUp(item.object, manifest);
  if (found.known) return assessment.addObject(manifest, item, found.known.crd, found.version);
  const { miss } = found;
  if (miss)
    assessment.addFindings(
      manifest,
      findingsOnObject(item, () => [miss]),
    );
}
