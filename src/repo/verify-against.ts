import { execFileSync } from 'node:child_process';
import { existsSync, realpathSync, statSync } from 'node:fs';
import { dirname, join, relative, resolve, sep } from 'node:path';
import { finding } from '../findings/finding.js';
import { LIMITS } from '../limits.js';
import { UsageError, type Settings } from '../options.js';
import { crdsOf } from '../verify.js';
import type { FileResult } from './deliver.js';
import { readText } from './encoding.js';
import { findFiles } from './find-files.js';
import type { PathsResult } from './migrate-paths.js';
import { chartOf, scanFiles, type ScannedFile } from './scan.js';
import { compare, isCrdFile, onDisk, type Side } from './verify-paths.js';

/** Compares the CRDs of the working tree with those of a git revision. Files that did not change are passed over. */
export function verifyAgainst(
  revision: string,
  paths: readonly string[],
  settings: Settings,
  exclude: readonly string[],
): PathsResult {
  const [first = '.'] = paths;
  const start = statSync(first, { throwIfNoEntry: false })?.isDirectory() ? first : dirname(first);
  const top = git(
    existsSync(start) ? start : '.',
    ['rev-parse', '--show-toplevel'],
    `${first} is not in a git work tree`,
  )
    .toString()
    .trim();
  const commit = git(
    top,
    ['rev-parse', '--verify', '--end-of-options', `${revision}^{commit}`],
    `git has no revision ${revision}`,
  )
    .toString()
    .trim();
  const within = ['--', ...paths.map((path) => (existsSync(path) ? realpathSync(path) : resolve(path)))];
  const names = (...args: string[]): string[] =>
    git(top, [...args, ...within], 'git cannot list the changes')
      .toString()
      .split('\0')
      .filter(Boolean);
  const inRevision = names('diff', '--name-only', '--no-renames', '--diff-filter=a', '-z', commit);
  const changed = new Set(
    [
      ...names('diff', '--name-only', '--no-renames', '-z', commit),
      ...names('ls-files', '--others', '--exclude-standard', '-z'),
    ].map((name) => join(top, name)),
  );

  const unknown = paths.find(
    (path) => !existsSync(path) && ![...changed].some((name) => (name + sep).startsWith(resolve(path) + sep)),
  );
  if (unknown !== undefined) throw new UsageError(`${unknown} is neither in the working tree nor in ${revision}`);

  const present = findFiles(paths.filter(existsSync), exclude).filter(({ real }) => changed.has(real));
  const isLeftOut = (real: string): boolean =>
    existsSync(real)
      ? !present.some((file) => file.real === real)
      : /(^|\/)(vendor|node_modules)\//.test(relative(top, real));
  const before = inRevision
    .filter((name) => !isLeftOut(join(top, name)))
    .flatMap((name): Side[] => {
      const real = join(top, name);
      const bytes = /\.(ya?ml|json|j2|tpl)$/.test(name)
        ? git(top, ['cat-file', 'blob', `${commit}:${name}`], `git cannot read ${name}`)
        : undefined;
      const source = bytes && readText(bytes);
      if (!source || !('text' in source) || !/CustomResourceDefinition/i.test(source.text)) return [];
      // What was broken in the revision cannot be mended by this change.
      return [
        {
          key: real,
          path: relative('', real),
          read: () => ({ ...crdsOf(source.text, { isTemplate: chartOf(real) !== undefined }), findings: [] }),
        },
      ];
    });
  const scanned = scanFiles(present.map((file) => ({ ...file, isExplicit: false })));
  const { files } = compare(
    before,
    scanned.filter(isCrdFile).map((file) => onDisk(file, file.real)),
    settings,
    false,
  );
  const patches = scanned.filter((file) => isCrdPatch(file) && !files.some(({ path }) => path === file.path));
  const notice = finding(
    'patch-not-verified',
    'this kustomize patch for a CRD changed, and patches are not applied here; verify the output of kustomize build',
  );
  return {
    version: 1,
    files: [...files, ...patches.map(({ path }): FileResult => ({ path, status: 'unchanged', findings: [notice] }))],
  };
}

function git(folder: string, args: string[], failure: string): Buffer {
  try {
    return execFileSync('git', ['--literal-pathspecs', ...args], {
      cwd: folder,
      stdio: ['ignore', 'pipe', 'ignore'],
      maxBuffer: 2 * LIMITS.fileBytes,
    });
  } catch (error) {
    throw new UsageError(
      (error as NodeJS.ErrnoException).code === 'ENOENT' ? '--against needs git on the PATH' : failure,
    );
  }
}

function isCrdPatch({ path, isManifest, mayBePatch }: ScannedFile): boolean {
  const source = isManifest ? readText(path) : undefined;
  return (
    mayBePatch ||
    (source !== undefined && 'text' in source && /path\W+\/spec\/(versions|conversion|scope|names)\b/.test(source.text))
  );
}
