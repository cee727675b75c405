import { InputError } from './errors.js';
import type { Json } from './json.js';

/** Each is far above real use: the largest real CRD has 2.9 MB, and the deepest has 33 levels. */
export const LIMITS = {
  /** Just below the longest string that Node can hold. */
  fileBytes: 500 * 1024 * 1024,
  /** What an archive or a stored Helm release may hold, where a small file can unpack to a huge one. */
  packedBytes: 32 * 1024 * 1024,
  depth: 200,
  /** In a file with CRDs. Custom resources are read one at a time, and a file may have any number. */
  documents: 20_000,
  /** Line ends and YAML indicators in one document, which bound its values before it is parsed. */
  marks: 1_000_000,
  /** The same in all that is parsed at once: a bundle of CRDs, or a list of them. */
  marksInFile: 8_000_000,
  /** Values in one document, with aliases expanded and the schema copied to each version. */
  values: 1_000_000,
  /** Values that aliases add to one document. */
  aliasedValues: 100_000,
  versions: 100,
  /** Schemas inside the junctors of one field. */
  junctorSchemas: 2000,
  /** Schema evaluations that the verifier spends on one CRD. */
  evaluations: 1_000_000,
  /** `if`, `with` and `range` blocks that shape one CRD in a template. */
  templateBlocks: 100,
  /** Choices of a template's branches that are all tried. Past this, every pair of branches is. */
  branchChoices: 32,
};

export function overLimit(what: string, limit: number, offset = 0): InputError {
  return new InputError(`${what}: the limit is ${limit.toLocaleString('en-US')}`, offset, 'limit-exceeded');
}

/** Rejects a text that would take too long, or too much memory, to parse. */
export function checkText(text: string): void {
  if (text.length > LIMITS.fileBytes) throw overLimit('too many characters', LIMITS.fileBytes);
  checkCount(text, /\n---|\n\.\.\.|\}\s*\{\s*"/g, LIMITS.documents, 'too many documents in one file');
  checkCount(text, marks(), LIMITS.marksInFile, 'too many lines and items in one file');
}

/** The same for one document, which starts at `offset`. */
export function checkDocument(text: string, offset: number): void {
  if (text.length <= LIMITS.marks) return;
  const isList = /^items:|"kind": *"\w*List"/m.test(text);
  checkCount(
    text,
    marks(),
    isList ? LIMITS.marksInFile : LIMITS.marks,
    'too many lines and items in one document',
    offset,
  );
}

function marks(): RegExp {
  return /[\n,[{]|[-:?] /g;
}

function checkCount(text: string, pattern: RegExp, limit: number, what: string, offset = 0): void {
  if (text.length <= limit) return;
  for (let count = 0; pattern.test(text); count++) {
    if (count === limit) throw overLimit(what, limit, offset + pattern.lastIndex);
  }
}

/** A long string weighs as much as the values that would fill its room. */
export function weightOfText(text: string): number {
  return 1 + Math.floor(text.length / 64);
}

/** Rejects a value that is too deep, too large when it stands `copies` times, cyclic, or holds a BigInt. */
export function checkSize(value: Json | undefined, copies = 1): void {
  let weight = 0;
  const visit = (inner: Json | undefined, depth: number): void => {
    weight += copies * (typeof inner === 'string' ? weightOfText(inner) : 1);
    if (weight > LIMITS.values) throw overLimit('too many values', LIMITS.values);
    if (depth > LIMITS.depth) throw overLimit('too many levels of nesting, or a value that holds itself', LIMITS.depth);
    if (typeof inner === 'bigint')
      throw new InputError(`the BigInt ${String(inner)} has no JSON form; give it as a number`);
    if (typeof inner === 'object' && inner !== null) for (const item of Object.values(inner)) visit(item, depth + 1);
  };
  visit(value, 0);
}
