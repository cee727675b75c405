import { fork, type ChildProcess } from 'node:child_process';
import { existsSync } from 'node:fs';
import { fileURLToPath } from 'node:url';
import minBy from 'lodash/minBy.js';
import sumBy from 'lodash/sumBy.js';
import type { Settings } from '../../../migrate/settings.js';
import type { FileOutcome } from '../../../sources/migrate-file.js';
import type { Job } from './job.js';

// Workers are processes, since V8's flags hold for a whole process, and that of the caller is not ours to tune.

const FLAGS = [
  // There is a worker for each core, so compiling and collecting on further threads only adds work.
  '--single-threaded',
  // Each worker optimizes the same code for itself, and most of that code runs too little to repay it.
  '--always-sparkplug',
  '--max-inlined-bytecode-size-cumulative=0',
  ...(process.versions.node.startsWith('20.') ? ['--interrupt-budget=800000'] : []),
  // Left alone, a heap starts too small for one CRD, and then grows to four times what it holds. These are megabytes.
  '--min-semi-space-size=16',
  '--initial-old-space-size=100',
  '--heap-growing-percent=40',
];

/** From the command's bundle, and from the library's modules. */
const PLACES = ['./crd-migrate-worker.js', '../../../../bin/crd-migrate-worker.js'];

/** Undefined where the library has been bundled into another program. */
export function findWorkerScript(): string | undefined {
  const here = import.meta.url as string | undefined;
  if (!here?.startsWith('file:')) return undefined;
  return PLACES.map((place) => fileURLToPath(new URL(place, here))).find((path) => existsSync(path));
}

/** A worker holds about this much text, so that it need not wait for the next job, and none is left with a long list. */
const BYTES_AHEAD = 300_000;

interface Task {
  job: Job;
  size: number;
  /** With undefined where the worker has died, or could not be started. */
  answer: (outcome: FileOutcome | undefined) => void;
}

/** Hands each job to the first worker that has room for it. */
export class Workers {
  private readonly workers: Worker[];
  private readonly queue: Task[] = [];

  constructor(script: string, settings: Settings, count: number) {
    this.workers = Array.from({ length: count }, () => new Worker(script, settings, () => this.handOut()));
  }

  run(job: Job, size: number): Promise<FileOutcome | undefined> {
    return new Promise((answer) => {
      this.queue.push({ job, size, answer });
      this.handOut();
    });
  }

  close(): void {
    this.queue.length = 0;
    for (const worker of this.workers) worker.close();
  }

  private handOut(): void {
    while (this.queue.length > 0) {
      const idlest = minBy(this.workers, 'load');
      const task = idlest && idlest.load < BYTES_AHEAD && this.queue.shift();
      if (!task) return;
      idlest.start(task);
    }
  }
}

/** It answers its jobs in order. */
class Worker {
  private readonly child: ChildProcess;
  private readonly tasks: Task[] = [];
  private isGone = false;

  constructor(
    script: string,
    settings: Settings,
    private readonly onRoom: () => void,
  ) {
    // The caller's options, such as --inspect or --input-type, are about its own script.
    const env = { ...process.env, NODE_OPTIONS: '' };
    this.child = fork(script, { execArgv: FLAGS, env, serialization: 'advanced', stdio: 'ignore' });
    this.child.on('message', (outcome: FileOutcome) => this.finish(outcome));
    for (const event of ['error', 'exit']) this.child.on(event, () => this.giveUp());
    this.child.send?.(settings);
  }

  /** How much text it has yet to work through. */
  get load(): number {
    return sumBy(this.tasks, 'size');
  }

  start(task: Task): void {
    if (this.isGone || !this.child.connected) return task.answer(undefined);
    this.child.send(task.job);
    this.tasks.push(task);
  }

  close(): void {
    this.tasks.length = 0;
    this.child.kill('SIGKILL');
  }

  private finish(outcome: FileOutcome | undefined): void {
    this.tasks.shift()?.answer(outcome);
    this.onRoom();
  }

  private giveUp(): void {
    this.isGone = true;
    while (this.tasks.length > 0) this.finish(undefined);
  }
}
