// Mirrors apiextensions-apiserver: pkg/features/kube_features.go, and apiserver: pkg/cel/environment/base.go.

/** The first minor release of Kubernetes 1 on which each feature works. docs/kubernetes-releases.md says how each is known. */
export const FIRST_RELEASE = {
  rules: 25,
  messageExpression: 27,
  reason: 28,
  fieldPath: 28,
  optionals: 29,
  quantities: 29,
  mixedComparisons: 29,
  matchesFunction: 29,
  enumCost: 29,
  stringSizes: 29,
  ratcheting: 30,
  optionalOldSelf: 30,
  sets: 30,
  stringFormatting: 30,
  loopSizes: 30,
  quantityCost: 30,
  selectableFields: 31,
  caBundleCheck: 31,
  addresses: 31,
  formatLibrary: 32,
  reservedWords: 32,
  equalityCost: 32,
  statusRatcheting: 33,
  itemSizes: 33,
  twoVariables: 33,
  optionalLists: 33,
  semver: 34,
  intOrStringLength: 34,
  listFunctions: 35,
  nameFormats: 35,
  numberFormats: 36,
  nameLength: 37,
};

export type Feature = keyof typeof FIRST_RELEASE;

/** A release of kube-apiserver. */
export interface Server {
  minor: number;
}

export const CURRENT_SERVER: Server = { minor: 34 };
export const FIRST_KNOWN_SERVER: Server = { minor: 21 };
export const LAST_KNOWN_SERVER: Server = { minor: Math.max(...Object.values(FIRST_RELEASE)) };

/** The releases from one to another, both included. */
export interface Releases {
  oldest: Server;
  newest: Server;
}

export const CURRENT_RELEASES: Releases = { oldest: CURRENT_SERVER, newest: CURRENT_SERVER };

/** Authors do not choose their users' clusters, so `verify --breaking` judges by all of these. */
export const CURRENT_AND_LATER: Releases = { oldest: CURRENT_SERVER, newest: LAST_KNOWN_SERVER };

/** The release among them that is nearest to one. */
export function nearestIn({ oldest, newest }: Releases, minor: number): Server {
  return { minor: Math.min(Math.max(minor, oldest.minor), newest.minor) };
}

export function supports({ minor }: Server, feature: Feature): boolean {
  return minor >= FIRST_RELEASE[feature];
}

/** These change what the API server answers to a request for an object. */
const OF_OBJECTS: readonly Feature[] = ['rules', 'ratcheting', 'statusRatcheting', 'nameFormats', 'numberFormats'];
/** These change what it estimates a CEL rule to cost. */
export const OF_COSTS: readonly Feature[] = [
  'rules',
  'stringSizes',
  'loopSizes',
  'equalityCost',
  'itemSizes',
  'intOrStringLength',
  'nameLength',
];

/** Divides releases into stretches, in each of which all have the same of these features. */
export function stretchesOf({ oldest, newest }: Releases, features = OF_OBJECTS): Releases[] {
  const changes = features.map((feature) => FIRST_RELEASE[feature]);
  const starts = [oldest.minor, ...changes.filter((minor) => minor > oldest.minor && minor <= newest.minor)];
  return starts.map((minor, index) => ({
    oldest: { minor },
    newest: { minor: (starts[index + 1] ?? newest.minor + 1) - 1 },
  }));
}

/** "1.25", or "1.25 to 1.29" */
export function describeReleases({ oldest, newest }: Releases): string {
  return oldest.minor === newest.minor ? `1.${oldest.minor}` : `1.${oldest.minor} to 1.${newest.minor}`;
}
