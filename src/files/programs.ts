import { execFile, type ChildProcess } from 'node:child_process';
import { accessSync, constants } from 'node:fs';
import { delimiter, isAbsolute, join } from 'node:path';
import { LIMITS } from '../limits.js';
import { isFile } from './paths.js';

export interface ProgramFailure {
  /** What it printed to standard error. That may quote a secret, and is never shown. */
  errors: string;
  /** How it ended, such as "it exited with status 1". */
  ending: string;
}

export type ProgramResult = { output: string; failure?: undefined } | { output?: undefined; failure: ProgramFailure };

/** A pattern in what a program prints when it fails, and the cause in our own words. */
export type KnownCause = readonly [pattern: RegExp, cause: string];

const OF_ANY_PROGRAM: KnownCause[] = [
  [/no space left on device|disk quota exceeded/i, 'the disk is full'],
  [/permission denied/i, 'it was denied permission to a file'],
  [/unknown (flag|option|command)/i, 'it is too old for a flag that we give it'],
];

const running = new Set<ChildProcess>();

export interface RunOptions {
  cwd: string;
  /** All of its environment: nothing is inherited. */
  env: Record<string, string>;
  timeLimitMs: number;
  signal: AbortSignal | undefined;
}

/** The program's full path. Relative entries of the PATH do not count, since they would lead into the user's project. */
export function findProgram(name: string): string | undefined {
  const directories = (process.env.PATH ?? '').split(delimiter).filter(isAbsolute);
  const file = process.platform === 'win32' ? `${name}.exe` : name;
  return directories.map((directory) => join(directory, file)).find(isExecutable);
}

function isExecutable(path: string): boolean {
  try {
    accessSync(path, constants.X_OK);
    return isFile(path);
  } catch {
    return false;
  }
}

/** Runs a program with no shell and no input. */
export function runProgram(
  program: string,
  args: readonly string[],
  { timeLimitMs, ...options }: RunOptions,
): Promise<ProgramResult> {
  return new Promise((resolve) => {
    const settings = { ...options, timeout: timeLimitMs, killSignal: 'SIGKILL', maxBuffer: LIMITS.fileBytes } as const;
    const child = execFile(program, args, settings, (error, output, errors) => {
      running.delete(child);
      if (!error) return resolve({ output });
      const isTimedOut = error.killed === true && typeof error.code !== 'string';
      const ending = isTimedOut
        ? `it took more than ${timeLimitMs / 1000} s`
        : describeEnding(error.code, error.signal);
      resolve({ failure: { errors, ending } });
    });
    running.add(child);
    child.stdin?.end();
  });
}

/** `status` is a string, such as ENOEXEC, where Node could not run the program to its end. */
export function describeEnding(status: number | string | null | undefined, signal?: string | null): string {
  if (typeof status === 'string') return `it could not be run (${status})`;
  return signal ? `it was stopped by ${signal}` : `it exited with status ${status}`;
}

/** For a process that is about to exit, and would leave them running. */
export function stopPrograms(): void {
  for (const child of running) child.kill('SIGKILL');
}

/** Why a program failed. Any part of its message may be a secret of the user's, so none of its words are passed on. */
export function knownCauseOf({ errors, ending }: ProgramFailure, causes: readonly KnownCause[]): string {
  return [...causes, ...OF_ANY_PROGRAM].find(([pattern]) => pattern.test(errors))?.[1] ?? ending;
}

/** The command that the user can run to see all of a failure. */
export function howToSeeMore(...words: string[]): string {
  const quoted = words.map((word) => (/^[\w./=:@^,+-]+$/.test(word) ? word : `'${word.replaceAll("'", `'\\''`)}'`));
  return `to see its own message, run: ${quoted.join(' ')}`;
}
