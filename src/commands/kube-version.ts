import { UsageError } from '../errors.js';
import {
  CURRENT_RELEASES,
  describeReleases,
  FIRST_KNOWN_SERVER,
  LAST_KNOWN_SERVER,
  type Releases,
  type Server,
} from '../kubernetes/server.js';
import { finding, type Finding } from '../report/finding.js';

/** As people write it, and as `kubectl version` prints it: `1.29`, `v1.29.4`, `v1.29.4-eks-036c24b`. */
const RELEASE = /^\s*v?1\.(\d+)(\.(\d+|x)([-+]\S*)?|\+)?\s*$/;

function minorsIn(kubeVersion: string): [oldest: number, newest: number] {
  const minors = kubeVersion.split('..').map((part) => Number(RELEASE.exec(part)?.[1]));
  const [oldest = Number.NaN, newest = oldest] = minors;
  if (minors.length > 2 || minors.some(Number.isNaN))
    throw new UsageError(`"${kubeVersion}" is no Kubernetes release such as 1.29, and no range such as 1.25..1.34`);
  if (oldest > newest) throw new UsageError(`the range ${kubeVersion} must start with its oldest release`);
  if (oldest < FIRST_KNOWN_SERVER.minor)
    throw new UsageError(`Kubernetes 1.${oldest} is older than 1.${FIRST_KNOWN_SERVER.minor}, the first that is known`);
  return [oldest, newest];
}

/** Throws a UsageError. */
export function toReleases(kubeVersion: string): Releases {
  const known = (minor: number): Server => ({ minor: Math.min(minor, LAST_KNOWN_SERVER.minor) });
  const [oldest, newest] = minorsIn(kubeVersion);
  return { oldest: known(oldest), newest: known(newest) };
}

export function noteOnRelease(kubeVersion: string | undefined): Finding[] {
  const [, newest = 0] = kubeVersion === undefined ? [] : minorsIn(kubeVersion);
  if (newest <= LAST_KNOWN_SERVER.minor) return [];
  const message = `Kubernetes 1.${newest} is judged as 1.${LAST_KNOWN_SERVER.minor}, the last release that is known`;
  return [finding('release-unknown', message)];
}

/** As `--kube-version` takes it. */
export function describeJudged(releases: Releases = CURRENT_RELEASES): string {
  return describeReleases(releases).replace(' to ', '..');
}
