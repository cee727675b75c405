import { gunzipSync, gzipSync } from 'node:zlib';
import isEqual from 'lodash/isEqual.js';
import { InputError } from '../../errors.js';
import { objectAt, stringAt, type Json } from '../../json.js';
import { readList } from '../../kubernetes/lists.js';
import { LIMITS, overLimit } from '../../limits.js';
import type { SourceDocument } from '../../yaml/documents.js';
import { entryAt, type SyntaxNode } from '../../yaml/tree.js';
import type { EmbeddedText } from '../embedded/embedded-text.js';

// Helm stores a release as gzipped JSON in base64. A Secret puts that in base64 once more.
// See helm.sh/helm/v3/pkg/storage/driver/util.go.

/** The start of a gzip stream, in base64 once and twice. */
export const STORED_RELEASE = /\brelease["']?: *(?:[|>]-?\s+)?["']?(H4sI|SDRzS)/;
const MANIFEST_KEY = /"manifest"\s*:\s*("[^"\\]*(?:\\.[^"\\]*)*")/g;

/** The manifest of each release in these documents. Throws an InputError for a release that does not decode. */
export function findStoredReleases(documents: readonly SourceDocument[]): EmbeddedText[] {
  return documents.flatMap((document) =>
    readList(document.root.value).items.flatMap(({ object, at }) => {
      const node = isRelease(object) ? entryAt(document.root, [...at, 'data', 'release'])?.node : undefined;
      return node ? [toText(node, document, object.kind === 'Secret')] : [];
    }),
  );
}

function isRelease(object: Json): boolean {
  const isOwnedByHelm = stringAt(object, 'metadata', 'labels', 'owner') === 'helm';
  return stringAt(object, 'type') === 'helm.sh/release.v1' || isOwnedByHelm;
}

function toText(node: SyntaxNode, document: SourceDocument, isSecret: boolean): EmbeddedText {
  const start = document.start + node.start;
  const written = document.text.slice(node.start, node.end).trimEnd();
  const json = unpack(stringAt(node.value), isSecret, start);
  const manifest = stringAt(parse(json, start), 'manifest');
  const quote = /^["']/.exec(written)?.[0] ?? '';
  return {
    start,
    end: start + written.length,
    content: manifest,
    hasInsertions: false,
    toHost: () => start,
    encode: (content) => quote + pack(withManifest(json, content, start), isSecret) + quote,
  };
}

function unpack(stored: string, isSecret: boolean, offset: number): string {
  const base64 = isSecret ? Buffer.from(stored, 'base64').toString('latin1') : stored;
  try {
    return gunzipSync(Buffer.from(base64, 'base64'), { maxOutputLength: LIMITS.packedBytes }).toString();
  } catch (error) {
    if (error instanceof RangeError)
      throw overLimit('too many bytes in this Helm release, unpacked', LIMITS.packedBytes, offset);
    throw new InputError('this Helm release is not gzipped data in base64; export it again', offset);
  }
}

function pack(json: string, isSecret: boolean): string {
  const base64 = gzipSync(json, { level: 9 }).toString('base64');
  return isSecret ? Buffer.from(base64).toString('base64') : base64;
}

/** The parser's own message would quote the release, which holds the user's values. */
function parse(json: string, offset: number): Json {
  try {
    return JSON.parse(json) as Json;
  } catch {
    throw new InputError('this Helm release does not hold JSON; export it again', offset);
  }
}

/** Only that one string is replaced, since printing the JSON anew would round 64-bit integers in the values. */
function withManifest(json: string, manifest: string, offset: number): string {
  const release = objectAt(parse(json, offset));
  // Hooks have a key of the same name, and so may the values.
  for (const { index, 0: entry, 1: literal = '' } of json.matchAll(MANIFEST_KEY)) {
    if (JSON.parse(literal) !== release.manifest) continue;
    const end = index + entry.length;
    const edited = json.slice(0, end - literal.length) + JSON.stringify(manifest) + json.slice(end);
    if (isEqual(parse(edited, offset), { ...release, manifest })) return edited;
  }
  return json;
}
