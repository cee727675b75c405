import { hasBrackets } from './builder.js';
import { reindent } from './layout.js';
import { isCollection, sourceCollection, type Item, type Planner, type Slot } from './plan.js';
import { resolved, type SyntaxNode } from './tree.js';

/**
 * A value in flow style, which JSON is too. `indent` is that of the line where it starts, and `spread` says whether
 * a new collection gets a line for each entry.
 */
export function printFlow(
  planner: Planner,
  item: Item,
  node: SyntaxNode | undefined,
  indent: string,
  spread: boolean,
): string {
  const { layout } = planner;
  const { value } = item;
  if (node && planner.keepsAlias(node, value)) return `*${node.anchor}`;
  const source = node && resolved(node);
  // A plain scalar from a block may hold commas and brackets.
  const isFlowText =
    source &&
    !source.isBlock &&
    (source.kind !== 'scalar' || !source.holder?.owner.isBlock) &&
    source.end > source.start;
  if (isFlowText && (planner.isUntouched(item, source) || (source.kind === 'scalar' && source.value === value))) {
    const text = layout.text.slice(source.start, source.end);
    const oldIndent = source.holder ? layout.indentOf(source.holder) : indent;
    const hasMoved = oldIndent !== indent;
    return hasMoved && layout.hasMixedIndents()
      ? indentByDepth(text, indent, planner.style.mapIndent)
      : reindent(text, oldIndent, indent);
  }
  if (!isCollection(value)) return planner.scalarText(value, source, true);
  const collection = sourceCollection(source, value);
  const slots = planner.slots(value, collection, item.origin);
  const frame = collection && hasBrackets(collection, layout.text) ? collection : undefined;
  const inside = printEntries(planner, slots, Array.isArray(value), frame, indent, spread);
  return Array.isArray(value) ? `[${inside}]` : `{${inside}}`;
}

function printEntries(
  planner: Planner,
  slots: Slot[],
  isList: boolean,
  frame: SyntaxNode | undefined,
  indent: string,
  spread: boolean,
): string {
  const { layout, style } = planner;
  const oldIndent = frame?.holder ? layout.indentOf(frame.holder) : indent;
  const gap = (owner: SyntaxNode, index: number): string => {
    const { lead } = layout.flowGap(owner, index);
    if (oldIndent === indent || !layout.hasMixedIndents()) return reindent(lead, oldIndent, indent);
    return lead.replaceAll(/\n[ \t]*/g, `\n${indent}${index < owner.entries.length ? style.mapIndent : ''}`);
  };
  const count = frame?.entries.length ?? 0;
  const ownLine = style.eol + indent + style.mapIndent;
  const [opening, between, closing] =
    frame && count > 0
      ? [spacing(gap(frame, 0)), count > 1 ? spacing(gap(frame, count - 1)) : undefined, gap(frame, count)]
      : spread && slots.length > 0
        ? [ownLine, ownLine, style.eol + indent]
        : ['', undefined, ''];
  const separator = between ?? (opening.includes('\n') ? opening : style.colon.endsWith(' ') ? ' ' : '');
  const lineBreak = separator.includes('\n') ? separator : ownLine;

  let text = frame ? layout.flowGap(frame, 0).trailing : '';
  let inComment = text !== '';
  const append = (lead: string, content: string, comment: string): void => {
    text += (inComment && !/^[ \t]*\r?\n/.test(lead) ? lineBreak : lead) + content + comment;
    inComment = comment !== '';
  };
  const comment = (line: string): void => append(lineBreak, '', line);
  if (frame && count === 0) for (const line of layout.innerComments(frame).slice(Number(inComment))) comment(line);

  const items = slots.filter((slot) => 'key' in slot);
  for (const slot of slots) {
    if (!('key' in slot)) {
      for (const line of slot.comments) comment(line);
      continue;
    }
    const { entry } = slot;
    const stays = frame && entry?.owner === frame;
    const keepsLead = stays && ((entry.index === 0) === (slot === items[0]) || gap(frame, entry.index).includes('#'));
    if (entry && !stays) for (const line of layout.ownComments(entry)) comment(line);
    const lead = keepsLead ? gap(frame, entry.index) : slot === items[0] ? opening : separator;
    const entryIndent = lead.includes('\n') ? lead.slice(lead.lastIndexOf('\n') + 1) : indent;
    const hasComma = slot !== items.at(-1) || (frame !== undefined && layout.flowGap(frame, count).hasComma);
    const content = printEntry(planner, slot, isList, Boolean(stays), entryIndent, separator.includes('\n'));
    append(lead, content + (hasComma ? ',' : ''), stays ? layout.flowGap(frame, entry.index + 1).trailing : '');
  }
  append(closing, '', '');
  return text;
}

function printEntry(
  planner: Planner,
  item: Item,
  isList: boolean,
  stays: boolean,
  indent: string,
  spread: boolean,
): string {
  const { layout, style } = planner;
  const { entry, value } = item;
  const node = entry?.node;
  const keepsAlias = node && planner.keepsAlias(node, value);
  const properties = keepsAlias ? '' : planner.properties(node && resolved(node), value);
  const isInPlace = stays && entry && entry.node.end > entry.node.start;
  // What stood before the value stays, but for its anchor and tag.
  const written = isInPlace
    ? layout.text.slice(entry.keyEnd, entry.node.start).replaceAll(/(#.*)|[&!]\S*[ \t]?/g, '$1')
    : '';
  const joint = isInPlace ? reindent(written, layout.indentOf(entry), indent) : isList ? '' : style.colon;
  const label = (isList ? '' : planner.keyText(item, true)) + joint;
  return label + properties + printFlow(planner, item, node, indent, spread);
}

/** Every line but the first gets one step for each bracket that is open. */
function indentByDepth(text: string, indent: string, step: string): string {
  let depth = 0;
  return text.replaceAll(/"(?:\\.|[^"\\])*"|[[\]{}]|\n[ \t]*(?=([\]}])?)/g, (token, closing?: string) => {
    if (token.startsWith('\n')) return `\n${indent}${step.repeat(Math.max(0, closing ? depth - 1 : depth))}`;
    if (token === '[' || token === '{') depth++;
    if (token === ']' || token === '}') depth--;
    return token;
  });
}

/** The white space right before an entry, without the comments and blank lines above it. */
function spacing(lead: string): string {
  return /(\r?\n)?[ \t]*$/.exec(lead)?.[0] ?? '';
}
