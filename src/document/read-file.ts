import { finding, type Finding } from '../findings/finding.js';
import { isObject, objectAt, type Json } from '../json.js';
import { betaFields, CRD_KIND, V1BETA1 } from '../kubernetes/crd.js';
import { checkText, InputError } from '../limits.js';
import { isPlaceholder, looksTemplated, mask, reviveMasked, type Masked } from '../template/mask.js';
import { choosesApiVersion, findObstacle, splitTemplate } from '../template/structure.js';
import type { Reviver } from '../yaml/builder.js';
import {
  positionFinder,
  readDocument,
  splitDocuments,
  type Position,
  type SourceDocument,
  type Span,
} from '../yaml/documents.js';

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

function readTemplate(original: string, hints: FileHints): ReadFile {
  const masked = mask(original);
  const inOriginal = positionFinder(original);
  const position = (offset: number): Position => inOriginal(masked.toOriginalOffset(offset));
  const file: ReadFile = {
    text: masked.text,
    documents: [],
    findings: [],
    revive: reviveMasked,
    position,
    restore: (edited) => masked.unmask(edited),
  };
  for (const span of splitTemplate(masked)) {
    const read = readTemplateDocument(masked, span, hints);
    if (read && 'root' in read) file.documents.push(read);
    else if (read)
      file.findings.push(
        finding(read.code, read.message, {
          ...position(read.offset),
          ...(read.severity && { severity: read.severity }),
        }),
      );
  }
  return file;
}

interface LeftOut {
  code: 'template-blocked' | 'template-skipped' | 'limit-exceeded';
  offset: number;
  message: string;
  severity?: 'warning';
}

function readTemplateDocument(
  masked: Masked,
  span: Span,
  { v1InChart = [] }: FileHints,
): SourceDocument | LeftOut | undefined {
  const text = masked.text.slice(span.start, span.end);
  if (!/\bkind["']?:\s*["']?CustomResourceDefinition|customResourceDefinitions:/.test(text)) return undefined;
  const beta = text.indexOf(V1BETA1);
  const skipped: LeftOut = {
    code: 'template-skipped',
    offset: span.start + Math.max(beta, 0),
    message: 'left alone, since the template chooses its API version',
  };
  if (beta >= 0 && choosesApiVersion(masked, span, span.start + beta, v1InChart)) {
    const [head = '', spec = ''] = text.split(/^spec:/m);
    const onlyTheHeadAdapts =
      /v1(?!beta)/.test(
        head
          .replaceAll(V1BETA1, '')
          .match(/apiVersion.*/g)
          ?.join() ?? '',
      ) &&
      /^ {2}(version|validation):/m.test(spec) &&
      !/^#tpl.*\n +\S/m.test(spec);
    return onlyTheHeadAdapts
      ? {
          ...skipped,
          severity: 'warning',
          message: `${skipped.message}, but its spec has v1beta1 fields either way, which a current server refuses`,
        }
      : skipped;
  }
  // A template that says v1 and cannot be read may well be right.
  const blocked = (offset: number, message: string): LeftOut | undefined =>
    beta < 0 ? undefined : { code: 'template-blocked', offset, message };
  try {
    const document = readDocument(masked.text, span, reviveMasked);
    if (!document) return undefined;
    if (hasTemplatedApiVersion(document.root.value)) {
      const adapts = masked.actions.some(
        ({ offset, role }) =>
          role === 'open' && offset > span.start + document.root.start && offset < span.start + document.root.end,
      );
      const message =
        'a template gives the apiVersion, but the body is that of v1beta1; write the apiVersion out and run again';
      return adapts || betaFields(objectAt(document.root.value)).length === 0
        ? skipped
        : { code: 'template-blocked', offset: span.start + document.root.start, message };
    }
    const obstacle = findObstacle(masked, document);
    return obstacle ? blocked(obstacle.offset, obstacle.message) : document;
  } catch (error) {
    if (!(error instanceof InputError)) throw error;
    if (error.code === 'limit-exceeded') return { code: error.code, offset: error.offset, message: error.message };
    return blocked(error.offset, `this is no YAML with its template actions taken out: ${error.message}`);
  }
}

function hasTemplatedApiVersion(value: Json): boolean {
  return (
    isObject(value) &&
    value.kind === CRD_KIND &&
    typeof value.apiVersion === 'string' &&
    isPlaceholder(value.apiVersion)
  );
}
