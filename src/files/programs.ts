import { execFile } from 'node:child_process';
import { accessSync, constants } from 'node:fs';
import { delimiter, isAbsolute, join } from 'node:path';
import { isFile } from './paths.js';

const MOST_OUTPUT_BYTES = 256 * 1024 * 1024;

export type ProgramResult = { output: string; failure?: undefined } | { output?: undefined; failure: string };

export interface RunOptions {
  cwd: string;
  /** All of its environment: nothing is inherited. */
  env: Record<string, string>;
  timeLimitMs: number;
  signal: AbortSignal | undefined;
}

/** The program's full path. Relative entries of the PATH do not count, since they would lead into the user's project. */
export function findProgram(name: string): string | undefined {
  const folders = (process.env.PATH ?? '').split(delimiter).filter(isAbsolute);
  const file = process.platform === 'win32' ? `${name}.exe` : name;
  return folders.map((folder) => join(folder, file)).find(isExecutable);
}

function isExecutable(path: string): boolean {
  try {
    accessSync(path, constants.X_OK);
    return isFile(path);
  } catch {
    return false;
  }
}

/** From `Error:` to the next empty line, or else the last line. */
function lastWords(errors: string): string {
  const words = /^error:.*(\n.+)*/im.exec(errors)?.[0] ?? errors.trim().split('\n').at(-1) ?? '';
  return words.replaceAll(/\s+/g, ' ');
}

/** Runs a program with no shell and no input. A failure is its last words. */
export function runProgram(
  program: string,
  args: readonly string[],
  { timeLimitMs, ...options }: RunOptions,
): Promise<ProgramResult> {
  return new Promise((resolve) => {
    const settings = { ...options, timeout: timeLimitMs, killSignal: 'SIGKILL', maxBuffer: MOST_OUTPUT_BYTES } as const;
    const child = execFile(program, args, settings, (error, output, errors) => {
      if (!error) resolve({ output });
      else if (error.killed) resolve({ failure: `it took more than ${timeLimitMs / 1000} s` });
      else resolve({ failure: lastWords(errors) || error.message });
    });
    child.stdin?.end();
  });
}
