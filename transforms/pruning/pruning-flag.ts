import { remove, set, type BuiltInTransform } from '../core/contract.js';
import { LINKS } from '../core/links.js';
import { schemaNodes } from '../helpers/schemas.js';
import { valueAt } from '../plain/json.js';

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
  *run(crd, { mode, pinPruning, isValidV1 }) {
    if (isValidV1 && !pinPruning) return;
    const current = valueAt(crd, FLAG);
    const hasWebhook = valueAt(crd, ['spec', 'conversion', 'strategy']) === 'Webhook';
    if (
      mode === 'prune' ||
      pinPruning ||
      hasWebhook ||
      schemaNodes(crd).some(({ schema }) => schema.default !== undefined)
    ) {
      if (current !== false) yield set(FLAG, false, 'the result depends on it');
    } else if (current !== undefined) {
      yield remove(FLAG, 'v1 allows only false, its default');
    }
  },
};
