export type Json = null | boolean | number | string | Json[] | JsonObject;
export interface JsonObject {
  [key: string]: Json | undefined;
}

/** Keys and list indexes, from the top of a document down. */
export type Path = readonly (string | number)[];

export function isObject(value: unknown): value is JsonObject {
  return typeof value === 'object' && value !== null && !Array.isArray(value);
}

/** Own keys only: `constructor` and `__proto__` are legal property names. */
export function child(value: Json | undefined, key: string | number): Json | undefined {
  if (Array.isArray(value)) return typeof key === 'number' ? value[key] : undefined;
  return isObject(value) && Object.hasOwn(value, key) ? value[key] : undefined;
}

export function valueAt(value: Json | undefined, path: Path): Json | undefined {
  return path.reduce(child, value);
}

export function objectAt(value: Json | undefined, ...path: Path): JsonObject {
  const found = valueAt(value, path);
  return isObject(found) ? found : {};
}

export function listAt(value: Json | undefined, ...path: Path): Json[] {
  const found = valueAt(value, path);
  return Array.isArray(found) ? found : [];
}

export function stringAt(value: Json | undefined, ...path: Path): string {
  const found = valueAt(value, path);
  return typeof found === 'string' ? found : '';
}

export function put(object: JsonObject, key: string, value: Json): void {
  if (key !== '__proto__') object[key] = value;
  else Object.defineProperty(object, key, { value, enumerable: true, writable: true, configurable: true });
}

/** A spread would first copy the path, and then copy it again to make room. That counts for the path of each schema. */
export function extended(path: Path, ...steps: Path): Path {
  return path.toSpliced(path.length, 0, ...steps);
}

export function startsWith(path: Path, prefix: Path): boolean {
  return prefix.length <= path.length && prefix.every((key, index) => key === path[index]);
}
