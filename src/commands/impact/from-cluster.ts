import { UsageError } from '../../errors.js';
import { objectAt, stringAt, type JsonObject } from '../../json.js';
import { CRD_KIND, nameOf } from '../../kubernetes/definition.js';
import { givenInput } from '../../load/file-input.js';
import type { LoadedCrd } from '../../load/input.js';
import type { Cluster } from '../../load/trees/cluster.js';
import type { KnownCrd } from '../objects/crd-index.js';
import { Assessment } from './assessment.js';
import { versionInUse } from './fate.js';

const CRDS = '/apis/apiextensions.k8s.io/v1/customresourcedefinitions';
/** One CRD may have megabytes. */
const PAGE_SIZES = { crds: 50, objects: 250 };

export interface ClusterCrds {
  /** Those that have one of the names. */
  live: LoadedCrd[];
  /** All, with only their names. */
  outlines: JsonObject[];
}

export async function readClusterCrds(cluster: Cluster, isWanted: (name: string) => boolean): Promise<ClusterCrds> {
  const found: ClusterCrds = { live: [], outlines: [] };
  for await (const page of cluster.list(CRDS, CRD_KIND, PAGE_SIZES.crds)) {
    for (const json of page) {
      const name = nameOf(json);
      if (isWanted(name)) found.live.push({ json, input: givenInput(json, name), positionOf: () => undefined });
      // A CRD that lost a clash of names does not hold them.
      const names = objectAt(json, 'status').acceptedNames ?? objectAt(json, 'spec').names;
      found.outlines.push({ metadata: { name }, spec: { group: stringAt(json, 'spec', 'group'), names } });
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
    const readIn = served.find(({ storage }) => storage) ?? served[0];
    if (!readIn) throw new UsageError(`cannot read the custom resources of ${crd.name}: it serves no version`);
    for await (const page of cluster.list(
      `/apis/${crd.group}/${readIn.name}/${crd.names.plural}`,
      crd.names.kind,
      PAGE_SIZES.objects,
    )) {
      for (const object of page) {
        const usedIn = versionInUse(object, crd) ?? readIn.name;
        assessment.addObject(input.path, { object, positionOf: () => undefined }, crd, {
          readIn,
          usedIn,
          hasAllManagers: true,
        });
      }
    }
  }
}
