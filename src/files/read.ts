import { closeSync, openSync, readFileSync, readSync, statSync, type PathLike } from 'node:fs';
import { InputError } from '../errors.js';
import { LIMITS, overLimit } from '../limits.js';
import { finding, type Finding } from '../report/finding.js';
import { causeOf, decode, type TextFile } from './encoding.js';

const CHUNK_BYTES = 4 * 1024 * 1024;
/** Chunks overlap, so that no word is cut in two. */
const OVERLAP_BYTES = 1024;

/** A file on disk, or one whose content is held since it cannot be read twice, such as a pipe. */
export interface Readable {
  path: string;
  bytes?: Uint8Array;
}

/** Throws what the file system throws, or an InputError past the limit. */
export function readBytes({ path, bytes }: Readable): Uint8Array {
  checkFileSize(bytes?.length ?? statSync(path).size);
  return bytes ?? readFileSync(path);
}

/** The text, or the reason why there is none. */
export function readText(file: Readable): TextFile | Finding {
  try {
    return decode(readBytes(file));
  } catch (error) {
    return describeReadError(error);
  }
}

export async function readStream(stream: AsyncIterable<Uint8Array>): Promise<Buffer> {
  const chunks: Uint8Array[] = [];
  let size = 0;
  for await (const chunk of stream) {
    size += chunk.length;
    checkFileSize(size);
    chunks.push(chunk);
  }
  return Buffer.concat(chunks);
}

/** A file of any size, piece by piece. Each piece is overwritten by the next. */
export function* readChunks(path: PathLike): Iterable<Buffer> {
  const descriptor = openSync(path, 'r');
  const chunk = Buffer.alloc(CHUNK_BYTES);
  try {
    for (let position = 0; ; position += CHUNK_BYTES - OVERLAP_BYTES) {
      const length = readSync(descriptor, chunk, 0, CHUNK_BYTES, position);
      yield chunk.subarray(0, length);
      if (length < CHUNK_BYTES) return;
    }
  } finally {
    closeSync(descriptor);
  }
}

function checkFileSize(bytes: number): void {
  if (bytes > LIMITS.fileBytes) throw overLimit('too many bytes in one file', LIMITS.fileBytes);
}

export function describeReadError(error: unknown): Finding {
  return error instanceof InputError
    ? finding(error.code, error.message)
    : finding('unreadable', `cannot read it: ${causeOf(error)}`);
}
