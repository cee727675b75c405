import isEqual from 'lodash/isEqual.js';
import { conversionWebhook } from '../../../transforms/shape/conversion-webhook.js';
import { copy, isEdit, relocate, remove, set, type Edit, type Step } from '../../../transforms/core/contract.js';
import { runTransforms, type TransformResult } from '../../../transforms/core/run.js';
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
} from '../../json.js';
import { V1 } from '../../kubernetes/crd.js';
import { applyMerge, applyOperation, operationsBetween, resolvePointer } from './json-patch.js';
import { PER_VERSION_KEYS, toV1Paths } from './v1-paths.js';

/** A CRD at some point of a build: as the old files make it, and as the new ones do. */
export interface State {
  before: JsonObject;
  after: JsonObject;
}

/** Migrates `before` as a whole, which is what `after` has to come to. */
export type Aim = (before: JsonObject, after: JsonObject) => TransformResult;

export interface Rewritten {
  /** Edits to the patch. */
  steps: Step[];
  state: State;
}

const REASON = 'the CRD is v1 now';
/** kustomize refuses a patch without operations. */
const NO_OPERATION = { op: 'test', path: '/kind', value: 'CustomResourceDefinition' };

/** What is still to be done to `after`, beyond what the patches so far do. */
export function shortfall({ before, after }: State, aim: Aim): JsonObject[] {
  return operationsBetween(after.spec, aim(before, after).crd.spec, ['spec']);
}

/**
 * Rewrites a strategic-merge patch. A patch on `versions` would replace the whole list, so a schema, subresources
 * or columns are taken out and left to `shortfall`, unless the patch has the list anyway or `keepsAll` asks for it.
 */
export function rewriteMerge(patch: JsonObject, state: State, aim: Aim | undefined, keepsAll: boolean): Rewritten {
  const before = { ...mergeInto(state.before, patch), apiVersion: state.before.apiVersion };
  const spec = objectAt(patch, 'spec');
  const reviewVersions = ['spec', 'conversion', 'webhook', 'conversionReviewVersions'];
  const keepsOwnVersions = valueAt(state.after, reviewVersions) !== undefined;
  const steps: Step[] = [
    ...(patch.apiVersion === V1 || !patch.apiVersion ? [] : [set(['apiVersion'], V1, REASON)]),
    ...runTransforms(patch, [conversionWebhook]).steps.filter((step) => !(keepsOwnVersions && step.op === 'set')),
  ];
  if (spec.preserveUnknownFields === true)
    steps.push(remove(['spec', 'preserveUnknownFields'], 'v1 allows only false'));
  const perVersion = ['version', ...PER_VERSION_KEYS].filter((key) => key in spec);
  steps.push(...perVersion.map((key) => remove(['spec', key], 'v1 has it on each version')));
  if (aim && (spec.versions ?? (keepsAll && perVersion.length > 0))) {
    steps.push(set(['spec', 'versions'], listAt(aim(before, state.after).crd, 'spec', 'versions'), REASON));
  }
  const rewritten = runTransforms(patch, [{ name: 'patch', run: () => steps }]).crd;
  if (perVersion.length > 0 && isEqual(rewritten.spec, {})) steps.push(remove(['spec'], 'it is empty'));
  return { steps, state: { before, after: mergeInto(state.after, rewritten) } };
}

/** A patch with a target may give any name, and the CRD keeps its own. */
function mergeInto(crd: JsonObject, patch: JsonObject): JsonObject {
  return applyMerge(applyMerge(crd, patch), { metadata: { name: stringAt(crd, 'metadata', 'name') } });
}

/** Rewrites a JSON 6902 patch. A string says why it does not apply to the CRD. */
export function rewriteOperations(operations: readonly Json[], start: State, aim: Aim | undefined): Rewritten | string {
  let { before, after } = start;
  const replacements: Edit[][] = [];
  const counts: number[] = [];
  for (const [index, operation] of operations.entries()) {
    const pointer = stringAt(operation, 'path');
    const path = resolvePointer(before, pointer);
    const patched = aim && applyOperation(before, operation);
    if (aim && !patched) return `its operation on ${pointer} does not apply`;
    const aimed =
      patched && (path[0] === 'spec' || path.length === 0)
        ? aim(patched, pinsPruning(operation) ? patched : after)
        : undefined;
    const kept: JsonObject[] = [];
    for (const candidate of translate(objectAt(operation), path, after, aimed?.crd)) {
      const applied = applyOperation(after, candidate);
      if (applied) kept.push(candidate);
      after = applied ?? after;
    }
    if (!patched && kept.length === 0) return `its operation on ${pointer} does not apply`;
    before = patched ?? after;
    counts.push(kept.length);
    replacements.push(editsOf(index, objectAt(operation), kept, path, aimed?.steps ?? []));
  }
  return { steps: arrange(replacements, counts), state: { before, after } };
}

function pinsPruning(operation: Json | undefined): boolean {
  return stringAt(operation, 'path') === '/spec/preserveUnknownFields';
}

/** The operation on each place that its path has in v1, with the value that the migrated CRD has there. */
function translate(operation: JsonObject, path: Path, after: JsonObject, aimed: JsonObject | undefined): JsonObject[] {
  const versions = listAt(aimed ?? after, 'spec', 'versions').map((_, index) => [String(index)]);
  const pointers = (key: string): string[] => toV1Paths(fromPointer(stringAt(operation, key)), versions).map(toPointer);
  const sources = pointers('from');
  return pointers('path').flatMap((pointer, index): JsonObject[] => {
    const { op } = operation;
    if (op === 'move' || op === 'copy') return [{ ...operation, path: pointer, from: sources[index] ?? sources[0] }];
    if (path.join() === 'apiVersion' && op !== 'remove') return [{ ...operation, value: V1 }];
    if (!aimed || op === 'test') return [{ ...operation, path: pointer }];
    const wanted = valueAt(aimed, resolvePointer(aimed, pointer.replace(/\/-$/, `/${path.at(-1)}`)));
    if (op !== 'remove')
      return wanted === undefined
        ? []
        : [
            {
              ...operation,
              path: pointer,
              value: wanted,
              op: op === 'replace' && valueAt(after, resolvePointer(after, pointer)) === undefined ? 'add' : op,
            },
          ];
    // Without its schema a version gets the one that takes anything.
    const isRefilled = wanted !== undefined && typeof path.at(-1) !== 'number';
    return [isRefilled ? { op: 'replace', path: pointer, value: wanted } : { ...operation, path: pointer }];
  });
}

/** Edits that make the operation, which stands at `index` and after, into those that replace it. */
function editsOf(
  index: number,
  operation: JsonObject,
  kept: JsonObject[],
  path: Path,
  crdSteps: readonly Step[],
): Edit[] {
  // A whole spec is edited as the CRD would be, so that its blocks move with their comments.
  const inValue = (at: Path): Path => [index, 'value', ...at.slice(path.length)];
  const bodySteps =
    path.length > 1 || kept.length !== 1 ? [] : crdSteps.filter(isEdit).filter((step) => startsWith(step.path, path));
  return [
    ...bodySteps.map((step) => relocate(step, inValue)),
    ...kept.flatMap((replacement, offset) =>
      Object.entries(replacement).flatMap(([key, value]) =>
        value === undefined || isEqual(value, operation[key]) ? [] : [set([index + offset, key], value, REASON)],
      ),
    ),
  ];
}

/** Drops and multiplies the operations in the list, then makes the edits to each at its new index. */
function arrange(replacements: Edit[][], counts: number[]): Step[] {
  const total = counts.reduce((sum, count) => sum + count, 0);
  const isReshaped = counts.some((count) => count !== 1);
  // The new list is built behind the old one, which is then removed.
  const sources = isReshaped ? counts.flatMap((count, index) => Array.from({ length: count }, () => index)) : [];
  const steps: Step[] = [
    ...sources.map((source, position) => copy([source], [counts.length + position], 'one operation for each version')),
    ...(isReshaped ? counts.map(() => remove([0], REASON)) : []),
    ...(total === 0 ? [set([0], NO_OPERATION, 'nothing is left to do')] : []),
  ];
  let position = 0;
  for (const [index, edits] of replacements.entries()) {
    const shift = ([first, ...rest]: Path): Path => [Number(first) - index + position, ...rest];
    steps.push(...edits.map((edit) => relocate(edit, shift)));
    position += counts[index] ?? 0;
  }
  return steps;
}
