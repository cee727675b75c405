import groupBy from 'lodash/groupBy.js';
import { adviceFor } from '../finding.js';
import type { Report } from '../results.js';
import {
  canBeAccepted,
  changesOf,
  entriesOf,
  sharedBy,
  verdictOn,
  type Change,
  type Entry,
  type Section,
} from './changes.js';
import { codeSpan, markdownText } from './escape.js';
import { placeOf } from './summary.js';
import { counterexampleLines } from './counterexample.js';

/** A pull request comment holds 65,536 characters. */
const SECTION_CHARACTERS = 9000;
const MOST_OF_A_KIND = 5;

const TITLES: Record<Section, string> = {
  breaking: 'Breaking',
  undecided: 'Undecided',
  denied: 'Denied by the policy',
  error: 'Errors',
  warning: 'To look at',
  accepted: 'Accepted',
  unreleased: 'Not released yet',
  added: 'Added and loosened',
  loosened: 'Added and loosened',
  changed: 'Other changes',
};

/** What `verify --breaking` found, for the reader of a pull request. */
export function changelogReport(report: Report, verbose: boolean): string {
  const changes = changesOf(report);
  const sections = Object.entries(groupBy(entriesOf(changes, verbose), ({ section }) => TITLES[section]));
  const remedy = changes.some(canBeAccepted)
    ? [
        'Undo what is not meant. To accept the rest, run the breaking-change check with `--accept REASON`, and commit `.crd-migrate.yaml`.',
        '',
      ]
    : [];
  return [
    '## API changes',
    '',
    `${verdictOn(changes, report)}.`,
    '',
    ...remedy,
    ...sections.flatMap(([title, entries]) => sectionLines(title, entries)),
  ].join('\n');
}

function sectionLines(title: string, entries: readonly Entry[]): string[] {
  const countOf = (some: readonly Entry[]): number => some.flatMap(({ changes }) => changes).length;
  const lines = [`### ${title} (${countOf(entries)})`, ''];
  let room = SECTION_CHARACTERS;
  for (const [index, entry] of entries.entries()) {
    const item = entry.title ? ofMany(entry) : entry.changes.flatMap(ofOne);
    room -= item.join('\n').length;
    if (room < 0) return [...lines, `- and ${countOf(entries.slice(index))} more`, ''];
    lines.push(...item);
  }
  return [...lines, ''];
}

function ofOne(change: Change): string[] {
  const { first, findings } = change;
  const isFailure = first.severity === 'error';
  const advice = isFailure && !canBeAccepted(change) ? adviceFor(first) : undefined;
  const details = [
    ...(first.reason ? [`Reason: ${markdownText(first.reason)}`] : []),
    ...(first.severity === 'note'
      ? []
      : [`At ${codeSpan(placeOf({ path: first.path, line: first.line }))}, ${codeSpan(first.code)}`]),
    ...(isFailure
      ? counterexampleLines(first, true).map(({ label, content }) => `${markdownText(label)}: ${codeSpan(content)}`)
      : []),
    ...(advice ? [markdownText(advice)] : []),
  ];
  return [`- ${markdownText(`${first.message} (${sharedBy(findings)})`)}`, ...details.map((line) => `  - ${line}`)];
}

function ofMany({ title = '', changes }: Entry): string[] {
  const all = changes.flatMap(({ findings }) => findings);
  const shown = changes.slice(0, MOST_OF_A_KIND).map(({ first }) => {
    const place = first.severity === 'error' ? `, at ${codeSpan(placeOf({ path: first.path, line: first.line }))}` : '';
    return `  - ${markdownText(first.message)}${place}`;
  });
  const more = changes.length > MOST_OF_A_KIND ? [`  - and ${changes.length - MOST_OF_A_KIND} more`] : [];
  const reason = all[0]?.reason ? [`  - Reason: ${markdownText(all[0].reason)}`] : [];
  return [`- ${markdownText(`${title} (${sharedBy(all)})`)}`, ...shown, ...more, ...reason];
}
