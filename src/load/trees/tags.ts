import orderBy from 'lodash/orderBy.js';
import { UsageError } from '../../errors.js';
import { git, nearestDirectory } from './git.js';

const WILDCARD = /[*?[]/;
/** A pre-release has more after its numbers. */
const RELEASE = /^(\D*)(\d+)(?:\.(\d+))?(?:\.(\d+))?(?:\+[\w.-]+)?$/;

/** For a pattern such as `v*`, the highest matching tag by semantic version. Any other name stands for itself. */
export function releaseNamed(pattern: string, path: string): string {
  if (!WILDCARD.test(pattern)) return pattern;
  const highest = highestTag(pattern, path, []);
  if (highest !== undefined) return highest;
  throw new UsageError(
    `no tag of a release matches ${pattern}, and pre-releases do not count; a shallow clone has no tags until \`git fetch --tags\`, and before a first release, leave out --released`,
  );
}

/** The same, and the highest in the history of HEAD. On a maintenance branch, that is the one that its users have. */
export function releasesNamed(pattern: string, path: string): string[] {
  const highest = releaseNamed(pattern, path);
  const own = WILDCARD.test(pattern) ? highestTag(pattern, path, ['--merged=HEAD']) : undefined;
  return own === undefined || own === highest ? [highest] : [highest, own];
}

function highestTag(pattern: string, path: string, filters: readonly string[]): string | undefined {
  const args = ['tag', '--list', '--no-column', '--format=%(refname:strip=2)', ...filters, '--', pattern];
  const tags = git(nearestDirectory(path), args, `cannot list the tags ${pattern}`).toString().split('\n');
  // The name of a component may have digits, as in `k8s-api/v*`.
  const prefix = pattern.slice(0, pattern.search(WILDCARD)).replace(/[\d.]*$/, '');
  const releases = tags.flatMap((tag) => {
    const [isRelease, lead = '', major, minor = 0, patch = 0] = RELEASE.exec(tag.slice(prefix.length)) ?? [];
    // `v*` also matches `vendor-2024`, which is no release of this component.
    const isOfAnother = /\bv$/.test(prefix) && !/^\.?$/.test(lead);
    return isRelease && !isOfAnother
      ? [{ tag, isPlain: /^\W?v?$/.test(lead), major: Number(major), minor: Number(minor), patch: Number(patch) }]
      : [];
  });
  return orderBy(releases, ['isPlain', 'major', 'minor', 'patch']).at(-1)?.tag;
}
