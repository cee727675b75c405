import { report, set, type BuiltInTransform } from '../core/contract.js';
import { LINKS } from '../core/links.js';
import { stringAt } from '../plain/json.js';

const ANNOTATION = ['metadata', 'annotations', 'api-approved.kubernetes.io'];
const PROTECTED_GROUP = /(^|\.)(k8s|kubernetes)\.io$/;

export const apiApproval: BuiltInTransform = {
  name: 'api-approval',
  description: 'Adds `api-approved.kubernetes.io: unapproved` in the protected groups. Never invents a URL.',
  link: LINKS.validationSource,
  needs: ['generated-fields'],
  *run(crd) {
    const group = stringAt(crd, 'spec', 'group');
    const current = stringAt(crd, ...ANNOTATION);
    if (!PROTECTED_GROUP.test(group) || /^(unapproved|\w+:\/\/[^/\s])/.test(current)) return;
    const message = `the group ${group} needs an approval annotation, now set to "unapproved"; if the API was approved, put the URL of that review there`;
    yield report(['spec', 'group'], 'warning', 'api-unapproved', message);
    yield set(ANNOTATION, `unapproved, ${current || 'migrated from v1beta1'}`, 'v1 requires it in this group');
  },
};
