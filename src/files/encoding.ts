import { hash } from 'node:crypto';
import { getSystemErrorMap } from 'node:util';
import { getBOMEncoding } from '@exodus/bytes/encoding-lite.js';
import { positionFinder } from '../positions.js';
import { finding, type Finding } from '../report/finding.js';

export interface TextFile {
  /** With its byte order mark, if it has one. */
  text: string;
  encoding: string;
  bytes: Uint8Array;
}

/** For searching a file that will not be written: bytes that do not decode become U+FFFD. */
export function decodeLoosely(bytes: Uint8Array, encoding = encodingOf(bytes)): string {
  return new TextDecoder(encoding, { ignoreBOM: true }).decode(bytes);
}

/** The text, or the reason why there is none. */
export function decode(bytes: Uint8Array): TextFile | Finding {
  const encoding = encodingOf(bytes);
  try {
    return { text: new TextDecoder(encoding, { fatal: true, ignoreBOM: true }).decode(bytes), encoding, bytes };
  } catch {
    const text = decodeLoosely(bytes);
    const position = positionFinder(text)(text.indexOf('\uFFFD'));
    return finding('unreadable', `these bytes are not ${encoding.toUpperCase()}; save the file as UTF-8`, position);
  }
}

function encodingOf(bytes: Uint8Array): string {
  return getBOMEncoding(bytes) ?? 'utf-8';
}

export function encode(text: string, encoding: string): Buffer {
  const bytes = Buffer.from(text, encoding === 'utf-8' ? 'utf8' : 'utf16le');
  return encoding === 'utf-16be' ? bytes.swap16() : bytes;
}

export function hashOf(bytes: Uint8Array): string {
  return hash('sha1', bytes, 'base64');
}

/** "no such file or directory", without the call and the path. */
export function causeOf(error: unknown): string {
  const { errno = 0, message } = error as NodeJS.ErrnoException;
  return getSystemErrorMap().get(errno)?.[1] ?? message;
}
