import { CODES, isCode } from '../findings/codes.js';
import type { Report } from '../run/results.js';
import { markdownText } from './escape.js';
import { groupFindings, headline, placeOf, type Action, type Group } from './summary.js';

/** A pull request comment holds 65,536 characters. */
const SHOWN = 10;

export function markdownReport(report: Report, action: Action): string {
  const { files } = report;
  const groups = groupFindings(files);
  const changed = files.filter(({ status }) => status !== 'unchanged');
  const fileList = [
    '### Files',
    '',
    ...cut(changed.map(({ path, status }) => `- ${status}: ${markdownText(path)}`)),
    '',
  ];
  return [
    '## crd-migrate',
    '',
    `${headline(report, groups, action)}.`,
    '',
    ...groups.flatMap(section),
    ...(changed.length > 0 ? fileList : []),
  ].join('\n');
}

function section({ code, severity, findings }: Group): string[] {
  const items = findings.map(
    (finding) => `- **${markdownText(placeOf(finding).trim())}** ${markdownText(finding.message)}`,
  );
  const advice = isCode(code) && severity !== 'note' ? [CODES[code].fix, ''] : [];
  return [`### ${severity}: ${markdownText(code)} (${findings.length})`, '', ...advice, ...cut(items), ''];
}

function cut(items: string[]): string[] {
  return items.length > SHOWN ? [...items.slice(0, SHOWN), `- and ${items.length - SHOWN} more`] : items;
}
