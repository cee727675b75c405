import groupBy from 'lodash/groupBy.js';
import uniq from 'lodash/uniq.js';
import { toEntry } from './allowance.js';
import { canBeAllowed, type Finding } from './finding.js';

/** The findings of one file as `--breaking` reports them. Exceptions have been applied. */
export function forBreakingCheck(findings: readonly Finding[]): Finding[] {
  const alike = groupBy(findings, (each) => (each.field ? identityOf(each) : JSON.stringify(each)));
  return Object.values(alike).flatMap(([first, ...others]) => {
    if (!first) return [];
    const versions = uniq([first, ...others].flatMap(({ version }) => version ?? []));
    return [withEntry(versions.length > 1 ? { ...first, versions } : first)];
  });
}

/** Equal for one change to a schema that several versions share. */
function identityOf({ code, severity, allowed, reason, crd, field, change, message }: Finding): string {
  return JSON.stringify([code, severity, allowed, reason, crd, field, change, message]);
}

function withEntry(finding: Finding): Finding {
  // The usual advice for a change is about `--allow`, which a change that passes does not need.
  if (finding.impact === 'compatible' && finding.severity === 'warning' && !finding.allowed)
    return { ...finding, advice: 'Check that the change is meant. It does not fail the run.' };
  if (finding.severity !== 'error' || !finding.change || !canBeAllowed(finding.code)) return finding;
  const advice = `Undo it, or run again with --accept REASON, which adds this entry to .crd-migrate.yaml: ${toEntry(finding)}`;
  return { ...finding, advice };
}
