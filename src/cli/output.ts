import type { PathsResult } from '../repo/migrate-paths.js';
import { githubReport } from './report-github.js';
import { markdownReport } from './report-markdown.js';
import { textReport } from './report-text.js';
import type { Action } from './summary.js';
import { painterFor } from './terminal.js';

export const FORMATS = ['text', 'json', 'github', 'markdown'] as const;

export interface ReportFlags {
  format: (typeof FORMATS)[number];
  verbose?: boolean;
}

const CANNOT_PROCEED = new Set(['unreadable', 'limit-exceeded', 'write-failed', 'transform-failed']);

/** `payload` is migrated text or a patch. It takes standard output in the text format, and the report then goes aside. */
export function printReport(
  result: PathsResult,
  { format, verbose = false }: ReportFlags,
  action: Action,
  payload?: string,
): void {
  const { stdout, stderr } = process;
  if (format === 'json') stdout.write(`${JSON.stringify(result, undefined, 2)}\n`);
  else if (format === 'github') stdout.write(githubReport(result.files, action));
  else if (format === 'markdown') stdout.write(markdownReport(result.files, action));
  else {
    const stream = payload === undefined ? stdout : stderr;
    if (payload) stdout.write(payload);
    stream.write(textReport(result.files, { action, verbose, paint: painterFor(stream) }));
  }
}

export function exitCodeOf({ files }: PathsResult, action: Action): number {
  if (
    files.some(({ findings }) =>
      findings.some(({ code, severity }) => severity === 'error' && CANNOT_PROCEED.has(code)),
    )
  )
    return 2;
  return Number(files.some(({ status }) => status === 'blocked' || (status === 'migrated' && action === 'checked')));
}
