import { UsageError } from '../../errors.js';
import { nameOf } from '../../kubernetes/definition.js';
import { givenInput } from '../../load/file-input.js';
import type { LoadedCrd } from '../../load/input.js';
import type { Cluster } from '../../load/trees/cluster.js';
import type { KnownCrd } from '../objects/crd-index.js';
import { Assessment } from './assessment.js';
import { versionInUse } from './fate.js';

const CRDS = '/apis/apiextensions.k8s.io/v1/customresourcedefinitions';

/** A list that is asked for by name is empty where there is none, so no error has to be told from another. */
export async function liveCrds(cluster: Cluster, next: readonly LoadedCrd[]): Promise<LoadedCrd[]> {
  const found: LoadedCrd[] = [];
  for (const name of new Set(next.map(({ json }) => nameOf(json)))) {
    for await (const page of cluster.list(CRDS, { fieldSelector: `metadata.name=${name}` })) {
      const own = page.filter((json) => nameOf(json) === name);
      const input = givenInput(own, name);
      found.push(...own.map((json) => ({ json, input, positionOf: () => undefined })));
    }
  }
  return found;
}

export async function addFromCluster(
  assessment: Assessment,
  live: readonly KnownCrd[],
  cluster: Cluster,
): Promise<void> {
  for (const { crd, input } of live.filter((each) => assessment.isUpgraded(each.crd))) {
    // The storage version shows all that is stored, and as a rule needs no webhook.
    const served = crd.versions.filter((version) => version.served);
    const version = served.find(({ storage }) => storage) ?? served[0];
    if (!version) throw new UsageError(`cannot read the objects of ${crd.name}: it serves no version`);
    for await (const page of cluster.list(`/apis/${crd.group}/${version.name}/${crd.names.plural}`)) {
      for (const object of page)
        assessment.addObject(
          input.path,
          { object, positionOf: () => undefined },
          crd,
          version,
          versionInUse(object, crd),
        );
    }
  }
}
