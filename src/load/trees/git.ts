import { spawnSync } from 'node:child_process';
import { existsSync } from 'node:fs';
import { devNull } from 'node:os';
import { dirname } from 'node:path';
import { UsageError } from '../../errors.js';
import { isDirectory } from '../../files/paths.js';
import { describeEnding, howToSeeMore, knownCauseOf, type KnownCause } from '../../files/programs.js';

const MOST_OUTPUT_BYTES = 1024 * 1024 * 1024;

/** A repository's own settings must not make git start a program, and the user's must not change what we parse. */
const SETTINGS = ['core.fsmonitor=false', `core.hooksPath=${devNull}`, 'color.ui=never', 'submodule.recurse=false'];
const WITH_OWN_INDEX = ['core.sparseCheckout=false', 'core.splitIndex=false'];
/** A hook inherits these. The first would hide the repository that a directory is in, and the last change what a path means. */
const INHERITED = /^GIT_(DIR|WORK_TREE|INDEX_FILE|\w+_PATHSPECS)$/;

export const NO_GIT = 'git is not on the PATH';
export const NO_REPOSITORY = 'it is not in a git work tree';
const CAUSES: KnownCause[] = [
  [/not a git repository \(or any|must be run in a work tree/, NO_REPOSITORY],
  [/not a git repository|invalid gitfile/, 'its .git leads to no repository'],
  [
    /dubious ownership|unsafe repository/,
    "git finds dubious ownership, since the repository has another owner; add it to git's safe.directory",
  ],
  [/Needed a single revision|unknown revision|bad revision/, 'git has no such revision'],
  [/bad config|bad \w+ config value|invalid key|bogus config/, "git's configuration has a mistake"],
  [/(smudge|clean) filter|external filter|filter-process/, 'one of its filters failed, such as Git LFS or git-crypt'],
  [/index file (corrupt|smaller)|bad (index|signature)/, "git's index is corrupt"],
  [/promisor remote|lazy fetch/, 'this is a partial clone, and git cannot fetch what it lacks'],
  [
    /unable to read|bad object|not a tree object|corrupt|invalid object/,
    'an object is missing from the repository, or corrupt',
  ],
  [/File name too long|invalid path/, 'it has a name that this system does not take'],
];

export interface GitOptions {
  input?: string;
  /** A file to use in place of the repository's own index. */
  index?: string;
}

export type GitResult =
  { output: Buffer; cause?: undefined } | { output?: undefined; cause: string; status: number | null };

/** For a caller that has a use for a failure. */
export function tryGit(directory: string, args: readonly string[], { input, index }: GitOptions = {}): GitResult {
  const settings = [...SETTINGS, ...(index === undefined ? [] : WITH_OWN_INDEX)].flatMap((setting) => ['-c', setting]);
  const env = Object.fromEntries(Object.entries(process.env).filter(([name]) => !INHERITED.test(name)));
  const { status, signal, stdout, stderr, error } = spawnSync('git', [...settings, ...args], {
    cwd: directory,
    // The causes are recognized by their English words.
    env: { ...env, LANGUAGE: 'en', ...(index !== undefined && { GIT_INDEX_FILE: index }) },
    input,
    stdio: [input === undefined ? 'ignore' : 'pipe', 'pipe', 'pipe'],
    maxBuffer: MOST_OUTPUT_BYTES,
  });
  if (status === 0) return { output: stdout };
  const code = error && 'code' in error ? String(error.code) : undefined;
  const failure = { errors: String(stderr), ending: describeEnding(status ?? code, signal).replace(/^it/, 'git') };
  return { cause: code === 'ENOENT' ? NO_GIT : knownCauseOf(failure, CAUSES), status };
}

/** What git prints. Where it fails, this throws a UsageError that starts with `failure`. */
export function git(directory: string, args: readonly string[], failure: string, options?: GitOptions): Buffer {
  const { output, cause } = tryGit(directory, args, options);
  if (output) return output;
  throw gitError(failure, cause, directory, args);
}

export function gitError(failure: string, cause: string, directory: string, args: readonly string[]): UsageError {
  const isPlain = cause === NO_GIT || cause === NO_REPOSITORY;
  return new UsageError(`${failure}: ${cause}${isPlain ? '' : `; ${howToSeeMore('git', '-C', directory, ...args)}`}`);
}

/** The names in the output of a command with `-z`. */
export function splitNames(output: Buffer): string[] {
  return output.toString().split('\0').filter(Boolean);
}

/** Where to run git for a path, which may have been deleted. */
export function nearestDirectory(path: string): string {
  const start = isDirectory(path) ? path : dirname(path);
  return existsSync(start) ? start : '.';
}
