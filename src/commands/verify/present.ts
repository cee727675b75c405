import type { Settings } from '../../migrate/settings.js';
import { forReport, type Finding } from '../../report/finding.js';
import { forBreakingCheck } from '../../report/breaking-findings.js';

/** The findings of one file as `verify` reports them. `judge` may pass an error. */
export function presenterFor(
  { allow, breaking }: Settings,
  judge = (finding: Finding): Finding => finding,
): (findings: Finding[]) => Finding[] {
  return (findings) => {
    const reported = forReport(findings.map(judge), allow);
    return breaking ? forBreakingCheck(reported) : reported;
  };
}
