import { set } from '../../../transforms/core/contract.js';
import { transformCrd } from '../../document/convert.js';
import { nameOf } from '../../document/crd-places.js';
import { observe } from '../../findings/finding.js';
import { fromPointer, isObject, listAt, objectAt, stringAt, type Json, type JsonObject } from '../../json.js';
import { betaFields, CRD_KIND, V1BETA1 } from '../../kubernetes/crd.js';
import type { EditableDocument } from './editable.js';
import type { PatchEntry } from './kustomization.js';
import { fits, selectsCrds, selectsOnlyBeta } from './references.js';
import { rewriteMerge, rewriteOperations, type Aim } from './rewrite-patch.js';
import { isStalePath, PER_VERSION_KEYS } from './v1-paths.js';
import type { Target } from './workspace.js';

/** Undefined for a CRD that was v1 already, where only paths are renamed. */
export function aimFor({ isMigrated, settings }: Target): Aim | undefined {
  if (!isMigrated) return undefined;
  // A flag that a patch sets stays, whether or not the result depends on it.
  return (before, after) =>
    transformCrd(before, {
      ...settings,
      pinPruning: settings.pinPruning || objectAt(after, 'spec').preserveUnknownFields === false,
    });
}

export function mayPatchCrds(patch: Json, selector: JsonObject | undefined): boolean {
  if (!selector) return isObject(patch) && patch.kind === CRD_KIND;
  return fits(selector.kind, CRD_KIND) && fits(selector.group, 'apiextensions.k8s.io');
}

/** Whether the patch works on v1beta1 only. */
export function isStale(patch: Json, selector: JsonObject | undefined): boolean {
  const isForCrds = selectsCrds(selector ?? patch);
  if (isForCrds && selectsOnlyBeta(selector)) return true;
  if (isObject(patch)) return patch.apiVersion === V1BETA1 || (isForCrds && betaFields(patch).length > 0);
  return (
    (isForCrds || !selector) && listAt(patch).some((operation) => isStalePath(fromPointer(stringAt(operation, 'path'))))
  );
}

export function selects(patch: Json, selector: JsonObject | undefined, { name, state }: Target): boolean {
  if (!selector) return [name, nameOf(state.before)].includes(nameOf(patch));
  // Labels that a kustomization adds are not known here, so only one that the CRD has can rule it out.
  const agrees = (key: string, map: string): boolean =>
    stringAt(selector, key)
      .split(',')
      .every((term) => {
        const [, label = '', operator, wanted] = /^\s*([^!=\s]+)\s*(!=|==?)\s*(\S*)\s*$/.exec(term) ?? [];
        const actual = stringAt(state.before, 'metadata', map, label);
        return !operator || (actual === '' && selectsCrds(selector)) || (actual === wanted) === (operator !== '!=');
      });
  const hasVersion = [stringAt(state.before, 'apiVersion').split('/')[1] ?? '', 'v1beta1'].some((version) =>
    fits(selector.version, version),
  );
  return (
    hasVersion &&
    [name, nameOf(state.before)].some((known) => fits(selector.name, known)) &&
    agrees('labelSelector', 'labels') &&
    agrees('annotationSelector', 'annotations')
  );
}

/**
 * Rewrites a patch for one CRD, and gives that CRD as the patch leaves it. `isListed` says that a kustomization
 * applies the patch, and so can be given a second one for what this one cannot express.
 */
export function applyPatch(patch: EditableDocument, target: Target, isListed: boolean): Target {
  const aim = aimFor(target);
  const { value } = patch;
  const needsSchemas = [...PER_VERSION_KEYS, 'versions'].some((key) => key in objectAt(value, 'spec'));
  const rewritten = Array.isArray(value)
    ? rewriteOperations(value, target.state, aim)
    : !aim && needsSchemas
      ? 'it has v1beta1 versions or schemas, and the CRD is v1 already'
      : rewriteMerge(objectAt(value), target.state, aim, !isListed);
  if (typeof rewritten !== 'string' && patch.decide(rewritten.steps)) return { ...target, state: rewritten.state };
  const cause = typeof rewritten === 'string' ? rewritten : 'its other uses call for another text, so give each a copy';
  patch.report([
    observe('patch-blocked', [], `cannot rewrite this patch for ${target.name}: ${cause}`, { crd: target.name }),
  ]);
  return target;
}

/** A target that asks for v1beta1 without saying that it means CRDs would silently miss this one now. */
export function retarget({ document, at, target: selector }: PatchEntry, { name }: Target): void {
  if (!selectsOnlyBeta(selector) || selectsCrds(selector)) return;
  const path = [...at, 'target', 'version'];
  const message = `this target would miss ${name} in v1, and may select other objects too; give the CRDs an entry with "kind: ${CRD_KIND}"`;
  if (selector?.name === name) document.edit([set(path, 'v1', 'the CRD is v1 now')]);
  else document.report([observe('patch-blocked', path, message, { crd: name })]);
}

export function reportUntied(patch: EditableDocument, name: string): void {
  const message = `this v1beta1 patch is left to you: ${name ? `the CRD ${name}` : 'its CRD'} is not among the files of this run`;
  patch.report([observe('patch-blocked', ['apiVersion'], message)]);
}
