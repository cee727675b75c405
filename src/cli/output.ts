import { appendFileSync } from 'node:fs';
import { UsageError } from '../errors.js';
import { causeOf } from '../files/encoding.js';
import { explanationOf } from '../report/codes.js';
import { breakingReport } from '../report/formats/breaking-text.js';
import { changelogReport } from '../report/formats/changelog.js';
import { githubReport } from '../report/formats/github.js';
import { markdownReport } from '../report/formats/markdown.js';
import { impactReport, validationReport } from '../report/formats/objects-text.js';
import { sarifReport } from '../report/formats/sarif.js';
import type { Action } from '../report/formats/summary.js';
import { textReport } from '../report/formats/text.js';
import type { Report } from '../report/results.js';
import { painterFor, print } from './terminal.js';

export const FORMATS = ['text', 'json', 'github', 'markdown', 'sarif'] as const;

export interface ReportFlags {
  format: (typeof FORMATS)[number];
  verbose?: boolean;
}

/** `payload` is migrated text or a patch. It takes standard output in the text format, and the report then goes aside. */
export function printReport(
  result: Report,
  { format, verbose = false }: ReportFlags,
  action: Action,
  { payload, reminder }: { payload?: string; reminder?: string } = {},
): void {
  const { stdout, stderr } = process;
  if (format === 'json') print(`${JSON.stringify(result, undefined, 2)}\n`);
  else if (format === 'github') print(githubReport(result, action, verbose));
  else if (format === 'sarif') print(sarifReport(result, action));
  else if (format === 'markdown') print(inMarkdown(result, action, verbose, reminder));
  else if (action === 'checked-for-breaks')
    print(breakingReport(result, { verbose, reminder, paint: painterFor(stdout) }));
  else if (action === 'validated') print(validationReport(result, { action, verbose, paint: painterFor(stdout) }));
  else if (action === 'assessed') print(impactReport(result, { action, verbose, paint: painterFor(stdout) }));
  else {
    const stream = payload === undefined ? stdout : stderr;
    if (payload) print(payload);
    const text = textReport(result, { action, verbose, reminder, paint: painterFor(stream) });
    if (stream === stdout) print(text);
    else stream.write(text);
  }
}

function inMarkdown(report: Report, action: Action, verbose: boolean, reminder?: string): string {
  return action === 'checked-for-breaks' ? changelogReport(report, verbose) : markdownReport(report, action, reminder);
}

export function appendSummary(path: string, report: Report, { verbose = false }: ReportFlags, action: Action): void {
  try {
    appendFileSync(path, inMarkdown(report, action, verbose));
  } catch (error) {
    throw new UsageError(`${path}: ${causeOf(error)}`);
  }
}

export function exitCodeOf({ files }: Report, action: Action): number {
  const errors = files.flatMap(({ findings }) => findings).filter(({ severity }) => severity === 'error');
  if (errors.some(({ code }) => explanationOf(code)?.isFailure)) return 2;
  const needsWork = files.some(({ status }) => status === 'blocked' || (status === 'migrated' && action === 'checked'));
  return needsWork ? 1 : 0;
}
