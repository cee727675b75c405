import isEqual from 'lodash/isEqual.js';
import { entriesOf, put, type Json, type JsonObject, type Path } from '../../../json.js';
import { createOrigin, type Origin } from '../../../yaml/origins.js';
import { isCollection } from '../../../yaml/plan.js';
import { effectiveEntries, entryAt, type Entry, type SyntaxNode } from '../../../yaml/tree.js';
import type { Block, Branch } from '../../template/template.js';
import type { RenderedVariant } from '../read/variants.js';
import { uniqueKey, type AllBranches, type TemplateEntry } from './all-branches.js';
import { findGuards, isUnder, NoGuard } from './find-guards.js';

/** One value that serves all variants, with the conditions under which each of its parts is to be printed. */
export interface Merged {
  value: Json;
  /** For the printer: where in the text with all branches each part was. */
  origin: Origin;
  guarded: Map<string | number, GuardedEntry>;
}

export interface GuardedEntry {
  /** The branches to write around it, beyond those around its parent. */
  guard: Branch[];
  source: TemplateEntry | undefined;
  below: Merged['guarded'];
}

/** What one variant has at some place after its migration. */
interface Part {
  variant: RenderedVariant;
  value: Json;
  /** What it is an edit of, in that variant's own rendering. */
  node: SyntaxNode | undefined;
  origin: Origin | undefined;
}

/** The parts of several variants that are one entry in the template: the same key, from the same place. */
interface Group {
  key: string | number;
  source: TemplateEntry | undefined;
  parts: Part[];
}

/** Each variant was migrated by itself. This puts the results together again. Throws a NoGuard where that fails. */
export class VariantMerger {
  /** For each variant, the collections that it printed with nothing in them. */
  private readonly emptied = new Map<RenderedVariant, Set<TemplateEntry>>();

  constructor(
    private readonly all: AllBranches,
    private readonly blocks: readonly Block[],
    private readonly variants: readonly RenderedVariant[],
  ) {
    for (const variant of variants)
      this.emptied.set(variant, new Set(this.emptyCollections(variant, variant.parsed?.root)));
  }

  merge(): Merged {
    const parts = this.variants.map((variant) => {
      const { value, origin } = variant.document.edited;
      return { variant, value, origin, node: variant.parsed?.root };
    });
    return this.mergeCollection(parts, [], [], this.all.parsed?.root);
  }

  private mergeEntry(parts: Part[], source: TemplateEntry | undefined, guard: Branch[]): Merged {
    const asIs = (value: Json): Merged => ({ value, origin: createOrigin(), guarded: new Map() });
    // The template's own text for it has the actions that a variant has values for.
    if (source && !source.hasGuardsBelow && parts.every(isUnchanged)) return asIs(source.entry.node.value);
    if (!parts.some(({ value }) => isCollection(value))) return asIs(parts[0]?.value ?? null);
    return this.mergeCollection(parts, guard, source?.path, source?.entry.node);
  }

  private mergeCollection(
    parts: Part[],
    guard: Branch[],
    sourcePath: Path | undefined,
    sourceNode: SyntaxNode | undefined,
  ): Merged {
    const variants = parts.map(({ variant }) => variant);
    const value: Json[] | JsonObject = parts.some((part) => Array.isArray(part.value)) ? [] : {};
    const merged: Merged = { value, origin: createOrigin(), guarded: new Map() };
    const groups = this.groupEntries(parts);

    for (const group of groups) {
      const own = [...guard, ...(group.source?.guard ?? []).filter((branch) => !guard.includes(branch))];
      const having = [...group.parts, ...this.partsLeftEmpty(group, groups, variants)];
      const guards = findGuards(own, new Set(having.map(({ variant }) => variant)), variants, this.blocks);
      for (const full of guards) {
        const inner = this.mergeEntry(
          having.filter(({ variant }) => isUnder(full, variant)),
          group.source,
          full,
        );
        const key = add(value, group, inner.value);
        merged.guarded.set(key, { guard: full.slice(guard.length), source: group.source, below: inner.guarded });

        // The printer looks under the same key by itself, and has to be told only of any other place.
        const isInPlace = group.source
          ? sourcePath && isEqual(group.source.path, [...sourcePath, key])
          : !(sourceNode && effectiveEntries(sourceNode).has(key));
        const isThroughAlias =
          group.source !== undefined && sourceNode && effectiveEntries(sourceNode).get(key) === group.source.entry;
        if (!isInPlace && !isThroughAlias) inner.origin.from = group.source?.path ?? null;
        if (inner.origin.from !== undefined || inner.origin.children.size > 0)
          merged.origin.children.set(key, inner.origin);
      }
    }
    return merged;
  }

  /** In an order that each variant's own order agrees with. */
  private groupEntries(parts: readonly Part[]): Group[] {
    const groups: Group[] = [];
    const byIdentity = new Map<string, Group>();
    for (const parent of parts) {
      let previous: Group | undefined;
      for (const [key, value] of entriesOf(parent.value)) {
        const origin = parent.origin?.children.get(key);
        const entry = sourceEntry(parent, key);
        const part = { variant: parent.variant, value, node: entry?.node, origin };
        const source = entry && this.templateEntry(parent.variant, entry);
        if (entry && !source) throw new NoGuard();

        const identity = JSON.stringify([
          typeof key === 'number' && source ? 'item' : key,
          source?.offset,
          kindOf(part, source),
        ]);
        const group = byIdentity.get(identity) ?? { key, source, parts: [] };
        if (!byIdentity.has(identity)) groups.splice(insertionIndex(groups, previous, group), 0, group);
        byIdentity.set(identity, group);
        group.parts.push(part);
        previous = group;
      }
    }
    return groups;
  }

  /**
   * A key whose entries are all conditional is null in some variants, and their migration removes it. A null key does no
   * harm, so it stays, which is simpler than any guard that would say when it has content.
   */
  private partsLeftEmpty(group: Group, groups: readonly Group[], variants: readonly RenderedVariant[]): Part[] {
    const { source, key } = group;
    if (!source?.hasGuardsBelow) return [];
    const hasKey = (variant: RenderedVariant): boolean =>
      groups.some((other) => other.key === key && other.parts.some((part) => part.variant === variant));
    const left = variants.filter((variant) => this.emptied.get(variant)?.has(source) && !hasKey(variant));
    return left.map((variant) => ({ variant, value: null, node: undefined, origin: undefined }));
  }

  private emptyCollections(variant: RenderedVariant, node: SyntaxNode | undefined): TemplateEntry[] {
    if (this.blocks.length === 0) return [];
    return (node?.entries ?? []).flatMap((entry) => {
      if (entry.node.value !== null) return this.emptyCollections(variant, entry.node);
      return this.templateEntry(variant, entry) ?? [];
    });
  }

  private templateEntry({ yaml }: RenderedVariant, entry: Entry): TemplateEntry | undefined {
    return this.all.entryAt(yaml.toOriginal(entry.start));
  }
}

function isUnchanged({ value, node, origin }: Part): boolean {
  return value === node?.value && !origin?.children.size;
}

function sourceEntry({ variant, node, origin }: Part, key: string | number): Entry | undefined {
  const from = origin?.children.get(key)?.from;
  if (from === undefined) return node && effectiveEntries(node).get(key);
  return from && variant.parsed ? entryAt(variant.parsed.root, from) : undefined;
}

/** Parts of different kinds cannot share their text. */
function kindOf(part: Part, source: TemplateEntry | undefined): Json {
  if (isUnchanged(part) && source?.entry.node.kind === 'scalar') return 'as written';
  if (isCollection(part.value) || (isUnchanged(part) && source)) return 'collection';
  return [part.value];
}

/** After the entry before it, and after those of other variants that the template has before it. */
function insertionIndex(groups: readonly Group[], previous: Group | undefined, { key, source }: Group): number {
  if (previous === groups.at(-1)) return groups.length;
  let index = previous ? groups.indexOf(previous) + 1 : 0;
  while (source && (groups[index]?.source?.offset ?? Infinity) < source.offset) index++;
  // What stands in for a conditional key follows it, as its else.
  while (!source && groups[index]?.key === key) index++;
  return index;
}

/** Returns the key or index that the value got. */
function add(collection: Json[] | JsonObject, { key, source }: Group, value: Json): string | number {
  if (Array.isArray(collection)) return collection.push(value) - 1;
  const written = String(source?.entry.key);
  const preferred = written.startsWith(`${key}tplkey`) ? written : String(key);
  const unique = Object.hasOwn(collection, preferred)
    ? uniqueKey(preferred, Object.keys(collection).length)
    : preferred;
  put(collection, unique, value);
  return unique;
}
