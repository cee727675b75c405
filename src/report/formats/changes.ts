import groupBy from 'lodash/groupBy.js';
import sortBy from 'lodash/sortBy.js';
import uniq from 'lodash/uniq.js';
import type { Report } from '../results.js';
import { counted } from '../counted.js';
import { judgedBy } from './inputs.js';
import { groupFindings, samplesChecked, withoutPlaceholders, type Located } from './summary.js';

// What `verify --breaking` found, as people want it: each change once, and many of one kind together.

/** In the order of the report. */
export const SECTIONS = [
  'breaking',
  'undecided',
  'denied',
  'error',
  'warning',
  'accepted',
  'unreleased',
  'added',
  'loosened',
  'changed',
] as const;
export type Section = (typeof SECTIONS)[number];

/** One change, with its finding in each CRD and each copy that has it. */
export interface Change {
  section: Section;
  first: Located;
  findings: Located[];
}

/** Changes of one kind. One that stands by itself has no title. */
export interface Entry {
  section: Section;
  title?: string;
  changes: Change[];
}

/** Up to so many of one kind are each an entry. */
const MOST_APART = 3;
const MOST_NAMED = 5;
/** By what stands before the colon of a finding's `change`: what it is about, and what many are called that fail. */
const KINDS: [kind: RegExp, subject: string, failing: string][] = [
  [/^(min|max)(imum|Length|Items|Properties)$|^multipleOf$/, 'bounds', 'new or tighter bounds'],
  [/^rule$|^cost$/, 'rules', 'new or stricter rules'],
  [/^required$/, 'required fields', 'newly required fields'],
  [/^enum$/, 'enums', 'new or narrower enums'],
  [/^default$/, 'defaults', 'changed defaults'],
  [/^field$|^through$/, 'fields', 'fields that lose data'],
  [/^merge$|list-type$/, 'list and map types', 'changes to list and map types'],
  [/^CRD$/, 'CRDs', 'removed CRDs'],
  [/^(version|served|storage)$/, 'versions', 'versions that go'],
  [/^column/, 'columns', 'changes to columns'],
  [/^sample$/, 'samples', 'faults in your samples'],
  [/^(pattern|format)$/, 'patterns and formats', 'new or stricter patterns and formats'],
  [/^content$/, 'files', 'things that were not compared'],
];

function titleOf({ section, first: { change, code } }: Change): string {
  if (change === undefined) return `times ${code}`;
  const [kind = ''] = change.split(':');
  const [, subject = kind, failing = `changes to ${kind}`] = KINDS.find(([pattern]) => pattern.test(kind)) ?? [];
  if (section === 'breaking' || section === 'undecided') return failing;
  return section === 'added' ? subject : `changes to ${subject}`;
}

function sectionOf({ allowed, unreleased, denied, severity, impact, code, change = '' }: Located): Section {
  if (allowed) return 'accepted';
  if (unreleased) return 'unreleased';
  if (denied) return 'denied';
  if (severity === 'error') return impact === 'breaking' ? 'breaking' : impact === 'unknown' ? 'undecided' : 'error';
  if (severity === 'warning') return 'warning';
  if (/^(field|CRD|version): .*added$/.test(change)) return 'added';
  return code === 'value-accepted' || code === 'null-accepted' || code === 'field-kept' ? 'loosened' : 'changed';
}

/** The gravest first. */
export function changesOf({ files }: Report): Change[] {
  const findings = groupFindings(files).flatMap((group) => group.findings);
  const alike = groupBy(findings, (each) =>
    JSON.stringify([sectionOf(each), each.code, each.change, each.message, each.reason]),
  );
  const changes = Object.values(alike).flatMap((group) =>
    group.slice(0, 1).map((first) => ({ section: sectionOf(first), first, findings: group })),
  );
  return sortBy(changes, ({ section }) => SECTIONS.indexOf(section));
}

/** With `isComplete`, each change is an entry. */
export function entriesOf(changes: readonly Change[], isComplete: boolean): Entry[] {
  const byKind = groupBy(changes, (change) => JSON.stringify([change.section, titleOf(change), change.first.reason]));
  return Object.values(byKind).flatMap((group): Entry[] => {
    const [first] = group;
    if (!first || isComplete || group.length <= MOST_APART)
      return group.map((change) => ({ section: change.section, changes: [change] }));
    return [{ section: first.section, title: `${group.length} ${titleOf(first)}`, changes: group }];
  });
}

/** "gateways, httproutes v1/v1beta1", or "8 CRDs" */
export function sharedBy(findings: readonly Located[]): string {
  const crds = uniq(findings.flatMap(({ crd }) => crd ?? []));
  const versions = uniq(findings.flatMap(({ version, versions: several }) => several ?? version ?? []));
  const names =
    crds.length > MOST_NAMED ? counted(crds.length, 'CRD') : uniq(crds.map((crd) => crd.split('.')[0])).join(', ');
  const files = uniq(findings.map(({ path }) => path)).length;
  const copies = files > Math.max(1, crds.length) ? `, ${files} files` : '';
  return (
    withoutPlaceholders(
      [names, crds.length > MOST_NAMED ? '' : versions.join('/')].filter(Boolean).join(' ') + copies,
    ) || 'this file'
  );
}

/** "2 breaking changes in 5 of 6 CRDs" */
export function verdictOn(changes: readonly Change[], report: Report): string {
  const inSection = (section: Section): number => changes.filter((change) => change.section === section).length;
  const failing = changes.filter(({ first }) => first.severity === 'error');
  const crds = uniq(failing.flatMap(({ findings }) => findings.flatMap(({ crd }) => crd ?? []))).length;
  const total = [`${counted(report.compared ?? 0, 'CRD')} compared`, samplesChecked(report)].filter(Boolean).join(', ');
  const accepted = inSection('accepted') > 0 ? `, besides ${inSection('accepted')} accepted` : '';
  const isIdle = changes.length === 0 && report.compared === 0;
  if (failing.length === 0)
    return `No breaking change${accepted}${isIdle ? ', since no CRD changed' : ''}; ${total}${judgedBy(report)}`;
  const counts = [
    inSection('breaking') > 0 ? counted(inSection('breaking'), 'breaking change') : '',
    inSection('undecided') > 0 ? `${inSection('undecided')} undecided` : '',
    inSection('denied') > 0 ? counted(inSection('denied'), 'denied change') : '',
    inSection('error') > 0 ? counted(inSection('error'), 'error') : '',
  ];
  return `${counts.filter(Boolean).join(' and ')}${crds > 0 ? ` in ${counted(crds, 'CRD')}` : ''}; ${total}${judgedBy(report)}`;
}

/** Whether `--accept` would write an exception for it. */
export function canBeAccepted({ first }: Change): boolean {
  return first.severity === 'error' && first.change !== undefined && first.advice !== undefined;
}
