import isEqual from 'lodash/isEqual.js';
import { Draft } from '../../../transforms/core/apply.js';
import { remove, set } from '../../../transforms/core/contract.js';
import {
  child,
  fromPointer,
  isObject,
  listAt,
  objectAt,
  put,
  stringAt,
  toPointer,
  valueAt,
  type Json,
  type JsonObject,
  type Path,
} from '../../json.js';

/** A pointer as a path into `value`, with numbers for list indexes. `-` is the index after the last. */
export function resolvePointer(value: Json, pointer: string): Path {
  const path: (string | number)[] = [];
  for (const key of fromPointer(pointer)) {
    const parent = valueAt(value, path);
    path.push(Array.isArray(parent) ? (key === '-' ? parent.length : Number(key)) : key);
  }
  return path;
}

/** One JSON 6902 operation, as kustomize applies it. Undefined where it fails. */
export function applyOperation(target: JsonObject, operation: Json | undefined): JsonObject | undefined {
  const { op, value = null } = objectAt(operation);
  const pointer = stringAt(operation, 'path');
  const path = resolvePointer(target, pointer);
  const exists = valueAt(target, path) !== undefined;
  if (op === 'test') return isEqual(valueAt(target, path) ?? null, value) ? target : undefined;
  if (op === 'move' || op === 'copy') {
    const from = stringAt(operation, 'from');
    const moved = valueAt(target, resolvePointer(target, from));
    const rest = op === 'move' ? applyOperation(target, { op: 'remove', path: from }) : target;
    return moved === undefined || !rest ? undefined : applyOperation(rest, { op: 'add', path: pointer, value: moved });
  }
  const [parentPath, key] = [path.slice(0, -1), path.at(-1)];
  const parent = valueAt(target, parentPath);
  const draft = new Draft(target);
  if (op === 'remove' && exists) draft.apply(remove(path, ''));
  else if (op === 'add' && Array.isArray(parent) && Number(key) <= parent.length)
    draft.apply(set(parentPath, parent.toSpliced(Number(key), 0, value), ''));
  // kustomize lets `replace` create a key.
  else if ((op === 'add' || op === 'replace') && (exists || isObject(parent))) draft.apply(set(path, value, ''));
  else return undefined;
  return objectAt(draft.value);
}

/** A strategic-merge patch on a CRD, whose lists have no merge keys and so are replaced whole. */
export function applyMerge(target: Json | undefined, patch: JsonObject): JsonObject {
  const result = patch.$patch === 'replace' ? {} : { ...objectAt(target) };
  for (const [key, value] of Object.entries(patch)) {
    if (key === '$patch' || value === undefined) continue;
    if (value === null || child(value, '$patch') === 'delete') delete result[key];
    else put(result, key, isObject(value) ? applyMerge(child(result, key), value) : value);
  }
  return result;
}

/** The operations that turn `from` into `to`. */
export function operationsBetween(from: Json | undefined, to: Json | undefined, path: Path): JsonObject[] {
  if (from === to) return [];
  if (to === undefined) return [{ op: 'remove', path: toPointer(path) }];
  if (from === undefined) return [{ op: 'add', path: toPointer(path), value: to }];
  const sameLength = Array.isArray(from) && Array.isArray(to) && from.length === to.length;
  if (!sameLength && !(isObject(from) && isObject(to)))
    return isEqual(from, to) ? [] : [{ op: 'replace', path: toPointer(path), value: to }];
  const keys = sameLength ? [...listAt(to).keys()] : Object.keys({ ...objectAt(from), ...objectAt(to) });
  return keys.flatMap((key) => operationsBetween(child(from, key), child(to, key), [...path, key]));
}
