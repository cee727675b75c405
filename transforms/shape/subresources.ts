import type { BuiltInTransform } from '../core/contract.js';
import { LINKS } from '../core/links.js';
import { moveToVersions } from '../helpers/versions.js';

export const subresources: BuiltInTransform = {
  name: 'subresources',
  description: 'Moves status and scale to every version.',
  link: LINKS.deprecationGuide,
  needs: ['versions'],
  run: (crd) => moveToVersions(crd, 'subresources'),
};
