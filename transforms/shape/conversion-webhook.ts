import { move, remove, report, set, type BuiltInTransform } from '../core/contract.js';
import { LINKS } from '../core/links.js';
import { MOVED_TO_WEBHOOK } from '../plain/field-map.js';
import { listAt, objectAt, stringAt } from '../plain/json.js';

const CONVERSION = ['spec', 'conversion'];
const CLIENT_CONFIG = [...CONVERSION, 'webhook', MOVED_TO_WEBHOOK.webhookClientConfig];
const REVIEW_VERSIONS = [...CONVERSION, 'webhook', MOVED_TO_WEBHOOK.conversionReviewVersions];
const REASON = 'v1 has it under conversion.webhook';

export const conversionWebhook: BuiltInTransform = {
  name: 'conversion-webhook',
  description:
    'Moves the webhook under `conversion.webhook`, writes out the old default `[v1beta1]`, and removes `caBundle: Cg==`.',
  link: LINKS.deprecationGuide,
  needs: ['ignored-keys'],
  *run(crd) {
    const conversion = objectAt(crd, ...CONVERSION);
    const clientConfig = conversion.webhookClientConfig ?? objectAt(crd, ...CLIENT_CONFIG);
    if (conversion.webhookClientConfig) yield move([...CONVERSION, 'webhookClientConfig'], CLIENT_CONFIG, REASON);

    const reviewVersions = [...CONVERSION, 'conversionReviewVersions'];
    if (listAt(crd, ...reviewVersions).length > 0) {
      yield move(reviewVersions, REVIEW_VERSIONS, REASON);
    } else {
      if (conversion.conversionReviewVersions) yield remove(reviewVersions, 'it is empty');
      if (conversion.strategy === 'Webhook' && listAt(crd, ...REVIEW_VERSIONS).length === 0) {
        yield set(REVIEW_VERSIONS, ['v1beta1'], 'v1 has no default, and the webhook was called with v1beta1');
      }
    }

    if (stringAt(clientConfig, 'caBundle') === 'Cg==') {
      const path = [...CLIENT_CONFIG, 'caBundle'];
      const message =
        'removed the placeholder "caBundle: Cg==", with which a current API server never establishes the CRD';
      yield report(path, 'note', 'ca-placeholder-removed', message);
      yield remove(path, 'it is no certificate');
    }
  },
};
