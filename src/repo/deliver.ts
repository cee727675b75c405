import { statSync } from 'node:fs';
import { dirname, join, relative, resolve, sep } from 'node:path';
import { finding, hasErrors, type Finding } from '../findings/finding.js';
import { UsageError } from '../options.js';
import { encode, readText } from './encoding.js';
import { ancestors, type FoundFile } from './find-files.js';
import type { FileOutcome } from './job.js';
import { WriteError, writeTogether, type Write } from './write.js';

export interface FileResult {
  path: string;
  /** `migrated` also where nothing was to be written. */
  status: 'migrated' | 'unchanged' | 'blocked' | 'verified';
  findings: Finding[];
  /** With the `diff` option, a patch that `git apply` takes. */
  diff?: string;
}

export interface Delivery {
  write?: boolean;
  outDir?: string;
  diff?: boolean;
}

export type Member = readonly [file: Pick<FoundFile, 'path' | 'real'>, outcome: FileOutcome];

/** Turns the outcomes of files that belong together into results, and writes all of them or none. */
export type Deliver = (members: readonly Member[]) => Promise<FileResult[]>;

export function deliverer(paths: readonly string[], { write, outDir, diff }: Delivery): Deliver {
  const top = outDir === undefined ? '' : commonFolder(paths);
  if (outDir !== undefined && resolve(outDir) === top)
    throw new UsageError('the output folder is that of the originals; write in place instead');

  const toWrite = ([{ path, real }, { text, encoding = 'utf-8', hash, holdsCrd }]: Member): Write[] => {
    if (outDir === undefined)
      return write && text !== undefined ? [{ target: real, bytes: encode(text, encoding), expected: hash }] : [];
    // The output folder gets the CRDs that needed no change too, so that it can be applied as a whole.
    const content = text ?? (holdsCrd ? textOf(path) : undefined);
    return content === undefined
      ? []
      : [{ target: resolve(outDir, relative(top, path)), bytes: encode(content, encoding), expected: undefined }];
  };

  return async (members) => {
    const results = members.map(([{ path }, { findings, text }]): FileResult => {
      return {
        path,
        status: hasErrors(findings) ? 'blocked' : text === undefined ? 'unchanged' : 'migrated',
        findings,
      };
    });
    if (results.some(({ status }) => status === 'blocked')) return blockAll(results);
    for (const [index, [{ path }, { text, hash }]] of members.entries()) {
      if (!diff || text === undefined) continue;
      const { patchText } = await import('./patch-text.js');
      Object.assign(results[index] ?? {}, {
        diff: patchText(path, hash === undefined ? undefined : textOf(path), text),
      });
    }
    const writes = members.map(toWrite);
    try {
      writeTogether(writes.flat());
      return results;
    } catch (error) {
      if (!(error instanceof WriteError)) throw error;
      const culprit = Math.max(
        0,
        writes.findIndex(([first]) => first?.target === error.target),
      );
      return blockAll(
        results.map((result, index) =>
          index === culprit ? blocked(result, finding('write-failed', error.message)) : result,
        ),
      );
    }
  };
}

function blockAll(results: FileResult[]): FileResult[] {
  const culprit = results.find(({ status }) => status === 'blocked')?.path;
  const reason = finding('unit-blocked', `not written, since it goes together with ${culprit}, which is blocked`);
  return results.map((result) => (result.status === 'migrated' ? blocked(result, reason) : result));
}

function blocked({ path, findings }: FileResult, reason: Finding): FileResult {
  return { path, status: 'blocked', findings: [...findings, reason] };
}

function textOf(path: string): string | undefined {
  const source = readText(path);
  return 'text' in source ? source.text : undefined;
}

function commonFolder(paths: readonly string[]): string {
  const folders = paths.map((path) =>
    statSync(path, { throwIfNoEntry: false })?.isDirectory() ? resolve(path) : dirname(resolve(path)),
  );
  return (
    ancestors(folders[0] ?? resolve()).find((above) =>
      folders.every((folder) => join(folder, sep).startsWith(join(above, sep))),
    ) ?? sep
  );
}
