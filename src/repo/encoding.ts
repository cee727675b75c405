import { createHash } from 'node:crypto';
import { readFileSync, statSync } from 'node:fs';
import { getSystemErrorMap } from 'node:util';
import { getBOMEncoding } from '@exodus/bytes/encoding-lite.js';
import { finding, type Finding } from '../findings/finding.js';
import { InputError, LIMITS, overLimit } from '../limits.js';
import { positionFinder } from '../yaml/documents.js';

export interface TextFile {
  /** With its byte order mark, if it has one. */
  text: string;
  encoding: string;
  bytes: Uint8Array;
}

/** `lossy` is for searching a file that will not be written. */
export function decode(bytes: Uint8Array, lossy = false): TextFile {
  const encoding = getBOMEncoding(bytes) ?? 'utf-8';
  return {
    text: new TextDecoder(encoding, { fatal: !lossy, ignoreBOM: true }).decode(bytes),
    encoding,
    bytes,
  };
}

export function encode(text: string, encoding: string): Buffer {
  const bytes = Buffer.from(text, encoding === 'utf-8' ? 'utf8' : 'utf16le');
  return encoding === 'utf-16be' ? bytes.swap16() : bytes;
}

export function hashOf(bytes: Uint8Array): string {
  return createHash('sha1').update(bytes).digest('base64');
}

export function readBytes(path: string): Buffer {
  checkFileSize(statSync(path).size);
  return readFileSync(path);
}

export function checkFileSize(bytes: number): void {
  if (bytes > LIMITS.fileBytes) throw overLimit('too many bytes in one file', LIMITS.fileBytes);
}

/** The text, or the reason why there is none. */
export function readText(source: string | Uint8Array, lossy = false): TextFile | Finding {
  let bytes: Uint8Array;
  try {
    bytes = typeof source === 'string' ? readBytes(source) : source;
  } catch (error) {
    return describeReadError(error);
  }
  try {
    return decode(bytes, lossy);
  } catch {
    const { text, encoding } = decode(bytes, true);
    return finding(
      'unreadable',
      `these bytes are not ${encoding.toUpperCase()}; save the file as UTF-8`,
      positionFinder(text)(text.indexOf('\uFFFD')),
    );
  }
}

export function describeReadError(error: unknown): Finding {
  return error instanceof InputError
    ? finding(error.code, error.message)
    : finding('unreadable', `cannot read it: ${causeOf(error)}`);
}

/** "no such file or directory", without the call and the path. */
export function causeOf(error: unknown): string {
  const { errno = 0, message } = error as NodeJS.ErrnoException;
  return getSystemErrorMap().get(errno)?.[1] ?? message;
}
