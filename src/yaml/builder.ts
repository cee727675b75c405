import { InputError } from '../errors.js';
import { isObject, listAt, put, type Json, type JsonObject } from '../json.js';
import { isPastSafeRange, noteExactInteger } from '../large-integers.js';
import { LIMITS, overLimit, weightOfText } from '../limits.js';
import { exactInteger, resolvePlain, resolveTagged, type Dialect } from './scalars.js';
import { SimpleScalar } from './simple-scalar.js';
import type { Entry, SyntaxNode } from './tree.js';

export interface Properties {
  anchor: string | undefined;
  tag: string | undefined;
}

export interface ScalarToken extends Properties {
  text: string;
  style: 'plain' | 'quoted' | 'block';
  /** With the quotes. Both are -1 for an empty scalar, and `start` is not used for a block scalar. */
  start: number;
  end: number;
}

interface Frame {
  node: SyntaxNode;
  key: SyntaxNode | undefined;
  entryStart: number;
  labelEnd: number;
  weightBefore: number;
}

const SPACE = 0x20;
const HASH = 0x23;
const COMMA = 0x2c;
const NO_ENTRIES: Entry[] = [];
const PROPERTIES = /(?:[ \t]*[&!][^\s,\]}]*)*/y;
const PROPERTIES_AND_TRIVIA = /(?:\s+|#.*|[&!]\S*)*/y;

/** Turns a parser's tokens into a tree, with the values that kubectl would read and the places of the indicators. */
export class TreeBuilder {
  root: SyntaxNode | undefined;
  private readonly stack: Frame[] = [];
  private readonly anchors = new Map<string, { node: SyntaxNode; weight: number }>();
  private cursor = 0;
  private weight = 0;
  private aliasedWeight = 0;

  /** Without `keepsEntries`, only the root's value is of use. That takes half the memory. */
  constructor(
    private readonly text: string,
    private readonly dialect: Dialect,
    private readonly keepsEntries: boolean,
  ) {}

  scalar(token: ScalarToken): void {
    this.beginNode();
    const { text, style, tag } = token;
    let value: Json = text;
    if (tag) value = resolveTagged(text, tag);
    else if (style === 'plain') value = resolvePlain(text, this.dialect);
    const start = this.startOf(token);
    if (Number.isNaN(value))
      throw new InputError('infinity and NaN have no JSON form, so kubectl rejects this value', start);
    const isSimple = style !== 'block' && tag === undefined && token.anchor === undefined;
    const node = isSimple
      ? new SimpleScalar(value, start)
      : createNode('scalar', value, start, style === 'block', token);
    node.end = this.cursor = Math.max(start, token.end);
    const weightBefore = this.weight;
    this.weight += weightOfText(text);
    this.endNode(node, weightBefore);
  }

  alias(name: string, start: number): void {
    this.beginNode();
    const anchored = this.anchors.get(name);
    if (!anchored)
      throw new InputError(
        'this alias has no complete anchor before it; put a value that starts with * in quotes',
        start,
      );
    this.weight += anchored.weight;
    this.aliasedWeight += anchored.weight;
    if (this.aliasedWeight > LIMITS.aliasedValues)
      throw overLimit('aliases add too many values', LIMITS.aliasedValues, start);
    const node = createNode('alias', anchored.node.value, start, false, { anchor: name, tag: undefined });
    node.target = anchored.node;
    node.end = this.cursor = start + 1 + name.length;
    this.endNode(node, this.weight);
  }

  open(kind: 'map' | 'list', start: number, isBlock: boolean, properties: Properties): void {
    this.beginNode();
    if (this.stack.length >= LIMITS.depth) throw overLimit('too many levels of nesting', LIMITS.depth, start);
    const node = createNode(kind, kind === 'map' ? {} : [], start, isBlock, properties);
    node.entries = [];
    this.cursor = hasBrackets(node, this.text) ? start + 1 : start;
    this.stack.push({ node, key: undefined, entryStart: start, labelEnd: start, weightBefore: this.weight++ });
  }

  close(): void {
    const frame = this.stack.pop();
    if (!frame) return;
    if (hasBrackets(frame.node, this.text)) this.cursor = this.skipTrivia() + 1;
    frame.node.end = this.cursor;
    this.endNode(frame.node, frame.weightBefore);
  }

  private startOf({ style, start }: ScalarToken): number {
    if (style === 'block') return this.skip(PROPERTIES_AND_TRIVIA);
    const isEmpty = start < 0;
    return isEmpty ? this.skip(PROPERTIES) : start;
  }

  /** Steps over the dash, colon or comma before a node. */
  private beginNode(): void {
    const frame = this.stack.at(-1);
    if (!frame) return;
    const next = this.skipTrivia();
    if (frame.key) {
      if (this.text[next] === ':') this.cursor = next + 1;
    } else {
      frame.entryStart = next;
      this.cursor = frame.node.kind === 'list' && frame.node.isBlock ? next + 1 : next;
    }
    frame.labelEnd = this.cursor;
  }

  private endNode(node: SyntaxNode, weightBefore: number): void {
    if (node.anchor !== undefined && !node.target)
      this.anchors.set(node.anchor, { node, weight: this.weight - weightBefore });
    const frame = this.stack.at(-1);
    if (!frame) this.root = node;
    else if (frame.node.kind === 'list' || frame.key) this.addEntry(frame, node);
    else if (typeof node.value !== 'object') frame.key = node;
    else throw new InputError('a key must be a string, a number or a boolean', node.start);
  }

  private addEntry(frame: Frame, node: SyntaxNode): void {
    const { node: owner, key: keyNode, entryStart: start, labelEnd } = frame;
    const index = owner.entries.length;
    const key = keyNode ? `${keyNode.value as string | number | boolean}` : index;
    const isMerge = key === '<<' && this.text[keyNode?.start ?? 0] === '<';
    const isWeakMerge = isMerge && this.dialect === 'kustomize';
    if (this.keepsEntries) {
      node.holder = { owner, index, key, start, keyEnd: keyNode?.end ?? start, labelEnd, node, isMerge, isWeakMerge };
      owner.entries.push(node.holder);
    }
    owner.isEntangled ||= node.isEntangled;
    frame.key = undefined;
    if (isPastSafeRange(node.value)) {
      const { start: from, end } = node.target ?? node;
      const exact = exactInteger(this.text.slice(from, end));
      if (exact !== undefined) noteExactInteger(owner.value as object, key, exact);
    }

    if (typeof key === 'number') {
      (owner.value as Json[]).push(node.value);
      return;
    }
    const object = owner.value as JsonObject;
    if (isMerge) return merge(object, node, isWeakMerge);
    owner.isEntangled ||= Object.hasOwn(object, key);
    put(object, key, node.value);
  }

  private skipTrivia(): number {
    const { text } = this;
    let at = this.cursor;
    for (;;) {
      const code = text.charCodeAt(at);
      if (code <= SPACE || code === COMMA) at++;
      else if (code === HASH) at = text.indexOf('\n', at) + 1 || text.length;
      else return at;
    }
  }

  private skip(pattern: RegExp): number {
    pattern.lastIndex = this.cursor;
    pattern.test(this.text);
    return pattern.lastIndex;
  }
}

/** A pair in a flow list, as in `[a: 1]`, is a map without them. */
export function hasBrackets(node: SyntaxNode, text: string): boolean {
  return !node.isBlock && (node.kind === 'list' || (node.kind === 'map' && text[node.start] === '{'));
}

function createNode(
  kind: SyntaxNode['kind'],
  value: Json,
  start: number,
  isBlock: boolean,
  { anchor, tag }: Properties,
): SyntaxNode {
  const isEntangled = anchor !== undefined;
  return {
    kind,
    value,
    start,
    end: start,
    isBlock,
    anchor,
    tag,
    entries: NO_ENTRIES,
    target: undefined,
    holder: undefined,
    index: undefined,
    isEntangled,
  };
}

function merge(object: JsonObject, node: SyntaxNode, isWeak: boolean): void {
  const kept = new Set(isWeak ? Object.keys(object) : []);
  const weakestFirst = node.kind === 'list' ? listAt(node.value).toReversed() : [node.value];
  for (const value of weakestFirst) {
    if (!isObject(value)) throw new InputError('<< takes a map or a list of maps', node.start);
    for (const [key, inner] of Object.entries(value)) if (!kept.has(key)) put(object, key, inner ?? null);
  }
}
