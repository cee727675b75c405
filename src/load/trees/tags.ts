import orderBy from 'lodash/orderBy.js';
import { UsageError } from '../../errors.js';
import { git, nearestDirectory } from './git.js';

const WILDCARD = /[*?[]/;
/** A pre-release has more after its numbers. */
const RELEASE = /^\D*(\d+)(?:\.(\d+))?(?:\.(\d+))?(?:\+[\w.-]+)?$/;

/** For a pattern such as `v*`, the highest matching tag by semantic version. Any other name stands for itself. */
export function releaseNamed(pattern: string, path: string): string {
  if (!WILDCARD.test(pattern)) return pattern;
  const args = ['tag', '--list', '--no-column', '--format=%(refname:strip=2)', '--', pattern];
  const tags = git(nearestDirectory(path), args, `cannot list the tags ${pattern}`).toString().split('\n');
  // The name of a component may have digits, as in `k8s-api/v*`.
  const prefix = pattern.slice(0, pattern.search(WILDCARD)).replace(/[\d.]*$/, '');
  const releases = tags.flatMap((tag) => {
    const [isRelease, major, minor = 0, patch = 0] = RELEASE.exec(tag.slice(prefix.length)) ?? [];
    return isRelease ? [{ tag, major: Number(major), minor: Number(minor), patch: Number(patch) }] : [];
  });
  const highest = orderBy(releases, ['major', 'minor', 'patch']).at(-1);
  if (highest) return highest.tag;
  throw new UsageError(
    `no tag of a release matches ${pattern}, and pre-releases do not count; a shallow clone has no tags until \`git fetch --tags\`, and before a first release, leave out --released`,
  );
}
