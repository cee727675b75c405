import { isObject, stringAt, valueAt, type JsonObject } from '../json.js';
import { APPROVAL, needsApproval } from '../kubernetes/admission.js';
import { splitDocuments, type SourceDocument, type Span } from '../yaml/documents.js';
import { entryAt, type Entry, type SyntaxNode } from '../yaml/tree.js';
import { findCrds } from '../document/crd-places.js';
import { isPlaceholder, type Action, type Masked } from './mask.js';

/** Why a template cannot be edited, with the offset in the masked text. */
export interface Obstacle {
  offset: number;
  message: string;
}

/** From an `if` or `range` to its `end`. */
interface Block extends Span {
  heads: Action[];
}

const V1 = /apiextensions\.k8s\.io\/v1(?!beta)/;

/** A templated plural could be any, so all of those count as one. */
function pluralsIn(text: string): string[] {
  return Array.from(text.matchAll(/\bplural["']?: *["']?([\w-]*)/g), ([, name = '']) =>
    isPlaceholder(name) ? '' : name,
  );
}

/** The plurals of the CRDs that a template can render as v1. */
export function v1Plurals(text: string): string[] {
  const documents = splitDocuments(text).map(({ start, end }) => text.slice(start, end));
  return documents
    .filter((document) => document.match(/apiVersion["']?:.*/g)?.some((line) => V1.test(line)))
    .flatMap(pluralsIn);
}

function blocksAround({ actions, text }: Masked, offset: number): Block[] {
  const [open, all]: [Block[], Block[]] = [[], []];
  for (const action of actions) {
    if (action.role === 'open') {
      const block = { start: action.offset, end: text.length, heads: [action] };
      open.push(block);
      all.push(block);
    } else if (action.role === 'else') {
      open.at(-1)?.heads.push(action);
    } else if (action.role === 'close') {
      Object.assign(open.pop() ?? {}, { end: action.offset });
    }
  }
  return all.filter(({ start, end }) => start < offset && offset < end);
}

/** Whether the v1beta1 at `offset` is one side of a choice, whose other side is here or in another template of the chart. */
export function choosesApiVersion(masked: Masked, span: Span, offset: number, v1InChart: readonly string[]): boolean {
  const twins = [...v1InChart, ...v1Plurals(masked.text)];
  const hasTwin = pluralsIn(masked.text.slice(span.start, span.end)).some((plural) => twins.includes(plural));
  return blocksAround(masked, offset).some(({ start, end, heads }) => {
    const branches = masked.text.slice(masked.text.lastIndexOf('\n', start) + 1, end);
    return hasTwin || (heads.length > 1 && V1.test(branches));
  });
}

/** A guard around `offset` that holds on old clusters only. */
function oldClusterGuard(masked: Masked, offset: number): Action | undefined {
  const deciding = blocksAround(masked, offset).flatMap(
    ({ heads }) => heads.findLast((head) => head.offset < offset) ?? [],
  );
  return deciding.find(({ text }) =>
    /apiextensions\.k8s\.io\/v1beta1|\bnot\b.*apiextensions\.k8s\.io\/v1|semverCompare\s+"</.test(text),
  );
}

/** Also splits where a template starts another document with no marker: at a `define`, or in the next branch. */
export function splitTemplate({ text, actions }: Masked): Span[] {
  return splitDocuments(text).flatMap(({ start, end }) => {
    const cuts = [start];
    for (const { offset, role, text: action } of actions) {
      if (offset <= start || offset >= end || text[offset - 1] !== '\n' || role === 'output' || role === 'silent')
        continue;
      const startsObject =
        /^.*\r?\n(apiVersion|kind):/.test(text.slice(offset, offset + 200)) &&
        /^spec:/m.test(text.slice(cuts.at(-1), offset));
      if (/^\W*define\b/.test(action) || startsObject) cuts.push(offset);
    }
    return cuts.map((cut, index) => ({ start: cut, end: cuts[index + 1] ?? end }));
  });
}

/** The first action that keeps the CRDs of a document from being edited safely. */
export function findObstacle(masked: Masked, document: SourceDocument): Obstacle | undefined {
  const guard = oldClusterGuard(masked, document.start + document.root.start);
  if (guard)
    return {
      offset: guard.offset,
      message: 'this guard holds on old clusters only, so a current one would silently get no CRD; change or remove it',
    };

  const actions = masked.actions.filter(
    ({ offset, role }) => offset >= document.start && offset < document.end && role !== 'silent',
  );
  for (const place of findCrds(document.root.value)) {
    const at = place.toDocument([]) ?? [];
    const node = entryAt(document.root, at)?.node ?? document.root;
    const next = node.holder?.owner.entries[node.holder.index + 1]?.start ?? document.text.length;
    const inside = actions.filter(
      ({ offset }) => offset > document.start + node.start && offset < document.start + next,
    );
    const obstacle =
      structuralAction(inside, node, document) ??
      approvalObstacle(inside, place.crd, entryAt(node, ['metadata']), document);
    if (obstacle) return obstacle;
  }
  return undefined;
}

function structuralAction(actions: Action[], crd: SyntaxNode, { start, text }: SourceDocument): Obstacle | undefined {
  let depth = 0;
  let opener: { action: Action; owner: Entry | undefined } | undefined;
  const obstacle = (action: Action, key: string | number = 'the CRD'): Obstacle => ({
    offset: action.offset,
    message: `${action.text.split('\n')[0]} decides the structure of ${key}, so no edit is right for all values`,
  });
  for (const action of actions) {
    const offset = action.offset - start;
    const owner = crd.entries.findLast((entry) => entry.start <= offset);
    if (opener && depth > 0 && owner !== opener.owner) return obstacle(opener.action);
    const isAfterContent = offset >= crd.end;
    if (isAfterContent && depth === 0 && (action.role === 'close' || action.role === 'else')) return undefined;
    if (action.role === 'open' && depth++ === 0) opener = { action, owner };
    if (action.role === 'close') depth--;
    if (depth < 0 || (depth === 0 && action.role === 'else')) return obstacle(action);
    if (owner?.key === 'metadata' || (isAfterContent && action.role !== 'output')) continue;
    const isInScalar = !action.ownsLine && /(:|^\s*-)\s/.test(text.slice(text.lastIndexOf('\n', offset) + 1, offset));
    if (!isInScalar || /\b(n?indent|toYaml|to_nice_yaml)\b/.test(action.text)) return obstacle(action, owner?.key);
  }
  return opener && depth > 0 && opener.action.offset - start < crd.end ? obstacle(opener.action) : undefined;
}

/** The approval annotation must end up outside any condition, and beside no second `annotations` key. */
function approvalObstacle(
  actions: Action[],
  crd: JsonObject,
  metadata: Entry | undefined,
  { start }: SourceDocument,
): Obstacle | undefined {
  const isNeeded =
    needsApproval(stringAt(crd, 'spec', 'group')) && !valueAt(crd, ['metadata', 'annotations', APPROVAL]);
  if (!metadata || !isNeeded) return undefined;
  const annotations = entryAt(metadata.node, ['annotations']);
  const before = actions.filter(({ offset }) => offset - start < (annotations?.start ?? 0));
  const isConditional =
    before.filter(({ role }) => role === 'open').length > before.filter(({ role }) => role === 'close').length;
  const isSafe = annotations
    ? annotations.node.kind === 'map' && isObject(annotations.node.value) && !isConditional
    : !actions.some(({ text, ownsLine }) => ownsLine && /annotations|metadata/i.test(text));
  const message = `a template decides the annotations; add "${APPROVAL}: unapproved" to them so that it is always there, and run again`;
  return isSafe ? undefined : { offset: start + (annotations ?? metadata).start, message };
}
