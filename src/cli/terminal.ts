import { fstatSync, writeFileSync } from 'node:fs';
import { styleText } from 'node:util';
import { UsageError } from '../errors.js';
import { causeOf } from '../files/encoding.js';
import { oneLine } from '../report/formats/escape.js';
import type { Paint } from '../report/formats/text.js';

const PROGRESS_INTERVAL_MS = 100;

/** Writes to standard output. To a file, Node's stream takes a short write for a whole one, as on a full disk. */
export function print(text: string): void {
  if (!fstatSync(1).isFile()) return void process.stdout.write(text);
  try {
    writeFileSync(1, text);
  } catch (error) {
    throw new UsageError(`cannot write the output: ${causeOf(error)}`);
  }
}

export function painterFor(stream: NodeJS.WriteStream): Paint {
  return stream.isTTY && stream.hasColors()
    ? (colour, text) => styleText(colour, text, { validateStream: false })
    : (_colour, text) => text;
}

/** On a terminal a patch is for reading: it is coloured, and the file's control characters are shown, not obeyed. */
export function showPatch(patch: string, stream: NodeJS.WriteStream): string {
  if (!stream.isTTY) return patch;
  const paint = painterFor(stream);
  return patch.replaceAll(/[^\n]+/g, (line) => {
    const text = line.replace(/\r$/, '').split('\t').map(oneLine).join('\t');
    if (/^(diff |--- [a/"]|\+\+\+ [b"])/.test(line)) return paint('bold', text);
    if (line.startsWith('+')) return paint('green', text);
    if (line.startsWith('-')) return paint('red', text);
    return line.startsWith('@@') ? paint('cyan', text) : text;
  });
}

/** A line on a terminal that counts files or builds, once a run has taken a moment. */
export function progressLine(stream: NodeJS.WriteStream, delayMs = 500): { update(text: string): void; clear(): void } {
  let due = Date.now() + delayMs;
  let isShown = false;
  return {
    update(text) {
      if (!stream.isTTY || Date.now() < due) return;
      due = Date.now() + PROGRESS_INTERVAL_MS;
      isShown = true;
      stream.write(`\r${text}\u001B[K`);
    },
    clear() {
      if (isShown) stream.write('\r\u001B[K');
    },
  };
}
