import { set, type BuiltInTransform } from '../core/contract.js';
import { objectAt } from '../plain/json.js';

export const scope: BuiltInTransform = {
  name: 'scope',
  description: 'Writes out the old default, `Namespaced`.',
  needs: [],
  *run(crd) {
    if (!objectAt(crd, 'spec').scope) yield set(['spec', 'scope'], 'Namespaced', 'v1 has no default scope');
  },
};
