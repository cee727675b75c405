import type { Report } from '../results.js';
import { breakingReport } from './breaking-text.js';
import { changesOf, sharedBy } from './changes.js';
import { annotationMessage, annotationProperty } from './escape.js';
import { groupFindings, headline, pathInRepository, type Action, type Located } from './summary.js';

/** Workflow commands, which GitHub Actions shows on the lines of a pull request. */
export function githubReport(report: Report, action: Action, verbose: boolean): string {
  const { files } = report;
  const groups = groupFindings(files);
  // GitHub shows ten errors and ten warnings, so the first of each kind goes before the second of any.
  const firsts = groups.flatMap(({ findings }) => findings.slice(0, 1));
  const others = groups.flatMap(({ findings }) => findings.slice(1));
  const ofChanges = (): Located[] =>
    changesOf(report).flatMap(({ findings }) =>
      findings.slice(0, 1).map((first) => ({ ...first, message: `${first.message} (${sharedBy(findings)})` })),
    );
  const annotations = (action === 'checked-for-breaks' ? ofChanges() : [...firsts, ...others]).map(
    ({ code, severity, path, line, column, message }) =>
      annotation(
        severity === 'note' ? 'notice' : severity,
        { file: path === '' ? undefined : pathInRepository(path), line, col: column, title: code },
        message,
      ),
  );
  const pending = action === 'checked' ? files.filter(({ status }) => status === 'migrated') : [];
  const reminders = pending.map(({ path }) =>
    annotation(
      'error',
      { file: pathInRepository(path), title: 'crd-migrate' },
      'this file needs migrating to v1: run crd-migrate --write',
    ),
  );
  // GitHub shows only the first annotations, and the log has room for all.
  const log =
    action === 'checked-for-breaks'
      ? breakingReport(report, { verbose, paint: (_style, text) => text })
      : `${headline(report, groups, action)}.\n`;
  // The runner takes `##[` for a command anywhere in a line.
  return [...annotations, ...reminders, log.replaceAll('##[', '## [')].join('\n');
}

function annotation(level: string, properties: Record<string, string | number | undefined>, message: string): string {
  const given = Object.entries(properties).flatMap(([key, value]) =>
    value === undefined ? [] : [`${key}=${annotationProperty(String(value))}`],
  );
  return `::${level} ${given.join(',')}::${annotationMessage(message)}`;
}
