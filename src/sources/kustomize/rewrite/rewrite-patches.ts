import isEqual from 'lodash/isEqual.js';
import { isEdit, type Step } from '../../../../transforms/core/contract.js';
import { isOldPath, MOVED_TO_VERSIONS, oldFieldsIn } from '../../../../transforms/plain/field-map.js';
import { fromPointer, isObject, listAt, objectAt, stringAt, type Json } from '../../../json.js';
import { CRD_KIND, nameOf, V1, V1BETA1 } from '../../../kubernetes/definition.js';
import { EditedValue } from '../../../yaml/edited.js';
import type { Effect } from '../model/apply-step.js';
import type { ConfigDocument } from '../model/config-text.js';
import { settingOf, wholeOf } from '../model/kustomization.js';
import { describeResource, isCrd, type Resource } from '../model/resource.js';
import type { PatchStep } from '../model/steps.js';
import { findAmbiguity } from './ambiguous-yaml.js';
import { rewriteMergePatch } from './rewrite-merge-patch.js';
import { renameOperations, rewriteOperations } from './rewrite-operations.js';
import type { Units } from './units.js';
import type { Workspace } from './workspace.js';

/** One object that a patch is applied to, in one build. */
export interface PatchUse extends Effect {
  /** Undefined for a patch that no kustomization lists. */
  step: PatchStep | undefined;
  unseenSource: string | undefined;
}

/** Whether a patch works on v1beta1 only. */
export function isStale(patch: Json): boolean {
  if (isObject(patch))
    return patch.kind === CRD_KIND && (patch.apiVersion === V1BETA1 || oldFieldsIn(patch).length > 0);
  return listAt(patch).some((operation) => isOldPath(fromPointer(stringAt(operation, 'path'))));
}

/** Gives a patch the one text that serves all its uses, or blocks it with the CRDs that it is for. */
export function rewritePatch(
  patch: ConfigDocument,
  uses: readonly PatchUse[],
  workspace: Workspace,
  units: Units,
): void {
  const crds = uses
    .map(({ before }) => before)
    .filter((resource) => isCrd(resource) && (workspace.isMigrated(resource) || isStale(patch.value)));
  if (crds.length === 0) return;
  const listings = uses.flatMap(({ step }) => step?.entry.document.owner.file ?? []);
  units.join([patch.owner.file, ...listings, ...crds.map(({ file }) => file)]);

  const ambiguity = findAmbiguity(patch.source);
  if (ambiguity) {
    units.block({ document: patch, at: ambiguity.at }, `cannot rewrite this patch: ${ambiguity.message}`, crds);
    return;
  }
  const rewrite = agreedRewrite(patch.value, uses, workspace);
  if (typeof rewrite === 'string') units.block(wholeOf(patch), `cannot rewrite this patch: ${rewrite}`, crds);
  else patch.edit(rewrite);
}

/** A string says why there is none. */
function agreedRewrite(patch: Json, uses: readonly PatchUse[], workspace: Workspace): Step[] | string {
  let agreed: { steps: Step[]; result: Json; name: string } | undefined;
  for (const use of uses.filter(({ before }) => isCrd(before))) {
    const name = nameOf(use.before.original);
    const steps = rewriteFor(patch, use, workspace);
    if (typeof steps === 'string') return steps;
    const result = withoutApiVersion(applied(patch, steps));
    if (agreed && !isEqual(agreed.result, result))
      return `${agreed.name} and ${name} need different v1 forms of it; give each a copy, with a target of its own`;
    // The results differ in the apiVersion at most, and the one with more steps has that changed too.
    if (!agreed || steps.length > agreed.steps.length) agreed = { steps, result, name };
  }
  // A patch that keeps its content goes on doing the same to any other object.
  if (!agreed || isEqual(agreed.result, withoutApiVersion(patch))) return agreed?.steps ?? [];

  const other = uses.find(({ before }) => !isCrd(before));
  if (other)
    return `it is applied to ${describeResource(other.before)} too; give the CRDs a copy, with "kind: ${CRD_KIND}" in its target`;
  const broad = uses.find(
    ({ step, before, unseenSource }) =>
      unseenSource && step?.target && settingOf(step.target, 'name') !== nameOf(before.original),
  );
  if (broad)
    return `its target may also select objects from ${broad.unseenSource}, which cannot be seen here; give the target the name of its CRD`;
  return agreed.steps;
}

function rewriteFor(patch: Json, use: PatchUse, workspace: Workspace): Step[] | string {
  const { before, after, failure, step } = use;
  const name = nameOf(before.original);
  if (!workspace.isMigrated(before)) return isStale(patch) ? repairFor(patch, before, workspace) : [];
  const touchesSpec = !isEqual(before.value.spec, after?.value.spec);
  if (touchesSpec && after && workspace.fileAt(before.file)?.context.language)
    return `${name} is a template, so the result depends on its values; make the change in the template`;
  if (failure && (Array.isArray(patch) || touchesSpec))
    return `on ${name}, ${failure}; fix that first, so that the project builds`;

  if (Array.isArray(patch))
    return rewriteOperations(patch, before.value, (value) => workspace.expected({ ...before, value }));
  const start = workspace.expected(before).crd;
  const goal = after ? workspace.expected(after).crd : start;
  return rewriteMergePatch(objectAt(patch), { start, goal, standsAlone: step === undefined });
}

/** A stale patch for a CRD that this run does not change. It fails the build, or makes the CRD invalid. */
function repairFor(patch: Json, crd: Resource, workspace: Workspace): Step[] | string {
  const name = nameOf(crd.original);
  if (crd.value.apiVersion !== V1) {
    return workspace.fileAt(crd.file) ? [] : `${name} is in ${workspace.nameOf(crd.file)}; add that file to the run`;
  }
  if (Array.isArray(patch))
    return (
      renameOperations(patch, crd.value) ??
      `${name} is v1 already, and the operations do not apply to it; write them for v1`
    );
  const hasVersionFields = [...Object.keys(MOVED_TO_VERSIONS), 'versions'].some(
    (key) => key in objectAt(patch, 'spec'),
  );
  if (hasVersionFields)
    return `${name} is v1 already, and the patch has v1beta1 versions or schemas; write it as a JSON 6902 patch for v1`;
  return rewriteMergePatch(objectAt(patch), { start: crd.value, goal: crd.value, standsAlone: false });
}

function applied(patch: Json, steps: readonly Step[]): Json {
  const trial = new EditedValue(patch);
  for (const edit of steps.filter(isEdit)) trial.apply(edit);
  return trial.value;
}

/** Under a target, a patch's apiVersion has no effect. */
function withoutApiVersion(patch: Json): Json {
  return isObject(patch) ? { ...patch, apiVersion: '' } : patch;
}
