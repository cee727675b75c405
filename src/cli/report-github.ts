import type { Report } from '../run/results.js';
import { annotationMessage, annotationProperty } from './escape.js';
import { groupFindings, headline, type Action } from './summary.js';

/** Workflow commands, which GitHub Actions shows on the lines of a pull request. */
export function githubReport(report: Report, action: Action): string {
  const { files } = report;
  const groups = groupFindings(files);
  const annotations = groups.flatMap(({ code, severity, findings }) =>
    findings.map(({ path, line, column, message }) =>
      annotation(severity === 'note' ? 'notice' : severity, { file: path, line, col: column, title: code }, message),
    ),
  );
  const pending = action === 'checked' ? files.filter(({ status }) => status === 'migrated') : [];
  const reminders = pending.map(({ path }) =>
    annotation(
      'error',
      { file: path, title: 'crd-migrate' },
      'this file needs migrating to v1: run crd-migrate --write',
    ),
  );
  return [...reminders, ...annotations, `${headline(report, groups, action)}.`, ''].join('\n');
}

function annotation(level: string, properties: Record<string, string | number | undefined>, message: string): string {
  const given = Object.entries(properties).flatMap(([key, value]) =>
    value === undefined ? [] : [`${key}=${annotationProperty(String(value))}`],
  );
  return `::${level} ${given.join(',')}::${annotationMessage(message)}`;
}
