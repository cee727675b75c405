import { InputError } from '../../errors.js';
import { entriesOf, listAt, objectAt, stringAt, type Json, type JsonObject, type Path } from '../../json.js';
import { groupOf, mentionsCustomResource } from '../../kubernetes/api-groups.js';
import { CRD_KIND, nameOf } from '../../kubernetes/definition.js';
import { continueTokenOf, readList, type ListItem } from '../../kubernetes/lists.js';
import { positionFinder, type Position } from '../../positions.js';
import { describeFailure } from '../../report/failure.js';
import { finding, type Finding } from '../../report/finding.js';
import {
  afterEndMarker,
  offsetOf,
  readDocument,
  readDocuments,
  splitDocuments,
  type Span,
} from '../../yaml/documents.js';
import { splitLongList } from '../../yaml/long-lists.js';
import { entryAt, shadowedEntries } from '../../yaml/tree.js';
import { isCrd } from './crd-places.js';

export type PositionOf = (path: Path) => Position | undefined;

/** One object of a manifest, as kubectl would send it. */
export interface Item {
  object: JsonObject;
  positionOf: PositionOf;
  /** Set where it is in a string of a ConfigMap. */
  isEmbedded?: true;
}

const DROPPED = 'kubectl drops this document, since it follows ... with no --- between';
const PARTIAL = 'this is one page of a longer list, as metadata.continue shows; export all of it with kubectl get';
const CUT_OFF = 'this document seems to be cut off: its kind is missing or incomplete';
const LOOKS_LIKE_MANIFEST = /^["']?apiVersion["']? *:|^\s*\{.*"apiVersion"/m;

/** The objects of a text, one at a time, with a finding for each part that cannot be read. `isWanted` sees each document first. */
export function* objectsInText(text: string, isWanted?: (written: string) => boolean): Iterable<Item | Finding> {
  const positionAt = positionFinder(text);
  const spans = splitDocuments(text);
  const dropped = new Set(afterEndMarker(text, spans));

  /** With `list`, the span has some of its items. */
  function* read(span: Span, list?: JsonObject): Iterable<Item | Finding> {
    const document = readDocument(text, span);
    if (!document) return;
    const { root } = document;
    if (dropped.has(span)) yield finding('ignored-document', DROPPED, positionAt(span.start));
    for (const { key, start } of shadowedEntries(root)) {
      const message = `"${key}" is given again below, and only the last counts; is a --- missing?`;
      yield finding('duplicate-key', message, positionAt(span.start + start));
    }
    const inDocument = (path: Path): Path => (list ? path.slice(root.kind === 'list' ? 1 : 2) : path);
    const isBlock = (path: Path): boolean => document.text[entryAt(root, inDocument(path))?.node.start ?? -1] === '|';
    const value = list ? { ...list, items: [root.value].flat() } : root.value;
    yield* objectsInValue(value, (path) => positionAt(offsetOf(document, inDocument(path))), isBlock);
  }

  for (const span of spans) {
    if (isWanted && !isWanted(text.slice(span.start, span.end))) continue;
    try {
      const long = dropped.has(span) ? undefined : splitLongList(text, span);
      const list = long && emptyListIn(long.rest);
      if (list) for (const part of long.parts) yield* read(part, list);
      else yield* read(span);
    } catch (error) {
      yield describeFailure(error, positionAt(error instanceof InputError ? error.offset : span.start));
    }
  }
}

/** Undefined for anything but a whole list, which is then read in one piece, with its faults at their lines. */
function emptyListIn(text: string): JsonObject | undefined {
  try {
    const [document] = readDocuments(text);
    const [list] = readList(document?.root.value).lists;
    const isWhole = document && list && shadowedEntries(document.root).length === 0 && !continueTokenOf(list.object);
    return isWhole ? list.object : undefined;
  } catch (error) {
    if (error instanceof InputError) return undefined;
    throw error;
  }
}

/** `isBlock` says whether the string at a path is written with `|`, so that its lines are those of the file. */
export function* objectsInValue(
  value: Json,
  positionOf: PositionOf = () => undefined,
  isBlock: (path: Path) => boolean = () => false,
): Iterable<Item | Finding> {
  yield* describeIncomplete(value, positionOf);
  for (const { object, at } of readList(value).items) {
    yield { object, positionOf: (path) => positionOf([...at, ...path]) };
    if (object.kind !== 'ConfigMap') continue;
    for (const [key, text] of entriesOf(objectAt(object, 'data'))) {
      const path = [...at, 'data', key];
      if (LOOKS_LIKE_MANIFEST.test(stringAt(text)))
        yield* objectsInString(stringAt(text), () => positionOf(path), isBlock(path));
    }
  }
}

/** A string that is no YAML may be anything, such as a script or a template. It is a fault only if it starts as a custom resource. */
function* objectsInString(
  text: string,
  keyPosition: () => Position | undefined,
  isBlock: boolean,
): Iterable<Item | Finding> {
  const inFile = (inner: Partial<Position> = {}): Position | undefined => {
    const key = keyPosition();
    const { line, column = 1 } = inner;
    return key && line && isBlock ? { line: key.line + line, column: key.column + 1 + column } : key;
  };
  const isManifest = /^[-\s]*apiVersion:/.test(text) && mentionsCustomResource(text) && !text.includes('{{');
  for (const item of objectsInText(text)) {
    if ('code' in item) {
      if (isManifest && item.severity === 'error') yield { ...item, ...inFile(item) };
      continue;
    }
    // With a spec and no name, it is a template that a controller completes.
    const isTemplate = item.object.spec !== undefined && nameOf(item.object) === '';
    if (!isTemplate)
      yield { object: item.object, positionOf: (path) => inFile(item.positionOf(path)), isEmbedded: true };
  }
}

/** What shows that a document is only a part of what was meant. kubectl writes the kind of a list after its items. */
export function describeIncomplete(value: Json, positionOf: PositionOf): Finding[] {
  if (typeof value === 'string' && value !== '' && 'apiVersion'.startsWith(value))
    return [finding('unreadable', CUT_OFF, positionOf([]))];
  const { items, lists } = readList(value);
  const isCutOff = ({ object, at }: ListItem): boolean => {
    const kind = stringAt(object, 'kind');
    const isInList = typeof at.at(-2) === 'string';
    const isOnlyHead = Object.keys(object).every((key) => key === 'apiVersion' || key === 'kind');
    if (isOnlyHead && (kind === '' || kind.endsWith('List'))) return isInList || 'apiVersion' in object;
    if (groupOf(object) === 'apiextensions.k8s.io')
      return kind !== '' && `${CRD_KIND}List`.startsWith(kind) && !isCrd(object);
    return object.apiVersion !== undefined && 'List'.startsWith(kind) && listAt(object, 'items').length > 0;
  };
  return [
    ...lists
      .filter(({ object }) => continueTokenOf(object) !== '')
      .map(({ at }) => finding('unreadable', PARTIAL, positionOf([...at, 'metadata', 'continue']))),
    ...items.filter(isCutOff).map(({ at }) => finding('unreadable', CUT_OFF, positionOf(at))),
  ];
}
