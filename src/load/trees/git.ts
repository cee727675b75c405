import { spawnSync } from 'node:child_process';
import { devNull } from 'node:os';
import { UsageError } from '../../errors.js';

const MOST_OUTPUT_BYTES = 1024 * 1024 * 1024;

export interface GitOptions {
  input?: string;
  /** A file to use in place of the repository's own index. */
  index?: string;
}

/** What git prints. Undefined where it fails, or is not installed. */
export function tryGit(folder: string, args: readonly string[], options?: GitOptions): Buffer | undefined {
  const { status, stdout } = spawnGit(folder, args, options);
  return status === 0 ? stdout : undefined;
}

export function git(folder: string, args: readonly string[], failure: string, options?: GitOptions): Buffer {
  const { status, stdout, error } = spawnGit(folder, args, options);
  if (status === 0) return stdout;
  const isMissing = error?.code === 'ENOENT';
  throw new UsageError(isMissing ? '--against needs git on the PATH' : failure);
}

/** The names in the output of a command with `-z`. */
export function splitNames(output: Buffer): string[] {
  return output.toString().split('\0').filter(Boolean);
}

function spawnGit(
  folder: string,
  args: readonly string[],
  { input, index }: GitOptions = {},
): { status: number | null; stdout: Buffer; error?: NodeJS.ErrnoException } {
  // In a hook these point at the hook's repository, and would hide the one that `folder` is in.
  const { GIT_DIR: _gitDir, GIT_WORK_TREE: _workTree, GIT_INDEX_FILE: _index, ...env } = process.env;
  // A repository's own settings must not make git start a program.
  const settings = [
    'core.fsmonitor=false',
    `core.hooksPath=${devNull}`,
    ...(index === undefined ? [] : ['core.sparseCheckout=false', 'core.splitIndex=false']),
  ];
  return spawnSync('git', [...settings.flatMap((setting) => ['-c', setting]), ...args], {
    cwd: folder,
    env: index === undefined ? env : { ...env, GIT_INDEX_FILE: index },
    input,
    stdio: [input === undefined ? 'ignore' : 'pipe', 'pipe', 'ignore'],
    maxBuffer: MOST_OUTPUT_BYTES,
  });
}
