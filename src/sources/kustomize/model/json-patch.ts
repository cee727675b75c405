// Mirrors evanphx/json-patch 4, which kustomize applies JSON 6902 patches with.
import isEqual from 'lodash/isEqual.js';
import { remove, set, type Edit } from '../../../../transforms/core/contract.js';
import { Draft } from '../../../../transforms/engine/apply.js';
import {
  child,
  fromPointer,
  isObject,
  objectAt,
  stringAt,
  toPointer,
  valueAt,
  type Json,
  type JsonObject,
  type Path,
} from '../../../json.js';

/** A pointer as a path into `value`. In a list, `-` is past the end, and a negative index counts from the end. */
export function resolvePointer(value: Json, pointer: string, isInsertion = false): Path {
  const keys = fromPointer(pointer);
  const path: (string | number)[] = [];
  for (const [position, key] of keys.entries()) {
    const parent = valueAt(value, path);
    if (!Array.isArray(parent)) {
      path.push(key);
      continue;
    }
    const index = key === '-' ? parent.length : Number(key);
    const end = isInsertion && position === keys.length - 1 ? parent.length + 1 : parent.length;
    path.push(index < 0 ? end + index : index);
  }
  return path;
}

/** Undefined where the operation fails. */
export function applyOperation(target: JsonObject, operation: Json | undefined): JsonObject | undefined {
  // kustomize keeps notes of its own among the annotations, so an operation always finds that map.
  const touchesAnnotations = stringAt(operation, 'path').startsWith('/metadata/annotations');
  if (!touchesAnnotations || isObject(valueAt(target, ['metadata', 'annotations'])))
    return apply(target, objectAt(operation));
  return apply(edited(target, set(['metadata', 'annotations'], {})), objectAt(operation));
}

function apply(target: JsonObject, operation: JsonObject): JsonObject | undefined {
  const { op, value = null } = operation;
  const pointer = stringAt(operation, 'path');
  if (op === 'move' || op === 'copy') {
    const from = stringAt(operation, 'from');
    const moved = valueAt(target, resolvePointer(target, from));
    const rest = op === 'move' ? apply(target, { op: 'remove', path: from }) : target;
    return moved === undefined || !rest ? undefined : apply(rest, { op: 'add', path: pointer, value: moved });
  }

  const path = resolvePointer(target, pointer, op === 'add');
  const current = valueAt(target, path);
  const parent = valueAt(target, path.slice(0, -1));
  if (op === 'test') return isEqual(current ?? null, value) ? target : undefined;
  if (op === 'remove') return current === undefined ? undefined : edited(target, remove(path));
  if (op === 'add' && Array.isArray(parent)) {
    const index = Number(path.at(-1));
    return index >= 0 && index <= parent.length
      ? edited(target, set(path.slice(0, -1), parent.toSpliced(index, 0, value)))
      : undefined;
  }
  // Unlike the standard, `replace` may create a key.
  const canSet = (op === 'add' || op === 'replace') && (current !== undefined || isObject(parent));
  return canSet ? edited(target, set(path, value)) : undefined;
}

export function edited(target: JsonObject, ...edits: Edit[]): JsonObject {
  const draft = new Draft(target);
  for (const edit of edits) draft.apply(edit);
  return objectAt(draft.value);
}

/** The operations that turn `from` into `to`. */
export function operationsBetween(from: Json | undefined, to: Json | undefined, path: Path): JsonObject[] {
  if (from === to) return [];
  if (to === undefined) return [{ op: 'remove', path: toPointer(path) }];
  if (from === undefined) return [{ op: 'add', path: toPointer(path), value: to }];
  const between = (key: string | number): JsonObject[] =>
    operationsBetween(child(from, key), child(to, key), [...path, key]);
  if (isObject(from) && isObject(to)) return Object.keys({ ...from, ...to }).flatMap(between);
  if (Array.isArray(from) && Array.isArray(to) && from.length === to.length) return [...to.keys()].flatMap(between);
  return isEqual(from, to) ? [] : [{ op: 'replace', path: toPointer(path), value: to }];
}
