import { BETAS_REMOVED_LATER, REMOVED_APIS } from '../../kubernetes/removed-apis.js';

/** What a template can learn of the cluster through `.Capabilities`. */
export interface Cluster {
  minor: number;
  servesOldCrds: boolean;
}

const LAST_OLD_MINOR = 21;

export const CURRENT_CLUSTER: Cluster = clusterOf(34);
/** The last to serve v1beta1, and the last not to serve v1. */
export const LAST_OLD_CLUSTER: Cluster = clusterOf(LAST_OLD_MINOR);
export const BEFORE_V1_CLUSTER: Cluster = clusterOf(15);

export function clusterOf(minor = CURRENT_CLUSTER.minor): Cluster {
  return { minor, servesOldCrds: minor <= LAST_OLD_MINOR };
}

export function versionOf({ minor }: Pick<Cluster, 'minor'>): string {
  return `v1.${minor}.0`;
}

/** `api` is a group and version, with or without a kind. Undefined where that depends on what is installed. */
export function serves(cluster: Cluster, api: string): boolean | undefined {
  const [group = '', version] = api.split('/');
  if (group === 'apiextensions.k8s.io')
    return version === 'v1' ? cluster.minor >= 16 : version === 'v1beta1' && cluster.servesOldCrds;
  if (version === 'v1beta1' && REMOVED_APIS.has(group)) return cluster.minor < 22;
  if (version === 'v1' && REMOVED_APIS.has(group) && group !== 'extensions' && cluster.minor >= 21) return true;
  if (BETAS_REMOVED_LATER.includes(group) && version?.includes('beta')) return cluster.minor < 25;
  return undefined;
}
