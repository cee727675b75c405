import { spawnSync } from 'node:child_process';
import { UsageError } from '../errors.js';

const MOST_OUTPUT_BYTES = 1024 * 1024 * 1024;

/** What git prints. Undefined where it fails, or is not installed. */
export function tryGit(folder: string, args: readonly string[]): Buffer | undefined {
  const { status, stdout } = spawnGit(folder, args);
  return status === 0 ? stdout : undefined;
}

export function git(folder: string, args: readonly string[], failure: string): Buffer {
  const { status, stdout, error } = spawnGit(folder, args);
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
): { status: number | null; stdout: Buffer; error?: NodeJS.ErrnoException } {
  // In a hook these point at the hook's repository, and would hide the one that `folder` is in.
  const { GIT_DIR: _gitDir, GIT_WORK_TREE: _workTree, GIT_INDEX_FILE: _index, ...env } = process.env;
  // A repository's own settings must not make git start a program.
  return spawnSync('git', ['-c', 'core.fsmonitor=false', ...args], {
    cwd: folder,
    env,
    stdio: ['ignore', 'pipe', 'ignore'],
    maxBuffer: MOST_OUTPUT_BYTES,
  });
}
