import type { Json, Path } from '../json.js';

/** A value with its place in the text. */
export interface SyntaxNode {
  kind: 'scalar' | 'map' | 'list' | 'alias';
  value: Json;
  /** The content, without anchor or tag. A block scalar runs from its `|` or `>` through its last line end. */
  start: number;
  end: number;
  /** Whether it is a block collection or a block scalar. */
  isBlock: boolean;
  /** The anchor that it defines or, for an alias, uses. */
  anchor?: string;
  tag?: string;
  entries: Entry[];
  target?: SyntaxNode;
  /** The entry whose value it is. */
  holder: Entry | undefined;
  /** Filled in by `effectiveEntries`. */
  index?: Map<string | number, Entry>;
  /** Whether it holds an anchor, an alias or a duplicate key, so that its text cannot simply be reused. */
  isEntangled: boolean;
}

/** A key with its value, or a list item. */
export interface Entry {
  owner: SyntaxNode;
  /** The position in `owner.entries`. */
  index: number;
  key: string | number;
  /** Where the key or the dash starts, where the key ends, and just after the colon or dash. */
  start: number;
  keyEnd: number;
  labelEnd: number;
  node: SyntaxNode;
  isMerge: boolean;
  /** A `<<` that does not override the keys written before it. */
  isWeakMerge: boolean;
}

export function resolved(node: SyntaxNode): SyntaxNode {
  return node.target ?? node;
}

/** The maps that a `<<` entry brings in, weakest first. */
export function mergedNodes(node: SyntaxNode): SyntaxNode[] {
  return node.kind === 'list' ? node.entries.map((entry) => entry.node).toReversed() : [node];
}

/** The entry in force for each key. As in kubectl, the last one written wins, and `<<` counts where it stands. */
export function effectiveEntries(node: SyntaxNode): Map<string | number, Entry> {
  const owner = resolved(node);
  if (owner.index) return owner.index;
  const index = new Map<string | number, Entry>();
  for (const entry of owner.entries) {
    if (!entry.isMerge) {
      index.set(entry.key, entry);
      continue;
    }
    const kept = new Set(entry.isWeakMerge ? index.keys() : []);
    for (const map of mergedNodes(entry.node)) {
      for (const [key, inner] of effectiveEntries(map)) if (!kept.has(key)) index.set(key, inner);
    }
  }
  owner.index = index;
  return index;
}

/** The entries along a path, as far as it exists. */
export function entriesAlong(root: SyntaxNode, path: Path): Entry[] {
  const found: Entry[] = [];
  for (const key of path) {
    const entry = effectiveEntries(found.at(-1)?.node ?? root).get(key);
    if (!entry) break;
    found.push(entry);
  }
  return found;
}

export function entryAt(root: SyntaxNode, path: Path): Entry | undefined {
  return entriesAlong(root, path)[path.length - 1];
}

/** Entries that a later one with the same key overrides. */
export function shadowedEntries(node: SyntaxNode): Entry[] {
  if (!node.isEntangled) return [];
  const last = new Map(node.entries.map((entry) => [entry.key, entry]));
  return node.entries.flatMap((entry) =>
    entry.isMerge || last.get(entry.key) === entry ? shadowedEntries(entry.node) : [entry],
  );
}
