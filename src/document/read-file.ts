import { finding, type Finding } from '../findings/finding.js';
import { checkText, InputError } from '../limits.js';
import { looksTemplated, mask, reviveMasked } from '../template/mask.js';
import { readTemplateDocument } from '../template/read.js';
import { splitTemplate } from '../template/structure.js';
import type { Reviver } from '../yaml/builder.js';
import { positionFinder, readDocument, splitDocuments, type Position, type SourceDocument } from '../yaml/documents.js';

/** What the place of a file in its repository says about it. */
export interface FileHints {
  isTemplate?: boolean;
  /** The plurals of the v1 CRDs in the templates of the same chart. */
  v1InChart?: readonly string[];
  /** Helm 3 installs what is under `crds/`, whatever its hooks. */
  isInCrdsFolder?: boolean;
}

/** A file's documents, whether it is plain YAML or a template. */
export interface ReadFile {
  /** What the documents' offsets refer to. In a template, the actions are masked. */
  text: string;
  /** In a template, only those that may hold a CRD and can be edited. */
  documents: SourceDocument[];
  /** Why any others were left out. */
  findings: Finding[];
  revive: Reviver | undefined;
  position(offset: number): Position;
  /** Turns an edit of `text` into the text of the file. Where the edit dropped an action, gives its offset instead. */
  restore(edited: string): string | number;
}

export function readFile(text: string, hints: FileHints = {}): ReadFile {
  const position = positionFinder(text);
  const plain: ReadFile = {
    text,
    documents: [],
    findings: [],
    revive: undefined,
    position,
    restore: (edited) => edited,
  };
  const fail = (error: InputError): ReadFile => ({
    ...plain,
    documents: [],
    findings: [finding(error.code, error.message, position(error.offset))],
  });
  try {
    checkText(text);
  } catch (error) {
    return fail(error as InputError);
  }
  if (hints.isTemplate && looksTemplated(text)) return readTemplate(text, hints);
  for (const span of splitDocuments(text)) {
    try {
      const document = readDocument(text, span);
      if (document) plain.documents.push(document);
    } catch (error) {
      if (!(error instanceof InputError)) throw error;
      return error.code === 'unreadable' && readsAsTemplate(text.slice(span.start, span.end))
        ? readTemplate(text, hints)
        : fail(error);
    }
  }
  return plain;
}

/** Whether actions, rather than a slip, are why a document is no YAML. */
function readsAsTemplate(text: string): boolean {
  if (!looksTemplated(text)) return false;
  const masked = mask(text);
  try {
    if (!masked.actions.some(({ ownsLine, role }) => ownsLine && role !== 'silent'))
      readDocument(masked.text, { start: 0, end: masked.text.length });
    return true;
  } catch {
    return false;
  }
}

function readTemplate(original: string, { v1InChart = [] }: FileHints): ReadFile {
  const masked = mask(original);
  const inOriginal = positionFinder(original);
  const position = (offset: number): Position => inOriginal(masked.toOriginalOffset(offset));
  const read = splitTemplate(masked).flatMap((span) => readTemplateDocument(masked, span, v1InChart) ?? []);
  return {
    text: masked.text,
    documents: read.filter((item) => 'root' in item),
    findings: read.filter((item) => 'code' in item).map(({ offset, ...rest }) => ({ ...rest, ...position(offset) })),
    revive: reviveMasked,
    position,
    restore: (edited) => masked.unmask(edited),
  };
}
