import { set, type Transform } from './core/contract.js';
import { objectAt } from './core/json.js';

export const scope: Transform = {
  name: 'scope',
  *run(crd) {
    if (!objectAt(crd, 'spec').scope) yield set(['spec', 'scope'], 'Namespaced', 'v1 has no default scope');
  },
};
