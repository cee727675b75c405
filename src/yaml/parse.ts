import {
  COLLECTION_STYLE,
  EVENT_ID,
  getScalarValue,
  parseEvents,
  SCALAR_STYLE,
  YAMLException,
  type Event,
} from 'js-yaml';
import { isAlias, isMap, isPair, isScalar, isSeq, parseDocument } from 'yaml';
import { InputError } from '../errors.js';
import { LIMITS, overLimit } from '../limits.js';
import { TreeBuilder, type Properties } from './builder.js';
import type { Dialect } from './scalars.js';
import type { SyntaxNode } from './tree.js';

/**
 * Reads one document, which ends with a line end, as kubectl does. js-yaml is several times faster than yaml, but it
 * refuses a closing bracket that is indented no deeper than its key, which kubectl takes and people write.
 */
export function parseTree(text: string, dialect: Dialect = 'kubectl'): SyntaxNode | undefined {
  const builder = new TreeBuilder(text, dialect);
  try {
    feedEvents(builder, text, parseEvents(text, { maxDepth: LIMITS.depth + 2 }));
  } catch (error) {
    if (!(error instanceof YAMLException)) throw error;
    const offset = error.mark?.position;
    if (error.reason.includes('maxDepth')) throw overLimit('too many levels of nesting', LIMITS.depth, offset);
    if (error.reason !== 'deficient indentation') throw new InputError(error.reason, offset);
    feedDocument(builder, text);
  }
  return builder.root;
}

/** yaml takes seconds to give up on deep nesting. */
function checkBrackets(text: string): void {
  let depth = 0;
  for (const { 1: opener, index } of text.matchAll(/([[{])|[\]}]/g)) {
    depth += opener ? 1 : -1;
    if (depth > LIMITS.depth) throw overLimit('too many levels of nesting', LIMITS.depth, index);
  }
}

function feedEvents(builder: TreeBuilder, text: string, events: Event[]): void {
  for (const event of events) {
    if (event.type === EVENT_ID.DOCUMENT) continue;
    if (event.type === EVENT_ID.POP) {
      builder.close();
      continue;
    }
    const anchor = event.anchorStart < 0 ? undefined : text.slice(event.anchorStart, event.anchorEnd);
    if (event.type === EVENT_ID.ALIAS) {
      builder.alias(anchor ?? '', event.anchorStart - 1);
      continue;
    }
    const tag = event.tagStart < 0 ? undefined : text.slice(event.tagStart, event.tagEnd);
    if (event.type === EVENT_ID.SCALAR) {
      const style =
        event.style === SCALAR_STYLE.PLAIN ? 'plain' : event.style >= SCALAR_STYLE.LITERAL_BLOCK ? 'block' : 'quoted';
      const quote = Number(style === 'quoted');
      const [start, end] = [event.valueStart - quote, event.valueEnd + quote];
      builder.scalar({ text: getScalarValue(text, event), style, start, end, anchor, tag });
    } else {
      const kind = event.type === EVENT_ID.MAPPING ? 'map' : 'list';
      builder.open(kind, event.start, event.style === COLLECTION_STYLE.BLOCK, { anchor, tag });
    }
  }
}

function feedDocument(builder: TreeBuilder, text: string): void {
  checkBrackets(text);
  const document = parseDocument(text, { schema: 'failsafe', uniqueKeys: false, prettyErrors: false });
  const [error] = document.errors;
  if (error) throw new InputError(error.message, error.pos[0]);
  feedNode(builder, document.contents);
}

function feedNode(builder: TreeBuilder, node: unknown): void {
  if (isPair(node)) {
    feedNode(builder, node.key);
    feedNode(builder, node.value);
  } else if (isAlias(node)) {
    builder.alias(node.source, node.range?.[0] ?? 0);
  } else if (isMap(node) || isSeq(node)) {
    builder.open(isMap(node) ? 'map' : 'list', node.range?.[0] ?? 0, !node.flow, propertiesOf(node));
    for (const item of node.items) feedNode(builder, item);
    builder.close();
  } else {
    const scalar = isScalar(node) ? node : undefined;
    const [start = -1, end = -1] = scalar?.range?.[0] === scalar?.range?.[1] ? [] : (scalar?.range ?? []);
    const style = scalar?.type?.startsWith('BLOCK') ? 'block' : scalar?.type?.startsWith('QUOTE') ? 'quoted' : 'plain';
    builder.scalar({ text: scalar?.source ?? '', style, start, end, ...propertiesOf(scalar ?? {}) });
  }
}

function propertiesOf({ anchor, tag }: { anchor?: string; tag?: string }): Properties {
  return { anchor, tag: tag?.replace('tag:yaml.org,2002:', '!!') };
}
