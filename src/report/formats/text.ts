import { explanationOf } from '../codes.js';
import type { FileReport, Report } from '../results.js';
import { counted } from '../counted.js';
import { linePath, oneLine } from './escape.js';
import { uncheckedLines } from './inputs.js';
import {
  distinctAdvice,
  groupFindings,
  headline,
  placeOf,
  shownPath,
  type Action,
  type Group,
  type Located,
} from './summary.js';
import { counterexampleLines } from './counterexample.js';

export type Paint = (colour: 'red' | 'yellow' | 'cyan' | 'green' | 'bold' | 'dim', text: string) => string;

export interface TextOptions {
  action: Action;
  /** List every finding and file. */
  verbose: boolean;
  /** A last word on the run. */
  reminder?: string;
  paint: Paint;
}

const COLOURS = { error: 'red', warning: 'yellow', note: 'cyan' } as const;
const SHOWN_FINDINGS = { error: 5, warning: 3, note: 1 };
const SHOWN_FILES = 10;
const SHOWN_DETAILS = 20;

export function textReport(report: Report, { action, verbose, reminder, paint }: TextOptions): string {
  const { files } = report;
  const groups = groupFindings(files);
  const lines = [
    ...files.flatMap((file) => editLines(file, paint)),
    ...groups.flatMap((group) => groupLines(group, verbose, paint)),
  ];
  if (action === 'printed' && !files.some(({ status }) => status === 'blocked'))
    return lines.map((line) => `${line}\n`).join('');

  const migrated = files.filter(({ status }) => status === 'migrated');
  const shown = verbose || action === 'checked' ? migrated : migrated.slice(0, SHOWN_FILES);
  if (lines.length > 0) lines.push('');
  lines.push(
    ...shown.map(({ path }) => `${action === 'written' ? 'migrated' : 'would migrate'} ${oneLine(shownPath(path))}`),
  );
  if (shown.length < migrated.length) lines.push(`and ${counted(migrated.length - shown.length, 'more file')}`);
  if (reminder) lines.push(paint('dim', reminder));
  lines.push(...uncheckedLines(report, verbose).map((line) => paint('dim', line)));
  lines.push(paint('bold', `${headline(report, groups, action)}.`));
  if (migrated.length > 0 && action !== 'written') lines.push('Nothing was written: add --write.');
  if (groups.some(({ severity }) => severity === 'error'))
    lines.push('`crd-migrate explain CODE` says more about a finding.');
  return lines.map((line) => `${line}\n`).join('');
}

/** Only a verbose run lists its edits. */
function editLines({ path, edits = [] }: FileReport, paint: Paint): string[] {
  return edits.map((edit) => {
    const place = linePath(placeOf({ ...edit, path }));
    return `${place} ${paint('dim', oneLine(`${edit.op} ${edit.path}: ${edit.reason}`))}`;
  });
}

export function findingLine(finding: Located, paint: Paint): string {
  const { severity, code, message } = finding;
  const parts = [linePath(placeOf(finding)), paint(COLOURS[severity], severity), paint('bold', oneLine(code))];
  return [...parts, oneLine(message)].filter(Boolean).join(' ');
}

function detailLines({ details = [] }: Located, verbose: boolean): string[] {
  const shown = verbose ? details : details.slice(0, SHOWN_DETAILS);
  const more = shown.length < details.length ? [`and ${details.length - shown.length} more; --verbose lists them`] : [];
  return [...shown, ...more].map((detail) => `  - ${oneLine(detail)}`);
}

function groupLines({ code, severity, findings }: Group, verbose: boolean, paint: Paint): string[] {
  const namesFiles = severity === 'error' || explanationOf(code)?.isChore === true;
  const opensFile = ({ path }: Located, index: number): boolean => namesFiles && path !== findings[index - 1]?.path;
  const shown = verbose
    ? findings
    : findings
        .filter((finding, index) => index < SHOWN_FINDINGS[severity] || opensFile(finding, index))
        .slice(0, SHOWN_FILES);
  const lines = shown.flatMap((finding, index) => [
    findingLine(finding, paint),
    ...detailLines(finding, verbose),
    ...(severity === 'error' && (verbose || index === 0)
      ? counterexampleLines(finding).map(({ label, content }) => paint('dim', oneLine(`  ${label}: ${content}`)))
      : []),
  ]);
  const hidden = findings.length - shown.length;
  if (hidden > 0) {
    const fileCount = new Set(findings.map(({ path }) => path)).size;
    lines.push(
      paint(
        'dim',
        `  and ${hidden} more of this kind${fileCount > 1 ? `, in ${fileCount} files in all` : ''}; --verbose lists them`,
      ),
    );
  }
  // The message of any other warning says what to do.
  const advised = shown.filter(
    ({ field, advice }) => severity === 'error' || (severity === 'warning' && (field ?? advice)),
  );
  lines.push(...distinctAdvice(advised).map((advice) => paint('dim', `  fix: ${oneLine(advice)}`)));
  return lines;
}
