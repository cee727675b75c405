import uniq from 'lodash/uniq.js';
import { explanationOf } from '../codes.js';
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
import { oneLine } from './escape.js';
import { uncheckedLines } from './inputs.js';
import { placeOf } from './summary.js';
import type { Paint, TextOptions } from './text.js';
import { counterexampleLines } from './counterexample.js';

const LABEL_WIDTH = 11;
const INDENT = ' '.repeat(LABEL_WIDTH);
/** Of many changes of one kind. */
const MOST_FAILURES = 5;
const MOST_FIELDS = 4;
const MOST_NAMES = 10;
const COLOURS: Partial<Record<Section, Parameters<Paint>[0]>> = {
  breaking: 'red',
  undecided: 'red',
  denied: 'red',
  error: 'red',
  warning: 'yellow',
};

/** The report of `verify --breaking`, for someone who has a minute. */
export function breakingReport(report: Report, { verbose, reminder, paint }: Omit<TextOptions, 'action'>): string {
  const changes = changesOf(report);
  const entries = entriesOf(changes, verbose);
  const lines = entries.flatMap((entry) => {
    const [head = '', ...rest] = entry.title
      ? ofMany(entry)
      : entry.changes.flatMap((change) => ofOne(change, verbose));
    const colour = COLOURS[entry.section];
    const label = (colour === 'red' ? entry.section.toUpperCase() : entry.section).padEnd(LABEL_WIDTH);
    return [`${paint(colour ?? 'cyan', label)}${oneLine(head)}`, ...rest.map((line) => INDENT + inert(oneLine(line)))];
  });

  if (lines.length > 0) lines.push('');
  if (reminder) lines.push(oneLine(reminder));
  lines.push(...uncheckedLines(report, verbose).map((line) => paint('dim', line)));
  lines.push(paint('bold', `${verdictOn(changes, report)}.`));
  if (changes.some(canBeAccepted))
    lines.push(
      'Undo what is not meant. To accept all that is left, add --accept REASON, which lists it in .crd-migrate.yaml.',
    );
  if (entries.some(({ title }) => title)) lines.push('--verbose lists every change.');
  return lines.map((line) => `${line}\n`).join('');
}

/** A CI runner looks for its commands after any indent. */
function inert(line: string): string {
  return /^\s*(::|##)/.test(line) ? `- ${line}` : line;
}

function whereOf({ first, findings }: Change): string {
  return `in ${sharedBy(findings)}, at ${placeOf({ path: first.path, line: first.line })} (${first.code})`;
}

function ofOne(change: Change, verbose: boolean): string[] {
  const { first, findings } = change;
  const elsewhere = verbose
    ? uniq(findings.slice(1).map(({ path, line }) => `also at ${placeOf({ path, line })}`))
    : [];
  const reason = first.reason ? [`reason: ${first.reason}`] : [];
  if (first.severity === 'note')
    return verbose
      ? [first.message, whereOf(change), ...elsewhere]
      : [`${first.message} [${first.crd === undefined && first.path ? first.path : sharedBy(findings)}]`];
  if (first.severity === 'warning') return [first.message, whereOf(change), ...elsewhere, ...reason];

  const witness = counterexampleLines(first, true).map(({ label, content }) => `${label}: ${content}`);
  // What could not be read is better fixed than accepted.
  const isUnread = first.change?.startsWith('content:') === true;
  const remedy = isUnread ? explanationOf(first.code)?.fix : !canBeAccepted(change) && adviceFor(first);
  return [first.message, whereOf(change), ...elsewhere, ...reason, ...witness, ...(remedy ? [`fix: ${remedy}`] : [])];
}

/** "23 more, in fields named key, name and 2 others" */
function describeRest(changes: readonly Change[]): string {
  const names = uniq(changes.flatMap(({ first }) => /[^.[\]*]+(?=[.[\]*]*$)/.exec(first.field ?? '') ?? []));
  const others = names.length > MOST_NAMES ? ` and ${names.length - MOST_NAMES} others` : '';
  const fields = names.length > 0 ? `, in fields named ${names.slice(0, MOST_NAMES).join(', ')}${others}` : '';
  return `${changes.length} more${fields}`;
}

function ofMany({ title = '', changes }: Entry): string[] {
  const all = changes.flatMap(({ findings }) => findings);
  const [{ first } = { first: undefined }] = changes;
  if (first?.severity === 'error' || (first?.severity === 'warning' && !first.allowed)) {
    const shown = changes
      .slice(0, MOST_FAILURES)
      .map((change) => `- ${change.first.message} (${placeOf({ path: change.first.path, line: change.first.line })})`);
    const more = changes.length > MOST_FAILURES ? [`- and ${describeRest(changes.slice(MOST_FAILURES))}`] : [];
    return [`${title} in ${sharedBy(all)} (${uniq(all.map(({ code }) => code)).join(', ')})`, ...shown, ...more];
  }
  const subjects = uniq(all.map(({ field, crd, version }) => field ?? [crd, version].filter(Boolean).join(' ')));
  const more = subjects.length > MOST_FIELDS ? ` and ${subjects.length - MOST_FIELDS} more` : '';
  return [
    `${title} [${sharedBy(all)}]`,
    subjects.slice(0, MOST_FIELDS).join(', ') + more,
    ...(first?.reason ? [`reason: ${first.reason}`] : []),
  ];
}
