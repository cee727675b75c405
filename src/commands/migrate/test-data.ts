import { relative, sep } from 'node:path';
import { isWithin, realPath } from '../../files/paths.js';
import type { Allowance } from '../../report/allowance.js';
import { finding, forReport } from '../../report/finding.js';
import type { FileReport } from '../../report/results.js';

const TEST_DIRECTORY = /^(.*\/)?(tests?|test-?data|__tests__|_*fixtures_*|golden)\//i;
const TEST_FILE = /(_test\.\w+|\.(test|spec)\.[cm]?[jt]sx?|(^|\/)test_[^/]*\.py)$/;
/** A directory of releases that has version numbers in it, or a manifest with one in its name. */
const ARCHIVE = /^(.*\/)?(releases?|archived?|archives)\/(?=.*\d\.\d)|^.*[-_]v?\d+\.\d+\.\d+\.(ya?ml|json)$/i;
const MOST_NAMED = 3;

/** Adds one warning where a run changes what looks like test data or a past release. A path that the user named is meant. */
export function withTestDataWarning(
  files: FileReport[],
  paths: readonly string[],
  allow: readonly Allowance[],
): FileReport[] {
  const tops = paths.map(realPath);
  const placeOf = ({ path, status }: FileReport): string | undefined => {
    const real = status === 'migrated' ? realPath(path) : '';
    const top = tops.findLast((each) => real !== '' && isWithin(real, each));
    const below = top === undefined ? '' : relative(top, real).replaceAll(sep, '/');
    return (TEST_DIRECTORY.exec(below) ?? ARCHIVE.exec(below))?.[0] ?? (TEST_FILE.test(below) ? below : undefined);
  };
  const found = files.map(placeOf);
  const places = [...new Set(found.filter((place) => place !== undefined))];
  const first = found.findIndex((place) => place !== undefined);
  const file = files[first];
  if (!file) return files;

  const more = places.length > MOST_NAMED ? ` and ${places.length - MOST_NAMED} more` : '';
  const message = `test data or a past release is migrated too, in ${places.slice(0, MOST_NAMED).join(', ')}${more}; where the old form has to stay, leave it out with --exclude`;
  return files.with(first, {
    ...file,
    findings: [...file.findings, ...forReport([finding('test-data-migrated', message)], allow)],
  });
}
