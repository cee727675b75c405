import { mkdtempSync, rmSync } from 'node:fs';
import { tmpdir } from 'node:os';
import { join } from 'node:path';
import { realPath } from './paths.js';

// These folders hold copies of the user's files, secrets included.
const open = new Set<string>();
let onMade: (() => void) | undefined;

export function makeTemporaryFolder(): string {
  onMade?.();
  const folder = realPath(mkdtempSync(join(tmpdir(), 'crd-migrate-')));
  open.add(folder);
  return folder;
}

export function removeTemporaryFolder(folder: string): void {
  rmSync(folder, { recursive: true, force: true, maxRetries: 3 });
  open.delete(folder);
}

export function removeTemporaryFolders(): void {
  for (const folder of open) removeTemporaryFolder(folder);
}

/** For the command, which then has something to clear away on a signal. */
export function beforeTemporaryFolder(listener: () => void): void {
  onMade = listener;
}
