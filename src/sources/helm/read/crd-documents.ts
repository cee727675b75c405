import { splitDocuments, type Span } from '../../../yaml/documents.js';
import { FILLER, hasContent, keyOf, withFiller, type Line } from '../../template/lines.js';
import { contains, type Action, type Block, type Branch, type Template } from '../../template/template.js';

/** One YAML document of a template that holds a CRD, or a list of them. */
export interface TemplateDocument extends Span {
  actions: Action[];
  crds: CrdLines[];
  /** The blocks that decide which keys and items a CRD has, outside its metadata. */
  shapingBlocks: Block[];
}

/** Where one CRD is written. */
export interface CrdLines extends Span {
  /** The innermost branch that holds all of it. */
  guard: Branch | undefined;
  lines: Line[];
  /** The lines of its own keys, such as `apiVersion` and `spec`. */
  keyLines: Line[];
  /** Nothing in here is read, so actions in it may do as they please. */
  metadata: Span[];
}

const SAYS_CRD =
  /^["']?(kind["']? *: *(&\w+ +)?["']?CustomResourceDefinition|apiVersion["']? *: *["']?apiextensions\.k8s\.io\/)/;
/** Holders whose CRDs have no such line of their own. */
const HOLDS_CRDS = /customResourceDefinitions["']?:|[{,]\s*["']?kind["']? *: *["']?CustomResourceDefinition/;

export function findCrdDocuments(template: Template): TemplateDocument[] {
  return splitTemplate(template).flatMap((span) => {
    const lines = template.lines.filter(
      (line) => line.start >= span.start && line.start < span.end && hasContent(line),
    );
    const crds = findCrdLines(lines, span, template);
    if (crds.length === 0) return [];
    const actions = template.actions.filter((action) => contains(span, action));
    const shapingBlocks = template.blocks.filter((block) => crds.some((crd) => shapes(block, crd)));
    return [{ ...span, actions, crds, shapingBlocks }];
  });
}

/** Also splits where a template starts another document with no marker: at a `define`, or in the next branch. */
function splitTemplate({ text, actions, lines }: Template): Span[] {
  const controlLines = new Map(
    actions.filter(({ block, line }) => block && line.kind === 'actions').map((action) => [action.line, action]),
  );
  return splitDocuments(withFiller(text, actions)).flatMap((span) => {
    const cuts = [span.start];
    let hasSpec = false;
    let lastControl: Line | undefined;
    for (const line of lines.filter(({ start }) => start >= span.start && start < span.end)) {
      const control = controlLines.get(line);
      const key = line.keyColumn === 0 ? keyOf(line) : undefined;
      const startsObject = hasSpec && (key === 'apiVersion' || key === 'kind') && lastControl !== undefined;
      if (control?.block?.keyword === 'define' || startsObject) {
        cuts.push(startsObject && lastControl ? lastControl.start : line.start);
        hasSpec = false;
      }
      hasSpec ||= key === 'spec';
      if (control) lastControl = line;
      else if (hasContent(line)) lastControl = undefined;
    }
    return cuts.map((start, index) => ({ start, end: cuts[index + 1] ?? span.end }));
  });
}

function findCrdLines(lines: Line[], span: Span, template: Template): CrdLines[] {
  const crds: CrdLines[] = [];
  for (const [index, line] of lines.entries()) {
    const isInKnownCrd = line.start < (crds.at(-1)?.end ?? 0);
    if (isInKnownCrd || line.kind !== 'content' || !SAYS_CRD.test(line.skeleton.slice(line.keyColumn))) continue;
    const crd = describeCrd(objectAround(lines, index), line.keyColumn, lines, span, template);
    // Deeper in a document, an apiVersion and a kind with no spec only refer to a CRD.
    if (line.keyColumn === 0 || crd.keyLines.some((keyLine) => keyOf(keyLine) === 'spec')) crds.push(crd);
  }
  const isHolder =
    crds.length === 0 && lines.some(({ kind, skeleton }) => kind === 'content' && HOLDS_CRDS.test(skeleton));
  return isHolder ? [describeCrd(lines, 0, lines, span, template)] : crds;
}

/** The lines of the map that has a key on the line at `index`. */
function objectAround(lines: Line[], index: number): Line[] {
  const column = lines[index]?.keyColumn ?? 0;
  const isOutside = (line: Line): boolean => line.indent < column;
  const opener = lines.slice(0, index + 1).findLastIndex(isOutside);
  // The first key of a list item shares its line with the dash.
  const first = lines[opener]?.keyColumn === column ? opener : opener + 1;
  const rest = lines.slice(index + 1);
  const after = rest.findIndex(isOutside);
  return [...lines.slice(first, index + 1), ...(after < 0 ? rest : rest.slice(0, after))];
}

function describeCrd(own: Line[], column: number, all: Line[], span: Span, { blocks }: Template): CrdLines {
  const content = { start: (own[0]?.start ?? 0) + (own[0]?.indent ?? 0), end: startOfLast(own) };
  const guard = blocks.flatMap(({ branches }) => branches).findLast((branch) => contains(branch, content));
  const next = all.find((line) => line.start > content.end);
  const end = Math.min(next?.start ?? span.end, guard?.end ?? span.end);
  const keyLines = own.filter(
    (line, index) => line.kind === 'content' && line.keyColumn === column && (line.indent === column || index === 0),
  );
  const metadata = keyLines.flatMap((line, index) =>
    keyOf(line) === 'metadata' ? [{ start: line.start, end: keyLines[index + 1]?.start ?? end }] : [],
  );
  return { start: content.start, end, guard, lines: own, keyLines, metadata };
}

function startOfLast(lines: Line[]): number {
  const last = lines.at(-1);
  return last ? last.start + last.indent : 0;
}

function shapes(block: Block, crd: CrdLines): boolean {
  if (block.end <= crd.start || block.start >= crd.end || isWithinValue(block)) return false;
  if (crd.guard && contains(block, crd.guard)) return false;
  const held = crd.lines.filter((line) => line.end > block.start && line.start < block.end);
  const isOnlyMetadata = held.every((line) =>
    crd.metadata.some(({ start, end }) => line.start > start && line.start < end),
  );
  const sharesMetadataLine = crd.metadata.some((metadata) => contains(metadata, block));
  return held.length > 0 && !isOnlyMetadata && !sharesMetadataLine;
}

/** Whether a block only chooses the text of a value, as in `scope: {{ if .all }}Cluster{{ end }}`. */
export function isWithinValue({ actions, start, end }: Block): boolean {
  if (actions.every(({ line }) => line.kind === 'block-text')) return true;
  const line = actions[0]?.line;
  if (!line || line.kind === 'actions' || actions.at(-1)?.line !== line) return false;
  if (line.kind === 'blank-or-comment') return true;
  const before = line.skeleton.slice(0, start - line.start);
  const inside = line.skeleton.slice(start - line.start, end - line.start);
  return /(:|^\s*-)(\s|$)/.test(before) && !/:\s/.test(inside);
}

/** Whether an action can change what a migration reads. */
export function isInBody(action: Action, { crds }: TemplateDocument): boolean {
  if (action.line.kind === 'blank-or-comment') return false;
  return crds.some((crd) => contains(crd, action) && !crd.metadata.some((metadata) => contains(metadata, action)));
}

/** Whether a template decides the API version of one of the CRDs. */
export function choosesApiVersion({ crds, shapingBlocks }: TemplateDocument): boolean {
  return crds.some(({ keyLines }) => {
    const lines = keyLines.filter(
      (line) => keyOf(line) === 'apiVersion' || line.skeleton.includes(`${FILLER}apiVersion:`),
    );
    const isConditional =
      lines.length > 1 && lines.some((line) => shapingBlocks.some((block) => contains(block, line)));
    return isConditional || lines.some(({ skeleton }) => skeleton.replace(/\s#.*/, '').includes(FILLER));
  });
}
