import { basename } from 'node:path';
import { abridged } from './allowance.js';
import { finding, type Finding } from './finding.js';

/** An exception for it accepts this very content, and no later one. */
export function notCompared(message: string, path: string, content: string, line?: number): Finding {
  return finding('not-compared', message, { line, change: changeOfContent(path, content) });
}

export function changeOfContent(path: string, content: string): string {
  return `content: ${basename(path) || 'the text'} ${abridged(content, 0)}`;
}
