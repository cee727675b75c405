import type { JsonObject } from '../../json.js';
import { CRD_KIND } from '../../kubernetes/definition.js';
import { readCrds, type CrdContent } from '../../sources/read-crds.js';
import { hasSignOfCrd, namesCrdApi } from '../../sources/text-kind.js';
import { splitDocuments } from '../../yaml/documents.js';

/** One document of a program's output. */
export interface BuiltDocument {
  text: string;
  /** The file that Helm names as its source, relative to the chart. */
  source: string;
  mayHoldCrd: boolean;
}

export interface BuiltCrd {
  json: JsonObject;
  document: BuiltDocument;
  /** Whether it is in a string of another object. */
  isEmbedded?: boolean;
}

/** A file of several documents has one such line, before the first. */
const SOURCE = /^# Source: (?:(?!crds\/)[^/\n]+\/)?(.*)$/m;

export function splitOutput(output: string): BuiltDocument[] {
  let source = '';
  return splitDocuments(output).flatMap(({ start, end }) => {
    const text = output.slice(start, end);
    source = SOURCE.exec(text)?.[1] ?? source;
    const isEmpty = !/^[ \t]*[^#\s]/m.test(text);
    // A kustomization may gather transformers for another. Those are never installed, and are meant to change.
    if (isEmpty || /^apiVersion: builtin$/m.test(text)) return [];
    return [{ text, source, mayHoldCrd: hasSignOfCrd(text) || namesCrdApi(text) || text.includes(CRD_KIND) }];
  });
}

export function crdsInDocument(text: string): CrdContent {
  return readCrds(text, { kind: 'manifest', mayHoldCrd: true });
}
