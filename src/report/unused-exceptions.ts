import { covers, toEntry, type Allowance, type Exception } from './allowance.js';
import { finding, type Details, type Finding } from './finding.js';

/** An exception that matches nothing is misspelt, or would hide the same change if it came again. */
export function describeUnusedExceptions(
  allow: readonly Allowance[],
  findings: readonly Finding[],
  placeOf: (exception: Exception) => Details = () => ({}),
): Finding[] {
  const accepted = findings.filter(({ allowed }) => allowed);
  return allow
    .filter((allowance) => typeof allowance !== 'string')
    .filter((exception) => !accepted.some((each) => covers(exception, each)))
    .map((exception) => finding('exception-unused', `${toEntry(exception)} matches no finding`, placeOf(exception)));
}
