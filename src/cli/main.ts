import { CommanderError } from 'commander';
import { UsageError } from '../errors.js';
import { causeOf } from '../files/encoding.js';
import { oneLine } from '../report/formats/escape.js';
import { createProgram } from './program.js';
import { exitCodeForSignal } from './signals.js';

function fail(message: string, exitCode = 2): void {
  process.stderr.write(`crd-migrate: ${oneLine(message)}\n`);
  process.exitCode = exitCode;
}

function stop(error: unknown): void {
  const ofSignal = exitCodeForSignal(error);
  if (error instanceof CommanderError) process.exitCode = error.exitCode === 0 ? 0 : 2;
  else if (error instanceof UsageError) fail(error.message);
  else if (ofSignal) fail('interrupted; every file is whole, and running again finishes the job', ofSignal);
  else fail(`stopped, with every file whole: ${error instanceof Error ? error.message : String(error)}`);
}

export function runCommand(): void {
  // Output starts once all files are written, so a reader that goes away costs nothing.
  process.stdout.on('error', (error: NodeJS.ErrnoException) => {
    if (error.code !== 'EPIPE') fail(`cannot write the output: ${causeOf(error)}`);
    process.exit();
  });
  process.stderr.on('error', () => undefined);
  createProgram().parseAsync().catch(stop);
}
