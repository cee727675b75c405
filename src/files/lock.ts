import { lstatSync, mkdirSync, readFileSync, rmSync, writeFileSync } from 'node:fs';
import { hostname } from 'node:os';
import { dirname } from 'node:path';
import { causeOf } from './encoding.js';
import { LOCK, WriteError } from './work-files.js';

/** A lock is held only while one unit is written. This old, one whose owner cannot be asked was left by a killed run. */
const ABANDONED_AFTER_MS = 60_000;
/** A lock is empty for a moment, between its creation and the write of its owner. */
const OWNER_WRITTEN_AFTER_MS = 2000;

/** Runs `action` while no other run can write any of the files. Throws a WriteError if one is at it. */
export async function withLocks(targets: readonly string[], action: () => void | Promise<void>): Promise<void> {
  const held: string[] = [];
  try {
    // All runs lock in the same order, so of two that want the same files one gets them all.
    for (const target of [...new Set(targets)].toSorted()) {
      acquire(target);
      held.push(target + LOCK);
    }
    await action();
  } finally {
    for (const lock of held.toReversed()) rmSync(lock, { force: true });
  }
}

function acquire(target: string): void {
  const lock = target + LOCK;
  try {
    mkdirSync(dirname(lock), { recursive: true });
    removeIfAbandoned(lock);
    writeFileSync(lock, Buffer.from(`${process.pid} ${hostname()}`), { flag: 'wx' });
  } catch (error) {
    const isTaken = (error as NodeJS.ErrnoException).code === 'EEXIST';
    // On a full disk the lock is created, and its owner cannot be written.
    if ((error as NodeJS.ErrnoException).syscall === 'write') rmSync(lock, { force: true });
    throw new WriteError(target, isTaken ? 'another run is writing it; run again once that has ended' : causeOf(error));
  }
}

export function removeIfAbandoned(lock: string): void {
  if (isAbandoned(lock)) rmSync(lock, { force: true });
}

function isAbandoned(lock: string): boolean {
  const stats = lstatSync(lock, { throwIfNoEntry: false });
  if (!stats?.isFile()) return false;
  const age = Date.now() - stats.mtimeMs;
  const [pid, host] = readOwner(lock).split(' ');
  if (!pid) return age > OWNER_WRITTEN_AFTER_MS;
  // In a container every run may have the same process id.
  const canAsk = host === hostname() && Number(pid) !== process.pid;
  return canAsk ? !isRunning(Number(pid)) : age > ABANDONED_AFTER_MS;
}

function readOwner(lock: string): string {
  try {
    return readFileSync(lock, 'utf8');
  } catch {
    // Its owner has just released it.
    return '';
  }
}

function isRunning(pid: number): boolean {
  try {
    // Signal 0 only asks whether the process exists.
    return process.kill(pid, 0);
  } catch (error) {
    return (error as NodeJS.ErrnoException).code === 'EPERM';
  }
}
