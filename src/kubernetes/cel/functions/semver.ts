// Mirrors apiserver: pkg/cel/library/semverlib.go.
import { parse as parseSemver, type SemVer } from 'semver';
import { fail, NotModelled } from '../values/errors.js';
import { Opaque } from '../values/values.js';
import { ONE_PASS, type Functions } from './prices.js';

type Version = Opaque<SemVer>;

/** Takes off a `v` and leading zeros, and adds a missing minor and patch. */
function normalized(text: string): string {
  const [major = '', minor, ...rest] = text.replace(/^v/, '').split('.');
  const isShort = rest.length === 0;
  if (isShort && /[-+]/.test(minor ?? major)) return text;
  const parts = [major, minor ?? '0', isShort ? '0' : rest.join('.')];
  return parts.map((part) => part.replace(/^0+(?=\d)/, '')).join('.');
}

function parse(written: string, normalizes = false): SemVer | undefined {
  const text = normalizes ? normalized(written) : written;
  if (/\d{16}/.test(text) || text.length > 256 || (normalizes && /\.[-+]/.test(text)))
    throw new NotModelled('such a version');
  // The package lets white space and a `v` pass.
  return /^\d\S*$/.test(text) ? (parseSemver(text) ?? undefined) : undefined;
}

function isSemver(text: string, normalizes?: boolean): boolean {
  return parse(text, normalizes) !== undefined;
}

function toVersion(text: string, normalizes?: boolean): Version {
  const version = parse(text, normalizes);
  return version ? new Opaque('semver', version.version, version) : fail('not a semantic version');
}

export const SEMVER_FUNCTIONS: Functions = {
  'isSemver(string): bool': [isSemver, ONE_PASS],
  'isSemver(string, bool): bool': [isSemver, ONE_PASS],
  'semver(string): semver': [toVersion, ONE_PASS],
  'semver(string, bool): semver': [toVersion, ONE_PASS],
  '.major(semver): int': ({ content }: Version) => BigInt(content.major),
  '.minor(semver): int': ({ content }: Version) => BigInt(content.minor),
  '.patch(semver): int': ({ content }: Version) => BigInt(content.patch),
  '.compareTo(semver, semver): int': (a: Version, b: Version) => BigInt(a.content.compare(b.content)),
  '.isGreaterThan(semver, semver): bool': (a: Version, b: Version) => a.content.compare(b.content) > 0,
  '.isLessThan(semver, semver): bool': (a: Version, b: Version) => a.content.compare(b.content) < 0,
};
