// The plain-data helpers are all that the verifier has in common with the transforms.
import isEqual from 'lodash/isEqual.js';
import { child, isObject, type Json, type Path } from '../transforms/plain/json.js';

export * from '../transforms/plain/json.js';

export function toPointer(path: Path): string {
  return path.map((key) => `/${String(key).replaceAll('~', '~0').replaceAll('/', '~1')}`).join('');
}

export function fromPointer(pointer: string): string[] {
  return pointer
    .split('/')
    .slice(1)
    .map((key) => key.replaceAll('~1', '/').replaceAll('~0', '~'));
}

/** `.spec.ports[0].name` */
export function toField(path: Path): string {
  return path.map((key) => (typeof key === 'number' ? `[${key}]` : `.${key}`)).join('');
}

/** A copy with `part` under that key. With undefined, the key or the item is left out. */
export function withPart(value: Json, key: string | number, part: Json | undefined): Json {
  if (Array.isArray(value)) return value.toSpliced(Number(key), 1, ...(part === undefined ? [] : [part]));
  const entries = Object.entries({ ...(isObject(value) && value), [key]: part });
  return Object.fromEntries(entries.filter(([, inner]) => inner !== undefined));
}

/** The same further down. It makes the objects on the way. */
export function withValueAt(holder: Json, [key, ...rest]: Path, value: Json | undefined): Json {
  if (key === undefined) return value ?? null;
  return withPart(holder, key, rest.length === 0 ? value : withValueAt(child(holder, key) ?? {}, rest, value));
}

/** Equal for equal values, whatever the order of their keys. */
export function canonicalJson(value: unknown): string {
  if (typeof value === 'bigint') return String(value);
  if (typeof value !== 'object') return JSON.stringify(value) ?? '';
  return JSON.stringify(value, (_key, inner: unknown) => {
    if (typeof inner === 'bigint') return { integer: String(inner) };
    return isObject(inner) ? Object.fromEntries(Object.entries(inner).toSorted(([a], [b]) => (a < b ? -1 : 1))) : inner;
  });
}

/** Deep equality for documents. lodash would take an object with the key `__wrapped__` for one of its own, and throw. */
export function isSameJson(a: Json | undefined, b: Json | undefined): boolean {
  if (a === b) return true;
  if (Array.isArray(a) && Array.isArray(b))
    return a.length === b.length && a.every((item, index) => isSameJson(item, b[index]));
  if (!isObject(a) || !isObject(b)) return false;
  const keys = Object.keys(a);
  // A Date or a Map from a user's transform has no keys either.
  if (keys.length === 0) return isEqual(a, b);
  return (
    keys.length === Object.keys(b).length && keys.every((key) => Object.hasOwn(b, key) && isSameJson(a[key], b[key]))
  );
}

/** The keys of an object or the indexes of a list, with their values. */
export function entriesOf(value: Json): [string | number, Json][] {
  if (Array.isArray(value)) return [...value.entries()];
  if (!isObject(value)) return [];
  // Every walk of a custom resource comes through here, and Object.entries with a filter is slower.
  const entries: [string, Json][] = [];
  for (const key of Object.keys(value)) {
    const inner = value[key];
    if (inner !== undefined) entries.push([key, inner]);
  }
  return entries;
}

/** The paths at which `value` has something that `other` lacks or has otherwise. */
export function missingFrom(other: Json | undefined, value: Json, path: Path = []): Path[] {
  if (other === undefined || isObject(other) !== isObject(value) || Array.isArray(other) !== Array.isArray(value))
    return [path];
  if (typeof value !== 'object' || value === null) return value === other ? [] : [path];
  return entriesOf(value).flatMap(([key, inner]) => missingFrom(child(other, key), inner, [...path, key]));
}

/** The deepest paths at which two values differ. */
export function differences(a: Json | undefined, b: Json | undefined, path: Path = []): Path[] {
  if (isSameJson(a, b)) return [];
  if (isObject(a) && isObject(b))
    return Object.keys({ ...a, ...b }).flatMap((key) => differences(child(a, key), child(b, key), [...path, key]));
  if (Array.isArray(a) && Array.isArray(b) && a.length === b.length)
    return a.flatMap((item, index) => differences(item, b[index], [...path, index]));
  return [path];
}
