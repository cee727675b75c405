import type { Edit } from '../core/contract.js';
import { child, isObject, put, valueAt, type Json, type JsonObject, type Path } from '../plain/json.js';

type Container = Json[] | JsonObject;

/** Applies edits without changing the value it started from. What no edit touches keeps its identity. */
export class Draft {
  /** Containers that this draft made and holds once, which it may change in place. */
  private owned = new Set<Json>();

  constructor(public value: Json) {}

  apply(edit: Edit): void {
    if (edit.op === 'set') return this.set(edit.path, edit.value);
    if (edit.op === 'remove') return this.remove(edit.path);
    const value = valueAt(this.value, edit.from);
    if (value === undefined) throw new Error(`cannot ${edit.op} ${edit.from.join('.')}: nothing is there`);
    if (edit.op === 'move') this.remove(edit.from);
    // A copied value stands in two places, so nothing in it may be changed in place any more.
    else this.owned.clear();
    this.set(edit.path, value);
  }

  private set(path: Path, value: Json): void {
    const key = path.at(-1);
    if (key === undefined) this.value = value;
    else store(this.parentOf(path), key, value);
  }

  private remove(path: Path): void {
    const key = path.at(-1);
    if (key === undefined || valueAt(this.value, path) === undefined) return;
    const parent = this.parentOf(path);
    if (Array.isArray(parent)) parent.splice(Number(key), 1);
    else delete parent[key];
  }

  private parentOf(path: Path): Container {
    let parent = this.own(this.value, path[0]);
    this.value = parent;
    for (let index = 1; index < path.length; index++) {
      const key = path[index - 1] ?? '';
      const existing = child(parent, key);
      const next = this.own(existing, path[index]);
      if (next !== existing) store(parent, key, next);
      parent = next;
    }
    return parent;
  }

  /** A container for this place that is the draft's own: the one that is there, a copy of it, or a new one. */
  private own(value: Json | undefined, nextKey: string | number | undefined): Container {
    const empty: Container = typeof nextKey === 'number' ? [] : {};
    const existing = Array.isArray(value) || isObject(value) ? value : empty;
    if (this.owned.has(existing)) return existing;
    const copy = Array.isArray(existing) ? [...existing] : { ...existing };
    this.owned.add(copy);
    return copy;
  }
}

function store(parent: Container, key: string | number, value: Json): void {
  if (!Array.isArray(parent)) put(parent, String(key), value);
  else if (typeof key === 'number' && key >= 0 && key <= parent.length) parent[key] = value;
  else throw new Error(`cannot set "${key}" in a list of ${parent.length}`);
}
