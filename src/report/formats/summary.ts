import { existsSync } from 'node:fs';
import { join, relative, resolve, sep } from 'node:path';
import sortBy from 'lodash/sortBy.js';
import { ancestors, isWithin } from '../../files/paths.js';
import { adviceFor, type Finding, type Severity } from '../finding.js';
import { gravityRank, rankOfChange } from '../gravity.js';
import type { FileResult, Report } from '../results.js';
import { counted } from '../counted.js';
import { judgedBy } from './inputs.js';
import { impactHeadline, validationHeadline } from './object-counts.js';

export interface Located extends Finding {
  path: string;
}

/** Findings of one kind. */
export interface Group {
  code: string;
  severity: Severity;
  findings: Located[];
}

/** What became of the migrated files. `checked-for-breaks` is `verify --breaking`, and `assessed` is `impact`. */
export type Action =
  'written' | 'planned' | 'checked' | 'printed' | 'verified' | 'checked-for-breaks' | 'validated' | 'assessed';

const SEVERITIES: readonly Severity[] = ['error', 'warning', 'note'];

/** Errors first, and the gravest consequence first among those. A schema that was copied to several versions is reported once. */
export function groupFindings(files: readonly FileResult[]): Group[] {
  const groups = new Map<string, Group>();
  for (const { path, findings } of files) {
    const seen = new Set<string>();
    for (const finding of findings) {
      const { code, severity, line, message } = finding;
      const identity = `${code} ${line} ${finding.crd} ${message}`;
      if (seen.has(identity)) continue;
      seen.add(identity);
      const group = groups.get(`${severity} ${code}`) ?? { code, severity, findings: [] };
      groups.set(`${severity} ${code}`, group);
      group.findings.push({ ...finding, message: withoutPlaceholders(message), path: shownPath(path) });
    }
  }
  for (const group of groups.values()) group.findings = sortBy(group.findings, rankOfChange);
  return [...groups.values()].toSorted(
    (a, b) =>
      SEVERITIES.indexOf(a.severity) - SEVERITIES.indexOf(b.severity) || gravityRank(a.code) - gravityRank(b.code),
  );
}

/** What stands for a template's action while its CRD is read. */
export function withoutPlaceholders(text: string): string {
  return text.replaceAll(/tpl[\da-f]{12}x/g, '{{…}}');
}

/** A way up and down again is hard to follow. */
export function shownPath(path: string): string {
  return path.split(sep).includes('..') ? resolve(path) : path;
}

/** For a service that knows files by their place in the repository. */
export function pathInRepository(path: string): string {
  const top = ancestors(resolve()).find((directory) => existsSync(join(directory, '.git'))) ?? resolve();
  return isWithin(resolve(path), top) ? relative(top, resolve(path)) : path;
}

/** Findings of one code may have different causes. */
export function distinctAdvice(findings: readonly Finding[]): string[] {
  return [...new Set(findings.flatMap((finding) => adviceFor(finding) ?? []))];
}

export function placeOf({ path, line, column }: Pick<Located, 'path' | 'line' | 'column'>): string {
  return [path, line, column].filter((part) => part !== undefined).join(':');
}

/** "3 files migrated, 1 blocked; 1 error, 2 warnings. Judged by Kubernetes 1.34" */
export function headline(report: Report, groups: readonly Group[], action: Action): string {
  return countsOf(report, groups, action) + judgedBy(report);
}

function countsOf(report: Report, groups: readonly Group[], action: Action): string {
  if (action === 'validated') return validationHeadline(report);
  if (action === 'assessed') return impactHeadline(report);
  const { files, compared } = report;
  const isComparison = action === 'verified' || action === 'checked-for-breaks';
  if (files.length === 0)
    return isComparison ? `No CRD changed; ${counted(compared ?? 0, 'CRD')} compared` : 'No CRD found';
  const labels = {
    migrated: action === 'planned' || action === 'checked' ? 'to migrate' : 'migrated',
    verified: 'verified',
    unchanged: 'unchanged',
    blocked: isComparison ? 'failed' : 'blocked',
  };
  const crds = report.migratedCrds ?? 0;
  const ofCrds = crds > 0 ? ` (${counted(crds, 'CRD')})` : '';
  const statuses = Object.entries(labels)
    .map(([status, label]) => ({ label, count: files.filter((file) => file.status === status).length }))
    .filter(({ count }) => count > 0)
    .map(
      ({ label, count }, index) =>
        `${index === 0 ? counted(count, 'file') : count} ${label}${label === labels.migrated ? ofCrds : ''}`,
    );
  const totals = SEVERITIES.flatMap((severity) => {
    const count = groups
      .filter((group) => group.severity === severity)
      .reduce((sum, group) => sum + group.findings.length, 0);
    return count > 0 ? [counted(count, severity)] : [];
  });
  const comparison = compared === undefined ? '' : `${counted(compared, 'CRD')} compared`;
  const isIdle = report.foundNoCrd && files.every(({ status }) => status === 'unchanged');
  const isAboutCrd = groups.some(({ code }) => /crd|template|patch/.test(code));
  return [
    isIdle && !isAboutCrd ? 'No CRD found' : statuses.join(', '),
    comparison,
    samplesChecked(report),
    totals.join(', '),
  ]
    .filter(Boolean)
    .join('; ');
}

export function samplesChecked({ samples }: Report): string {
  return samples === undefined ? '' : `${counted(samples, 'sample')} checked`;
}

export const PRUNING_FLAG =
  'On a cluster that got these CRDs as v1beta1, spec.preserveUnknownFields stays true until a manifest says false, which does no harm until you add a default or a webhook; --pin-pruning writes false.';
