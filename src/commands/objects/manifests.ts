import { InputError } from '../../errors.js';
import { readText } from '../../files/read.js';
import { isObject, stringAt, type Json, type JsonObject, type Path } from '../../json.js';
import { checkDocument, checkSize } from '../../limits.js';
import { scanFiles } from '../../load/scan.js';
import { findFiles, type FindOptions } from '../../load/trees/find-files.js';
import { positionFinder, type Position } from '../../positions.js';
import { describeFailure } from '../../report/failure.js';
import { finding, type Finding } from '../../report/finding.js';
import { looksTemplated } from '../../sources/template/lexer.js';
import { classify, GIVEN_TEXT, type TextContext } from '../../sources/text-kind.js';
import { afterEndMarker, offsetOf, readDocument, splitDocuments } from '../../yaml/documents.js';
import { shadowedEntries } from '../../yaml/tree.js';

/** A file, a pipe, or what a caller gave. */
export interface Manifest {
  path: string;
  /** Absolute, where it is a file. */
  real: string;
  /** Whether the user gave this very text, so that all of it is meant for a server. */
  isNamed: boolean;
  mayHoldCrd: boolean;
  context: TextContext;
  /** Each call reads it again, so that no run holds all its files. */
  read(): { text: string } | { value: Json } | Finding;
}

/** One object of a manifest, as kubectl would send it. */
export interface Item {
  object: JsonObject;
  positionOf: (path: Path) => Position | undefined;
}

export async function findManifests(paths: readonly string[], options: FindOptions): Promise<Manifest[]> {
  const { files } = await findFiles(paths, options);
  return scanFiles(files)
    .filter(({ context, fault, isNamed }) => context.kind === 'manifest' || fault !== undefined || isNamed)
    .map((file) => {
      const { path, real, isNamed, context, fault, hasSignOfCrd } = file;
      return { path, real, isNamed, context, mayHoldCrd: hasSignOfCrd, read: () => fault ?? readText(file) };
    });
}

export function givenManifest(input: string | object): Manifest {
  const read = (): ReturnType<Manifest['read']> => {
    try {
      if (typeof input === 'string') return { text: input };
      checkSize(input as Json);
      return { value: input as Json };
    } catch (error) {
      return describeFailure(error);
    }
  };
  return { path: '', real: '', isNamed: true, mayHoldCrd: true, context: classify('', GIVEN_TEXT), read };
}

/** The text, where it has to be rendered before it is YAML. */
export function templateIn({ context }: Manifest, content: ReturnType<Manifest['read']>): string | undefined {
  return 'text' in content && context.language && looksTemplated(content.text) ? content.text : undefined;
}

/** Document by document, with a finding for each that cannot be read. `isWanted` sees the text of each first. */
export function* itemsIn(
  content: ReturnType<Manifest['read']>,
  isWanted: (text: string) => boolean = () => true,
): Iterable<Item | Finding> {
  if ('value' in content) yield* flatten(content.value, [], () => undefined);
  else if ('text' in content) yield* itemsInText(content.text, isWanted);
  else yield content;
}

function* itemsInText(text: string, isWanted: (text: string) => boolean): Iterable<Item | Finding> {
  const positionAt = positionFinder(text);
  const spans = splitDocuments(text);
  const dropped = new Set(afterEndMarker(text, spans));
  for (const span of spans) {
    const written = text.slice(span.start, span.end);
    if (!isWanted(written)) continue;
    try {
      checkDocument(written, span.start);
      const document = readDocument(text, span);
      if (document && dropped.has(span)) yield finding('ignored-document', DROPPED, positionAt(span.start));
      for (const { key, start } of document ? shadowedEntries(document.root) : [])
        yield finding(
          'duplicate-key',
          `"${key}" is given again below, and only the last counts; is a --- missing?`,
          positionAt(span.start + start),
        );
      if (document) yield* flatten(document.root.value, [], (path) => positionAt(offsetOf(document, path)));
    } catch (error) {
      yield describeFailure(error, positionAt(error instanceof InputError ? error.offset : span.start));
    }
  }
}

const DROPPED = 'kubectl drops this document, since it follows ... with no --- between';

/** The server's own lists give the apiVersion and the kind once, for all items. */
function* flatten(value: Json | undefined, at: Path, locate: Item['positionOf'], implied?: JsonObject): Iterable<Item> {
  if (Array.isArray(value)) {
    for (const [index, item] of value.entries()) yield* flatten(item, [...at, index], locate, implied);
    return;
  }
  const object = isObject(value) ? { ...implied, ...value } : {};
  const kind = stringAt(object, 'kind');
  const isList = kind.endsWith('List') && (Array.isArray(object.items) || object.items === null);
  const ofItems = kind === 'List' ? undefined : { apiVersion: object.apiVersion, kind: kind.replace(/List$/, '') };
  if (isList) yield* flatten(object.items ?? [], [...at, 'items'], locate, ofItems);
  else yield { object, positionOf: (path) => locate([...at, ...path]) };
}
