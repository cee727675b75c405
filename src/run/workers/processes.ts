import { fork, type ChildProcess } from 'node:child_process';
import { existsSync } from 'node:fs';
import { fileURLToPath } from 'node:url';
import type { Settings } from '../../migrate/settings.js';
import type { FileOutcome } from '../../sources/migrate-file.js';
import type { Job } from './job.js';

// Workers are processes, since V8's flags hold for a whole process, and that of the caller is not ours to tune.

const FLAGS = [
  // Each worker optimizes the same code for itself, and with every core at work that competes with the work.
  '--max-inlined-bytecode-size-cumulative=0',
  ...(process.versions.node.startsWith('20.') ? ['--interrupt-budget=400000'] : []),
  // Left alone, a heap grows to four times what it holds before it is collected.
  '--heap-growing-percent=40',
];

/** From the command's bundle, and from the library's modules. */
const PLACES = ['./crd-migrate-worker.js', '../../../bin/crd-migrate-worker.js'];

/** Undefined where the library has been bundled into another program. */
export function findWorkerScript(): string | undefined {
  const here = import.meta.url as string | undefined;
  if (!here?.startsWith('file:')) return undefined;
  return PLACES.map((place) => fileURLToPath(new URL(place, here))).find((path) => existsSync(path));
}

/** It answers its jobs in order. */
export class Worker {
  private readonly child: ChildProcess;
  private readonly waiting: { size: number; answer: (outcome: FileOutcome | undefined) => void }[] = [];
  private isGone = false;

  constructor(script: string, settings: Settings) {
    // The caller's options, such as --inspect or --input-type, are about its own script.
    const env = { ...process.env, NODE_OPTIONS: '' };
    this.child = fork(script, { execArgv: FLAGS, env, serialization: 'advanced', stdio: 'ignore' });
    this.child.on('message', (outcome: FileOutcome) => this.waiting.shift()?.answer(outcome));
    for (const event of ['error', 'exit']) this.child.on(event, () => this.giveUp());
    this.child.send?.(settings);
  }

  /** How much text it has yet to work through. */
  get load(): number {
    return this.waiting.reduce((sum, { size }) => sum + size, 0);
  }

  /** Undefined where the worker has died, or could not be started. */
  run(job: Job, size: number): Promise<FileOutcome | undefined> {
    if (this.isGone || !this.child.connected) return Promise.resolve(undefined);
    this.child.send(job);
    return new Promise((answer) => this.waiting.push({ size, answer }));
  }

  close(): void {
    this.waiting.length = 0;
    this.child.kill('SIGKILL');
  }

  private giveUp(): void {
    this.isGone = true;
    for (const { answer } of this.waiting.splice(0)) answer(undefined);
  }
}
