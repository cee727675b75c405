import { listAt, objectAt, stringAt, type Json, type JsonObject } from '../../../json.js';
import { nameOf } from '../../../kubernetes/definition.js';
import { applyFields } from './apply-fields.js';
import { applyOperation } from './json-patch.js';
import { settingOf, valueOf } from './kustomization.js';
import { applyMergePatch } from './merge-patch.js';
import { applyReplacement, describeSource, isTargetOf } from './replacements.js';
import { effectiveNamespace, type Gathered, type Resource } from './resource.js';
import { selects } from './selectors.js';
import type { BuildStep, PatchStep, ReplacementStep } from './steps.js';

/** What one step did to one object. */
export interface Effect {
  before: Resource;
  /** Undefined where the object was deleted. */
  after: Resource | undefined;
  /** Why kustomize would stop here. The model goes on, with the object as far as it got. */
  failure?: string;
}

/** The effects of a step on the objects that it selects. Throws a NotModelled. */
export function applyStep(step: BuildStep, gathered: Gathered): Effect[] {
  const { resources } = gathered;
  switch (step.kind) {
    case 'patch':
      return resources
        .filter((resource) => patchSelects(step, resource))
        .map((resource) => applyPatch(step, step.patch.value, resource));
    case 'fields':
      return resources.map((before) => ({ before, after: applyFields(step, before, gathered, valueOf) }));
    case 'replacement':
      return applyReplacements(step, resources);
    case 'unknown':
      return resources
        .filter((resource) => selects(step.target, resource))
        .map((before) => ({ before, after: before }));
  }
}

/** With no target, a patch is for the object that it names. The version is left aside, so that a stale one is seen. */
function patchSelects({ target, patch: { value: patch } }: PatchStep, resource: Resource): boolean {
  if (target) return selects(target, resource);
  const { value, original } = resource;
  const isInNamespace = (object: JsonObject): boolean =>
    !resource.isWhole || effectiveNamespace(object) === effectiveNamespace(objectAt(patch));
  const isNamed = (object: JsonObject): boolean => nameOf(object) === nameOf(patch) && isInNamespace(object);
  return stringAt(patch, 'kind') === value.kind && [value, original].some(isNamed);
}

export function applyPatch({ target, entry, patch: document }: PatchStep, patch: Json, before: Resource): Effect {
  // Its apiVersion only says which object a patch is for.
  const content = Array.isArray(patch) ? patch : { ...objectAt(patch), apiVersion: undefined };
  const history = before.isWhole ? before.history : [...before.history, JSON.stringify(content)];
  if (Array.isArray(patch)) {
    const { value, failure } = applyOperations(before, patch);
    return { before, after: { ...before, value, history }, failure: failure ?? faultOfFlowList(document.owner.text) };
  }

  const isForOtherVersion = !target && stringAt(patch, 'apiVersion') !== before.value.apiVersion;
  const failure = isForOtherVersion
    ? `it says ${stringAt(patch, 'apiVersion')}, and the CRD is ${stringAt(before.value, 'apiVersion')}`
    : undefined;
  if (objectAt(patch).$patch === 'delete') return { before, after: undefined, failure };
  const known = before.isWhole
    ? objectAt(patch)
    : { kind: stringAt(patch, 'kind'), metadata: objectAt(patch, 'metadata') };
  const value = applyMergePatch(before.value, known, objectAt(settingOf(valueOf(entry), 'options')));
  return { before, after: { ...before, value, history }, failure };
}

function applyOperations(resource: Resource, operations: readonly Json[]): { value: JsonObject; failure?: string } {
  let { value } = resource;
  for (const operation of operations) {
    const result = applyOperation(value, operation);
    // Of any other object, the model lacks all but the metadata.
    if (!result && resource.isWhole)
      return { value, failure: `its operation on ${stringAt(operation, 'path')} does not apply` };
    value = result ?? value;
  }
  return { value };
}

/** kustomize takes a patch that starts with a bracket for JSON. */
function faultOfFlowList(text: string): string | undefined {
  try {
    if (text.trimStart().startsWith('[')) JSON.parse(text);
    return undefined;
  } catch {
    return 'it starts with [ and is no JSON';
  }
}

function applyReplacements({ entry }: ReplacementStep, resources: readonly Resource[]): Effect[] {
  const replacement = valueOf(entry);
  const source = describeSource(replacement, resources);
  return resources.flatMap((before) => {
    const targets = listAt(settingOf(replacement, 'targets')).filter((target) => isTargetOf(target, before));
    const effect: Effect = { before, after: before };
    for (const target of targets) {
      const replaced = applyReplacement(effect.after ?? before, target, source);
      if (replaced) effect.after = replaced;
      else effect.failure = 'a field that it replaces is not there';
    }
    return targets.length > 0 ? [effect] : [];
  });
}
