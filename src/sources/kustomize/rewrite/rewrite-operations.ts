import isEqual from 'lodash/isEqual.js';
import { isEdit, relocate, set, type Edit, type Step } from '../../../../transforms/core/contract.js';
import type { TransformResult } from '../../../../transforms/engine/run.js';
import { toV1Paths } from '../../../../transforms/plain/field-map.js';
import {
  fromPointer,
  listAt,
  objectAt,
  startsWith,
  stringAt,
  toPointer,
  valueAt,
  type Json,
  type JsonObject,
  type Path,
} from '../../../json.js';
import { CRD_KIND, V1 } from '../../../kubernetes/definition.js';
import { applyOperation, resolvePointer } from '../model/json-patch.js';
import { rearrange } from './rearrange.js';

/** kustomize rejects a patch without operations. */
const NO_OPERATION = { op: 'test', path: '/kind', value: CRD_KIND };

/** What takes the place of one operation: none, one, or one for each version. */
interface Translation {
  operation: JsonObject;
  replacements: JsonObject[];
  /** Edits within its value, where that is a whole spec whose blocks should move with their comments. */
  valueEdits: Edit[];
}

/** Edits for a JSON 6902 patch on a CRD that is migrated. Each operation must apply to `before`. */
export function rewriteOperations(
  operations: readonly Json[],
  before: JsonObject,
  migrate: (crd: JsonObject) => TransformResult,
): Step[] {
  let old = before;
  let current = migrate(before).crd;
  const translations = operations.map((written): Translation => {
    const operation = objectAt(written);
    const path = resolvePointer(old, stringAt(operation, 'path'), operation.op === 'add');
    old = applyOperation(old, operation) ?? old;
    const goal = path.length === 0 || path[0] === 'spec' ? migrate(old) : undefined;

    // An operation on something that the migration removed does not apply any more, and is dropped.
    const replacements: JsonObject[] = [];
    for (const candidate of translate(operation, path, current, goal?.crd)) {
      const result = applyOperation(current, candidate);
      if (result) replacements.push(candidate);
      current = result ?? current;
    }
    const isWholeSpec = path.length <= 1 && replacements.length === 1 && 'value' in operation;
    return { operation, replacements, valueEdits: isWholeSpec && goal ? editsBelow(path, goal.steps) : [] };
  });
  return toEdits(translations);
}

/** Edits for a patch that has v1beta1 paths for a CRD that is v1 already. Undefined where it still would not apply. */
export function renameOperations(operations: readonly Json[], crd: JsonObject): Step[] | undefined {
  let current = crd;
  const translations: Translation[] = [];
  for (const operation of operations.map((written) => objectAt(written))) {
    const replacements = translate(operation, [], current, undefined);
    for (const replacement of replacements) {
      const result = applyOperation(current, replacement);
      if (!result) return undefined;
      current = result;
    }
    translations.push({ operation, replacements, valueEdits: [] });
  }
  return toEdits(translations);
}

/** The operation on each place that its path has in v1, with the value that `goal` has there. */
function translate(
  operation: JsonObject,
  oldPath: Path,
  current: JsonObject,
  goal: JsonObject | undefined,
): JsonObject[] {
  const { op, path: oldPointer } = operation;
  if (oldPointer === '/apiVersion' && 'value' in operation) return [{ ...operation, value: V1 }];
  // An operation that sets preserveUnknownFields to false stays, although v1 may not need it.
  if (oldPointer === '/spec/preserveUnknownFields' && operation.value === false && op !== 'test') return [operation];

  const versions = listAt(goal ?? current, 'spec', 'versions').map((_, index) => [String(index)]);
  const pointersOf = (key: string): string[] =>
    toV1Paths(fromPointer(stringAt(operation, key)), versions).map(toPointer);
  const sources = pointersOf('from');
  return pointersOf('path').flatMap((pointer, index): JsonObject[] => {
    if (op === 'move' || op === 'copy') return [{ ...operation, path: pointer, from: sources[index] ?? sources[0] }];
    if (!goal || op === 'test') return [{ ...operation, path: pointer }];

    const isListItem = typeof oldPath.at(-1) === 'number';
    const path = resolvePointer(goal, pointer);
    const wanted = valueAt(goal, isListItem ? path.with(-1, Number(oldPath.at(-1))) : path);
    if (op === 'remove') {
      // Without its schema a version gets the one that takes anything.
      const isRefilled = wanted !== undefined && !isListItem;
      return [isRefilled ? { op: 'replace', path: pointer, value: wanted } : { ...operation, path: pointer }];
    }
    if (wanted === undefined) return [];
    const isMissing = valueAt(current, resolvePointer(current, pointer)) === undefined;
    return [{ ...operation, path: pointer, value: wanted, op: op === 'replace' && isMissing ? 'add' : op }];
  });
}

/** The edits of a CRD that lie below `path`, with paths into an operation's value. */
function editsBelow(path: Path, steps: readonly Step[]): Edit[] {
  const below = steps.filter(isEdit).filter((edit) => startsWith(edit.path, path));
  return below.map((edit) => relocate(edit, (at) => ['value', ...at.slice(path.length)]));
}

/** First each operation is dropped or copied, as often as it has replacements. Then each copy is edited into one. */
function toEdits(translations: readonly Translation[]): Edit[] {
  const copies = translations.flatMap(({ replacements, ...rest }, index) =>
    replacements.map((replacement) => ({ index, replacement, ...rest })),
  );
  const edits = rearrange([], translations.length, copies.length > 0 ? copies : [{ value: NO_OPERATION }]);
  for (const [position, { operation, replacement, valueEdits }] of copies.entries()) {
    edits.push(...valueEdits.map((edit) => relocate(edit, (path) => [position, ...path])));
    for (const [key, value] of Object.entries(replacement)) {
      if (value !== undefined && !isEqual(value, operation[key])) edits.push(set([position, key], value));
    }
  }
  return edits;
}
