import { set, type BuiltInTransform } from '../core/contract.js';
import { LINKS } from '../core/links.js';

const V1 = 'apiextensions.k8s.io/v1';

export const apiVersion: BuiltInTransform = {
  name: 'api-version',
  description: 'Sets `apiextensions.k8s.io/v1`.',
  link: LINKS.deprecationGuide,
  needs: ['ignored-keys'],
  *run(crd) {
    if (crd.apiVersion !== V1) yield set(['apiVersion'], V1, 'Kubernetes 1.22 removed v1beta1');
  },
};
