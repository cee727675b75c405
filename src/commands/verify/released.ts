import type { Collector } from '../../report/collector.js';
import { canBeAllowed, type Finding } from '../../report/finding.js';

/**
 * Turns an error into a note if the same place does not break the users of a release. `sinceRelease` has the findings on
 * all changes since that release.
 */
export function unlessReleased(name: string, sinceRelease: readonly Finding[]): (finding: Finding) => Finding {
  const errors = sinceRelease.filter(({ severity }) => severity === 'error');
  return (finding) => {
    const isAboutChange = finding.severity === 'error' && finding.crd !== undefined && canBeAllowed(finding.code);
    if (!isAboutChange || errors.some((error) => mayBeSame(error, finding))) return finding;
    const { advice: _advice, ...rest } = finding;
    return { ...rest, severity: 'note', unreleased: true, message: `${finding.message} (nothing in ${name} breaks)` };
  };
}

/** Helm keeps a CRD only if the installed one has the annotation. For users of a release without it, the CRD is deleted. */
export function reportUnreleasedKeeping(
  name: string,
  kept: ReadonlySet<string>,
  sinceRelease: Collector,
  collector: Collector,
): void {
  const isDeletion = ({ severity, crd = '', code }: Finding): boolean =>
    severity === 'error' && kept.has(crd) && (code === 'crd-missing' || code === 'not-compared');
  for (const { path, findings } of sinceRelease.toReport((all) => all.filter(isDeletion)).files)
    collector.add(
      path,
      findings.map((each) => ({ ...each, message: `for users of ${name}, ${each.message}` })),
    );
}

function mayBeSame(released: Finding, finding: Finding): boolean {
  // What could not be read or compared may hold any CRD.
  if (released.crd === undefined) return true;
  if (released.crd !== finding.crd) return false;
  if (released.version && finding.version && released.version !== finding.version) return false;
  if (released.field === undefined) return released.code === finding.code || released.impact !== 'breaking';
  if (finding.field === undefined) return false;
  return released.field === finding.field || (isBelow(released.field, finding.field) && released.code === finding.code);
}

function isBelow(field: string, above: string): boolean {
  return above === '.' || field.startsWith(`${above}.`) || field.startsWith(`${above}[`);
}
