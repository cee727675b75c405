import isEqual from 'lodash/isEqual.js';
import { isEdit, remove, set, type Step } from '../../../../transforms/core/contract.js';
import { runTransforms } from '../../../../transforms/engine/run.js';
import { conversionWebhook } from '../../../../transforms/index.js';
import { OLD_SPEC_KEYS } from '../../../../transforms/plain/field-map.js';
import { listAt, objectAt, valueAt, type JsonObject } from '../../../json.js';
import { V1, V1BETA1 } from '../../../kubernetes/definition.js';
import { edited } from '../model/json-patch.js';

const REVIEW_VERSIONS = ['spec', 'conversion', 'webhook', 'conversionReviewVersions'];

/** The v1 CRD that a patch is applied to, and the one that should come of it. */
export interface MergeContext {
  start: JsonObject;
  goal: JsonObject;
  /** Whether the patch has to do all by itself, since no kustomization lists it that could be given another. */
  standsAlone: boolean;
}

/**
 * Edits for a strategic-merge patch. A patch on `versions` replaces the whole list, so a schema, subresources or
 * columns are taken out and left to a correction, unless the patch has that list anyway or stands alone.
 */
export function rewriteMergePatch(patch: JsonObject, { start, goal, standsAlone }: MergeContext): Step[] {
  const steps: Step[] = [];
  if (patch.apiVersion === V1BETA1) steps.push(set(['apiVersion'], V1));

  // The only thing that this transform sets is the default review versions, which must not replace the CRD's own.
  const hasReviewVersions = valueAt(start, REVIEW_VERSIONS) !== undefined;
  steps.push(...runTransforms(patch, [conversionWebhook]).steps.filter(({ op }) => op !== 'set' || !hasReviewVersions));

  const spec = objectAt(patch, 'spec');
  if (spec.preserveUnknownFields === true) steps.push(remove(['spec', 'preserveUnknownFields']));
  const oldKeys = OLD_SPEC_KEYS.filter((key) => key in spec);
  steps.push(...oldKeys.map((key) => remove(['spec', key])));
  if (spec.versions || (standsAlone && oldKeys.length > 0))
    steps.push(set(['spec', 'versions'], listAt(goal, 'spec', 'versions')));

  const isSpecEmpty = isEqual(edited(patch, ...steps.filter(isEdit)).spec, {});
  if (oldKeys.length > 0 && isSpecEmpty) steps.push(remove(['spec']));
  return steps;
}
