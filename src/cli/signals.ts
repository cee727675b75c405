import { constants } from 'node:os';
import once from 'lodash/once.js';
import { stopPrograms } from '../files/programs.js';
import { beforeTemporaryDirectory, removeTemporaryDirectories } from '../files/temporary.js';

const SIGNALS = ['SIGINT', 'SIGTERM', 'SIGHUP'] as const;

/** Undefined for anything but the name of one of those signals. */
export function exitCodeForSignal(reason: unknown): number | undefined {
  const signal = SIGNALS.find((name) => name === reason);
  return signal && 128 + constants.signals[signal];
}

/** For a run that writes, and must stop between two files. The reason is the name of the signal. */
export function interruption(): AbortSignal {
  const interrupt = new AbortController();
  for (const signal of SIGNALS) process.on(signal, () => interrupt.abort(signal));
  return interrupt.signal;
}

/** For a run that only reads. A handler has to wait for work that is under way, so it comes only once it is needed. */
export function clearAwayOnSignal(runsPrograms = false): void {
  const stop = (signal: NodeJS.Signals): void => {
    stopPrograms();
    removeTemporaryDirectories();
    process.exit(exitCodeForSignal(signal));
  };
  const listen = once(() => SIGNALS.forEach((signal) => process.on(signal, stop)));
  beforeTemporaryDirectory(listen);
  if (runsPrograms) listen();
}
