import { differences, isObject, listAt, stringAt, type Json, type JsonObject } from '../../json.js';
import type { Effect } from '../../sources/kustomize/model/apply-step.js';
import type { Visit } from '../../sources/kustomize/model/builder.js';
import { valueOf } from '../../sources/kustomize/model/kustomization.js';
import type { Resource } from '../../sources/kustomize/model/resource.js';

/** The steps of a build that select a CRD and may change its `spec`. A namespace for its webhook does not count. */
export function stepsOnSpecOf({ original }: Resource, visits: readonly Visit[]): { files: string[]; text: string }[] {
  return visits.flatMap(({ step, effects }) => {
    const effect = effects.find(({ before }) => before.original === original);
    // A patch counts by what it says, so that this does not rest on how the model applies it.
    const patch = step.kind === 'patch' ? step.patch : undefined;
    if (!effect || !(patch ? goesPastMetadata(patch.value) : changesApi(effect))) return [];
    const files = [step.entry.document, ...(patch ? [patch] : [])].map(({ owner }) => owner.file);
    return [{ files, text: JSON.stringify([valueOf(step.entry), patch?.value]) }];
  });
}

function goesPastMetadata(patch: Json): boolean {
  if (isObject(patch)) return Object.keys(patch).some((key) => !['apiVersion', 'kind', 'metadata'].includes(key));
  return listAt(patch).some((operation) => {
    const paths = [stringAt(operation, 'path'), stringAt(operation, 'from') || '/metadata/'];
    return !paths.every((path) => path.startsWith('/metadata/'));
  });
}

export function changesApi({ before, after }: Effect): boolean {
  return differsInApi(before.value, after?.value);
}

/** The model does not know what a replacement or a var copies. In the webhook's address, no verdict depends on that. */
export function differsInApi(before: JsonObject, after: JsonObject | undefined): boolean {
  return differences(before.spec, after?.spec).some(([key]) => key !== 'conversion');
}
