import { basename } from 'node:path';
import { isOldPath, toV1Paths } from '../../../../transforms/plain/field-map.js';
import { isWithin } from '../../../files/paths.js';
import { readText } from '../../../files/read.js';
import { fromPointer, listAt, objectAt, stringAt, toPointer } from '../../../json.js';
import { isPatch, nameOf } from '../../../kubernetes/definition.js';
import { observe } from '../../../report/finding.js';
import { findCrds } from '../../manifest/crd-places.js';
import type { Builder } from '../model/builder.js';
import { ConfigText, type ConfigDocument } from '../model/config-text.js';
import { applyOperation } from '../model/json-patch.js';
import { wholeOf } from '../model/kustomization.js';
import { applyMergePatch } from '../model/merge-patch.js';
import { isCrd, type Resource } from '../model/resource.js';
import { nearestCrd, reportMissingCrd } from './find-crd.js';
import { isStale, rewritePatch, type PatchUse } from './rewrite-patches.js';
import type { Units } from './units.js';
import type { RunFile, Workspace } from './workspace.js';

// kubebuilder ships patches that are commented out of their kustomization. They have to work once they are switched on.

const OLD_OPERATION =
  /path["']?: *["']?\/spec\/(validation|conversion\/(webhookClientConfig|conversionReviewVersions)|subresources|additionalPrinterColumns)/;

/** Whether some of the CRDs in a text lack a plural, as patches do, or it has operations on v1beta1 fields. */
export function mayBePatch(text: string, mayHoldCrd: boolean): boolean {
  const kinds = mayHoldCrd ? (text.match(/kind["']?\s*:\s*["']?CustomResourceDefinition/g)?.length ?? 0) : 0;
  return kinds > 0 ? kinds > (text.match(/\bplural["']?\s*:\s*["']?\w/g)?.length ?? 0) : OLD_OPERATION.test(text);
}

export function rewriteUnlistedPatches(builder: Builder, workspace: Workspace, units: Units): void {
  const unlisted = workspace.run.files.filter(
    (file) => file.mayBePatch && !workspace.configs.has(file.real) && holdsOnlyPatches(file),
  );
  const patches = unlisted.flatMap((file) =>
    (workspace.before.openConfig(file.real)?.documents ?? []).map((patch) => ({ file, patch })),
  );
  for (const { file, patch } of patches.filter((each) => isStale(each.patch.value))) {
    const name = nameOf(patch.value);
    const crd = name ? nearestCrd(name, file.real, workspace) : crdNamedInComments(file, builder);
    if (crd) rewritePatch(patch, [tryPatch(patch, crd)], workspace, units);
    else reportUnused(patch, file, builder, units);
  }
}

function reportUnused(patch: ConfigDocument, file: RunFile, builder: Builder, units: Units): void {
  const above = [...builder.results.keys()].filter((directory) => isWithin(file.real, directory));
  const isCommentedOut = above.some((directory) =>
    builder.open(directory)?.document.owner.text.includes(basename(file.path)),
  );
  const name = nameOf(patch.value);
  if (name ? above.length > 0 : isCommentedOut) {
    const message = `nothing uses this v1beta1 patch, and ${name ? `the CRD ${name}` : 'its CRD'} is not here; it was left as it is, and can be deleted`;
    return patch.report(observe('patch-unused', ['apiVersion'], message));
  }
  const paths = listAt(patch.value).map((operation) => fromPointer(stringAt(operation, 'path')));
  const index = paths.findIndex(isOldPath);
  const old = paths[index];
  if (!old) return reportMissingCrd(patch, units);
  const [moved = []] = toV1Paths(old, [['N']]);
  const each = moved.includes('N') ? ', once for each version N from 0' : '';
  const message = `no kustomization uses this JSON patch, so it is left to you: in v1, ${toPointer(old)} becomes ${toPointer(moved)}${each}`;
  units.block({ ...wholeOf(patch), at: [index, 'path'] }, message, []);
}

function holdsOnlyPatches(file: RunFile): boolean {
  const source = readText(file);
  const values = 'text' in source ? new ConfigText(file.real, source.text).documents.map(({ value }) => value) : [];
  const holdsWholeCrd = values.some((value) => findCrds(value).some(({ crd }) => crd !== value || !isPatch(crd)));
  return !holdsWholeCrd && values.some(isStale);
}

/** A list of operations names no CRD. Its commented-out entry does, unless the kustomization has only one. */
function crdNamedInComments(file: RunFile, builder: Builder): Resource | undefined {
  for (const [directory, { resources }] of builder.results) {
    const text = isWithin(file.real, directory) ? builder.open(directory)?.document.owner.text : undefined;
    const entry = text?.split(/^[\s#]*- /m).find((item) => item.includes(basename(file.path)));
    const crds = entry === undefined ? [] : resources.filter(isCrd);
    const crd = crds.length === 1 ? crds[0] : crds.find(({ original }) => entry?.includes(nameOf(original)));
    if (crd) return crd;
  }
  return undefined;
}

function tryPatch({ value: patch }: ConfigDocument, before: Resource): PatchUse {
  const value = Array.isArray(patch)
    ? patch.reduce<Resource['value'] | undefined>(
        (crd, operation) => crd && applyOperation(crd, operation),
        before.value,
      )
    : applyMergePatch(before.value, objectAt(patch));
  const failure = value ? undefined : 'one of its operations does not apply';
  return {
    before,
    after: { ...before, value: value ?? before.value },
    failure,
    step: undefined,
    unseenSource: undefined,
  };
}
