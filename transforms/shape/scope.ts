import { set, type BuiltInTransform } from '../core/contract.js';
import { LINKS } from '../core/links.js';
import { objectAt } from '../plain/json.js';

export const scope: BuiltInTransform = {
  name: 'scope',
  description: 'Writes out the old default, `Namespaced`.',
  link: LINKS.deprecationGuide,
  needs: [],
  *run(crd) {
    if (!objectAt(crd, 'spec').scope) yield set(['spec', 'scope'], 'Namespaced', 'v1 has no default scope');
  },
};
