import { mkdtempSync, rmSync } from 'node:fs';
import { tmpdir } from 'node:os';
import { join } from 'node:path';
import { realPath } from './paths.js';

// These directories hold copies of the user's files, secrets included.
const open = new Set<string>();
let onMade: (() => void) | undefined;

export function makeTemporaryDirectory(): string {
  onMade?.();
  const directory = realPath(mkdtempSync(join(tmpdir(), 'crd-migrate-')));
  open.add(directory);
  return directory;
}

export function removeTemporaryDirectory(directory: string): void {
  rmSync(directory, { recursive: true, force: true, maxRetries: 3 });
  open.delete(directory);
}

export function removeTemporaryDirectories(): void {
  for (const directory of open) removeTemporaryDirectory(directory);
}

/** For the command, which then has something to clear away on a signal. */
export function beforeTemporaryDirectory(listener: () => void): void {
  onMade = listener;
}
