import type { Settings } from '../../migrate/settings.js';
import { covers } from '../../report/allowance.js';
import { forBreakingCheck } from '../../report/breaking-findings.js';
import { forReport, type Finding } from '../../report/finding.js';

/** The findings of one file as `verify` reports them. `judge` may pass an error. */
export function presenterFor(
  settings: Settings,
  judge = (finding: Finding): Finding => finding,
): (findings: Finding[]) => Finding[] {
  return (findings) => {
    const reported = forReport(withDenials(findings, settings).map(judge), settings.allow);
    return settings.breaking ? forBreakingCheck(reported) : reported;
  };
}

/** A compatible change that an entry of `deny` matches is an error. */
export function withDenials(findings: readonly Finding[], { deny, breaking }: Settings): Finding[] {
  return findings.map((finding) => {
    const entry = breaking && finding.impact === 'compatible' ? deny.find((each) => covers(each, finding)) : undefined;
    if (entry === undefined) return finding;
    const reason = typeof entry === 'string' ? undefined : entry.reason;
    return { ...finding, severity: 'error', denied: true, ...(reason !== undefined && { reason }) };
  });
}
