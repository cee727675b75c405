import isEqual from 'lodash/isEqual.js';
import sortBy from 'lodash/sortBy.js';
import { child, isObject, type Json, type JsonObject } from '../json.js';
import { Layout } from './layout.js';
import { relocations, type Origin } from './origins.js';
import { writeScalar, type Quote } from './scalars.js';
import { detectStyle, isSorted, quoteAt, type Style } from './style.js';
import { effectiveEntries, entryAt, mergedNodes, resolved, type Entry, type SyntaxNode } from './tree.js';

/** A value to print, with the source that it came from. */
export interface Item {
  key: string | number;
  value: Json;
  entry: Entry | undefined;
  origin: Origin | undefined;
}

/** An entry to print, or the comments of one that is gone. */
export type Slot = Item | { comments: string[] };

export interface PrintOptions {
  /** In a template, both of two equal keys may be needed, and only the top of a map is surely outside any condition. */
  isTemplate?: boolean;
  comments?: NewComments;
}

/** Comments that the printer adds to new keys in block style. */
export interface NewComments {
  after(key: string, map: JsonObject): string | undefined;
  /** Such a comment goes when its key does. Any other stays. */
  isOwn(comment: string): boolean;
}

/** Decides what to print in which order, and keeps track of the anchors printed so far. */
export class Planner {
  readonly layout: Layout;
  readonly style: Style;
  readonly relocated: Set<Entry>;
  private readonly anchors = new Map<string, { node: SyntaxNode; value: Json }>();
  private readonly anchored = new Set<SyntaxNode>();

  constructor(
    text: string,
    private readonly root: SyntaxNode,
    origin: Origin,
    readonly options: PrintOptions,
  ) {
    this.layout = new Layout(text);
    this.style = detectStyle(root, this.layout);
    this.relocated = new Set(this.sources(origin));
  }

  /** The entries that were moved or copied to, or below, `origin`. */
  sources(origin: Origin | undefined): Entry[] {
    return relocations(origin).flatMap((path) => entryAt(this.root, path) ?? []);
  }

  isUntouched({ value, origin }: Item, node: SyntaxNode): boolean {
    return value === node.value && !node.isEntangled && !origin?.children.size;
  }

  /** An alias stays while its anchor, as printed, has the value that is wanted here. */
  keepsAlias(node: SyntaxNode, value: Json): boolean {
    return node.kind === 'alias' && isEqual(this.anchors.get(node.anchor ?? '')?.value, value);
  }

  /** An anchor goes on the first printing of its node only. */
  claimAnchor(node: SyntaxNode, value: Json): boolean {
    if (node.anchor === undefined || node.kind === 'alias' || this.anchored.has(node)) return false;
    this.anchored.add(node);
    this.anchors.set(node.anchor, { node, value });
    return true;
  }

  /** The anchor and tag to write before a value, with a space after each. */
  properties(node: SyntaxNode | undefined, value: Json): string {
    const anchor = node && this.claimAnchor(node, value) ? `&${node.anchor} ` : '';
    return anchor + (node?.tag && node.value === value ? `${node.tag} ` : '');
  }

  keyText({ key, entry }: Item, inFlow: boolean): string {
    const { text } = this.layout;
    if (entry?.key === key && text[entry.start] !== '?' && (!inFlow || !entry.owner.isBlock))
      return text.slice(entry.start, entry.keyEnd);
    return writeScalar(
      String(key),
      entry?.owner.kind === 'map' ? quoteAt(text, entry.start) : this.style.keyQuote,
      inFlow,
    );
  }

  scalarText(value: Json, replaced: SyntaxNode | undefined, inFlow: boolean): string {
    const wasWord = replaced?.kind === 'scalar' && typeof replaced.value === 'string' && replaced.value !== '';
    const quote: Quote = wasWord ? quoteAt(this.layout.text, replaced.start) : this.style.stringQuote;
    return writeScalar(value, quote, inFlow);
  }

  /** The entries of a collection: those of `node` in their order, and new ones where a person would add them. */
  slots(value: Json[] | JsonObject, node: SyntaxNode | undefined, origin: Origin | undefined): Slot[] {
    const keys = Array.isArray(value)
      ? [...value.keys()]
      : Object.keys(value).filter((key) => value[key] !== undefined);
    const written = node && effectiveEntries(node);
    const items = keys.map((key): Item => {
      const inner = origin?.children.get(key);
      const isInPlace = inner?.from === undefined;
      const entry = isInPlace ? written?.get(key) : this.entryFrom(inner.from);
      return { key, value: child(value, key) ?? null, entry, origin: inner };
    });
    if (Array.isArray(value)) return this.listSlots(items, node);
    if (node) return this.mapSlots(items, node, value);
    return this.style.hasSortedKeys ? items.toSorted((a, b) => (a.key < b.key ? -1 : 1)) : inSourceOrder(items);
  }

  private entryFrom(path: Origin['from']): Entry | undefined {
    return path ? entryAt(this.root, path) : undefined;
  }

  private listSlots(items: Item[], node: SyntaxNode | undefined): Slot[] {
    const used = new Set(items.map((item) => item.entry));
    const gone = node?.entries.filter((entry) => !used.has(entry)) ?? [];
    return [...items, ...gone.map((entry) => this.remains(entry))];
  }

  private mapSlots(items: Item[], node: SyntaxNode, value: JsonObject): Slot[] {
    const pending = new Set(items);
    const inPlace: (Item | undefined)[] = [];
    for (const item of items) if (item.entry?.owner === node) inPlace[item.entry.index] ??= item;
    const slots: Slot[] = [];
    const take = (item: Item): void => {
      if (pending.delete(item)) slots.push(item);
    };
    for (const entry of node.entries) {
      const item = inPlace[entry.index];
      if (item) take(item);
      else if (entry.isMerge) slots.push(...this.mergeSlots(entry, value, pending));
      else if (
        this.options.isTemplate &&
        effectiveEntries(node).get(entry.key) !== entry &&
        Object.hasOwn(value, entry.key)
      )
        slots.push(asWritten(entry));
      else {
        slots.push(this.remains(entry));
        // A new key that took in this entry takes its place.
        const heir =
          this.relocated.has(entry) &&
          !this.style.hasSortedKeys &&
          [...pending].find((other) => !other.entry && this.sources(other.origin).includes(entry));
        if (heir) take(heir);
      }
    }
    for (const item of inSourceOrder([...pending])) slots.splice(this.insertionPoint(item, slots, node), 0, item);
    return slots;
  }

  /** `<<` stays if it still brings in just what is wanted; otherwise its keys are written out. */
  private mergeSlots(entry: Entry, value: JsonObject, pending: Set<Item>): Slot[] {
    const { owner } = entry;
    const maps = mergedNodes(entry.node);
    const printed = maps.map((map) =>
      map.kind === 'alias' ? this.anchors.get(map.anchor ?? '')?.value : map.isEntangled ? undefined : map.value,
    );
    const brought = new Map(printed.flatMap((map) => (isObject(map) ? Object.entries(map) : [])));
    const stronger = entry.isWeakMerge ? owner.entries : owner.entries.slice(entry.index + 1);
    const overridden = new Set(stronger.map(({ key }) => key));
    const holds =
      printed.every(isObject) &&
      [...brought].every(
        ([key, inner]) => Object.hasOwn(value, key) && (overridden.has(key) || isEqual(inner, value[key])),
      );
    if (holds) {
      for (const item of pending) if (brought.has(String(item.key)) && !overridden.has(item.key)) pending.delete(item);
      const merged = entry.node.kind === 'list' ? printed.toReversed() : (printed[0] ?? null);
      return [{ ...asWritten(entry), value: merged }];
    }
    const inherited = new Set(maps.flatMap((map) => [...effectiveEntries(map).values()]));
    return [
      this.remains(entry),
      ...[...pending].filter((item) => item.entry && inherited.has(item.entry) && pending.delete(item)),
    ];
  }

  private remains(entry: Entry): Slot {
    const comments = this.layout.allComments(entry, this.relocated);
    return { comments: comments.filter((comment) => !this.options.comments?.isOwn(comment)) };
  }

  private insertionPoint({ key, value }: Item, slots: Slot[], node: SyntaxNode): number {
    const inMetadata = [node, node.holder?.owner].some(
      (map) => map?.holder?.key === 'metadata' && map.holder.owner === this.root,
    );
    if (this.options.isTemplate && inMetadata) return 0;
    const isOrdered = this.style.hasSortedKeys && isSorted(node);
    if (!isOrdered && isCollection(value)) return slots.length;
    // A flag is easier to review above the nested blocks than far below them.
    const index = slots.findIndex(
      (slot) => 'key' in slot && (isOrdered ? slot.key > key : slot.key !== '<<' && isCollection(slot.value)),
    );
    return index < 0 ? slots.length : index;
  }
}

/** Blocks that moved keep their order, which keeps the diff small. */
function inSourceOrder(items: Item[]): Item[] {
  if (items.length < 2) return items;
  return sortBy(items, ({ value, entry }) => (isCollection(value) ? (entry?.start ?? Infinity) : -1));
}

function asWritten(entry: Entry): Item {
  return { key: entry.key, value: entry.node.value, entry, origin: undefined };
}

export function isCollection(value: Json): value is Json[] | JsonObject {
  return typeof value === 'object' && value !== null;
}

/** The collection that `value` is an edit of, if `node` is one of its kind. */
export function sourceCollection(node: SyntaxNode | undefined, value: Json): SyntaxNode | undefined {
  const source = node && resolved(node);
  return isCollection(value) && source?.kind === (Array.isArray(value) ? 'list' : 'map') ? source : undefined;
}
