import type { Report } from '../results.js';
import { codeSpan, markdownText } from './escape.js';
import { uncheckedLines } from './inputs.js';
import { distinctAdvice, groupFindings, headline, placeOf, shownPath, type Action, type Group } from './summary.js';

/** A pull request comment holds 65,536 characters. */
const SHOWN = 10;

export function markdownReport(report: Report, action: Action, reminder?: string): string {
  const { files } = report;
  const groups = groupFindings(files);
  const changed = files.filter(({ status }) => status !== 'unchanged');
  const fileList = [
    '### Files',
    '',
    ...cut(changed.map(({ path, status }) => `- ${status}: ${codeSpan(shownPath(path))}`)),
    '',
  ];
  return [
    '## crd-migrate',
    '',
    `${headline(report, groups, action)}.`,
    '',
    ...(action === 'validated' || action === 'assessed' ? uncheckedLines(report, false) : []).flatMap((line) => [
      markdownText(line),
      '',
    ]),
    ...groups.flatMap(section),
    ...(changed.length > 0 ? fileList : []),
    ...(reminder ? [reminder, ''] : []),
  ].join('\n');
}

function section({ code, severity, findings }: Group): string[] {
  const items = findings.map((finding) =>
    [
      `- ${codeSpan(placeOf(finding).trim() || 'the input')} ${markdownText(finding.message)}`,
      ...cut((finding.details ?? []).map((detail) => `- ${markdownText(detail)}`)),
    ].join('\n  '),
  );
  const advice =
    severity === 'note' ? [] : distinctAdvice(findings.slice(0, SHOWN)).flatMap((line) => [markdownText(line), '']);
  return [`### ${severity}: ${markdownText(code)} (${findings.length})`, '', ...advice, ...cut(items), ''];
}

function cut(items: string[]): string[] {
  return items.length > SHOWN ? [...items.slice(0, SHOWN), `- and ${items.length - SHOWN} more`] : items;
}
