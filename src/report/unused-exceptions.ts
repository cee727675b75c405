import { covers, isPattern, toEntry, type Allowance, type Exception } from './allowance.js';
import { finding, type Details, type Finding } from './finding.js';

/** Where the exceptions were written. The library's have no file, and so an empty path. */
export interface ExceptionsFile {
  path: string;
  placeOf?: (exception: Exception) => Details;
  /** Whether an entry belongs to an earlier change, so that this run is not expected to use it. */
  isSettled?: (exception: Exception) => boolean;
}

/** An exception that matches nothing is misspelt, or would hide the same change if it came again. */
export function describeUnusedExceptions(
  allow: readonly Allowance[],
  findings: readonly Finding[],
  { placeOf = () => ({}), isSettled = () => false }: Omit<ExceptionsFile, 'path'> = {},
): Finding[] {
  const accepted = findings.filter(({ allowed }) => allowed);
  return allow
    .filter((allowance) => typeof allowance !== 'string')
    .filter((exception) => !isPattern(exception) && !accepted.some((each) => covers(exception, each)))
    .filter((exception) => !isSettled(exception))
    .map((exception) => finding('exception-unused', `${toEntry(exception)} matches no finding`, placeOf(exception)));
}
