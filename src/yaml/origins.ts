import type { Path } from '../json.js';

/** Where a value of the edited document came from. Only the paths to relocated values have a node. */
export interface Origin {
  /** Its path in the original; null for a new value, undefined where it follows from the parent. */
  from: Path | null | undefined;
  children: Map<string | number, Origin>;
}

export function createOrigin(from?: Path | null): Origin {
  return { from, children: new Map() };
}

/** The original path of the value at `path`, or of its nearest ancestor that is not new. */
export function originalPath(root: Origin, path: Path): Path {
  let origin: Origin | undefined = root;
  let original: Path = [];
  let isNew = false;
  for (const key of path) {
    origin = origin?.children.get(key);
    if (origin?.from) {
      original = origin.from;
      isNew = false;
    } else if (origin?.from === null) {
      isNew = true;
    } else if (!isNew) {
      original = [...original, key];
    }
  }
  return original;
}

/** Records that the value at `from` now stands at `to` as well. */
export function recordCopy(root: Origin, from: Path, to: Path): void {
  place(root, to, snapshot(root, from));
}

/** `siblings` is the length of the list that `path` was in, whose later items move up. */
export function recordRemoval(root: Origin, path: Path, siblings: number): void {
  const parent = path.slice(0, -1);
  const key = path.at(-1);
  if (typeof key !== 'number') return place(root, path, createOrigin(null));
  for (let index = key; index < siblings - 1; index++) recordCopy(root, [...parent, index + 1], [...parent, index]);
  place(root, [...parent, siblings - 1], createOrigin(null));
}

export function recordMove(root: Origin, from: Path, to: Path, siblings: number): void {
  const moved = snapshot(root, from);
  recordRemoval(root, from, siblings);
  place(root, to, moved);
}

/** The original paths of all relocated values at or below `origin`. */
export function relocations(origin: Origin | undefined): Path[] {
  if (!origin) return [];
  return [...(origin.from ? [origin.from] : []), ...[...origin.children.values()].flatMap(relocations)];
}

function snapshot(root: Origin, path: Path): Origin {
  let origin: Origin | undefined = root;
  let from: Path | null = [];
  for (const key of path) {
    origin = origin?.children.get(key);
    from = origin?.from === undefined ? from && [...from, key] : origin.from;
  }
  return { from, children: structuredClone(origin?.children) ?? new Map<string | number, Origin>() };
}

function place(root: Origin, path: Path, origin: Origin): void {
  let parent = root;
  for (const [index, key] of path.entries()) {
    const next = index === path.length - 1 ? origin : (parent.children.get(key) ?? createOrigin());
    parent.children.set(key, next);
    parent = next;
  }
}
