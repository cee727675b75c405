import isEqual from 'lodash/isEqual.js';
import once from 'lodash/once.js';
import { child, isObject, objectAt, stringAt, type Json, type JsonObject, type Path } from '../../json.js';
import { nameOf } from '../../kubernetes/definition.js';
import { readDocuments, splitDocuments } from '../../yaml/documents.js';

/** One document of a program's output. Most are the same text before and after, and are never parsed. */
export interface BuiltObject {
  text: string;
  /** Its offset in the output. */
  end: number;
  /** Throws an InputError where it is no YAML. */
  value: () => JsonObject;
}

export interface Built {
  crds: BuiltObject[];
  others: BuiltObject[];
}

export function splitOutput(output: string): Built {
  const built: Built = { crds: [], others: [] };
  for (const { start, end } of splitDocuments(output)) {
    const text = output.slice(start, end);
    const isEmpty = !/^[ \t]*[^#\s]/m.test(text);
    // A kustomization may gather transformers for another. Those are never installed, and are meant to change.
    if (isEmpty || /^apiVersion: builtin$/m.test(text)) continue;
    const object = { text, end, value: once(() => objectAt(readDocuments(text)[0]?.root.value)) };
    const isCrd =
      /^["']?kind["']?: *["']?CustomResourceDefinition\b/m.test(text) ||
      (text.includes('CustomResourceDefinition') && holdsCrds(object));
    (isCrd ? built.crds : built.others).push(object);
  }
  return built;
}

/** Helm prints a list, or JSON, as it was written. */
function holdsCrds(object: BuiltObject): boolean {
  return crdsIn(object).length > 0;
}

export function crdsIn({ value }: BuiltObject): JsonObject[] {
  const items = value().items;
  const objects = Array.isArray(items) ? items.map((item) => objectAt(item)) : [value()];
  return objects.filter(({ kind }) => kind === 'CustomResourceDefinition');
}

export function describeObject(object: JsonObject): string {
  return `${stringAt(object, 'kind')} ${nameOf(object)}`;
}

/** The deepest paths at which two values differ. */
export function differences(a: Json | undefined, b: Json | undefined, path: Path = []): Path[] {
  if (isEqual(a, b)) return [];
  if (isObject(a) && isObject(b))
    return Object.keys({ ...a, ...b }).flatMap((key) => differences(child(a, key), child(b, key), [...path, key]));
  if (Array.isArray(a) && Array.isArray(b) && a.length === b.length)
    return a.flatMap((item, index) => differences(item, b[index], [...path, index]));
  return [path];
}
