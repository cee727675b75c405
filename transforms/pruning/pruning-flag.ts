import { remove, set, type BuiltInTransform, type Step, type TransformContext } from '../core/contract.js';
import { LINKS } from '../core/links.js';
import { schemaNodes } from '../helpers/schemas.js';
import { valueAt, type JsonObject } from '../plain/json.js';

const FLAG = ['spec', 'preserveUnknownFields'];

/**
 * On a cluster that got the CRD as v1beta1, the flag stays true until a manifest says false, and until then
 * nothing is pruned and defaults and conversion webhooks are rejected. But the API server never returns an explicit false,
 * which GitOps tools show as a permanent difference. So it is written only where it matters.
 */
export const pruningFlag: BuiltInTransform = {
  name: 'pruning-flag',
  description: 'Writes `spec.preserveUnknownFields: false` where the result depends on it, and removes it otherwise.',
  link: LINKS.fieldPruning,
  needs: ['root-metadata', 'prune-markers'],
  *run(crd, context) {
    if (context.isValidV1 && !context.pinPruning) return;
    if (isNeeded(crd, context)) yield* writeFlag(crd);
    else if (valueAt(crd, FLAG) !== undefined) yield remove(FLAG, 'v1 allows only false, its default');
  },
};

/** Follows the user's transforms, which may have added a default or a webhook. A flag that they wrote stays. */
export const pruningFlagAgain: BuiltInTransform = {
  ...pruningFlag,
  run: (crd, context) => (!context.isValidV1 && isNeeded(crd, context) ? writeFlag(crd) : []),
};

function isNeeded(crd: JsonObject, { mode, pinPruning }: TransformContext): boolean {
  return (
    mode === 'prune' ||
    pinPruning ||
    valueAt(crd, ['spec', 'conversion', 'strategy']) === 'Webhook' ||
    schemaNodes(crd).some(({ schema }) => schema.default !== undefined)
  );
}

function writeFlag(crd: JsonObject): Step[] {
  return valueAt(crd, FLAG) === false ? [] : [set(FLAG, false, 'the result depends on it')];
}
