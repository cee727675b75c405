import { set, type Transform } from './core/contract.js';

const V1 = 'apiextensions.k8s.io/v1';

export const apiVersion: Transform = {
  name: 'api-version',
  *run(crd) {
    if (crd.apiVersion !== V1) yield set(['apiVersion'], V1, 'Kubernetes 1.22 removed v1beta1');
  },
};
