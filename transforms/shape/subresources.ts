import type { BuiltInTransform } from '../core/contract.js';
import { moveToVersions } from '../helpers/versions.js';

export const subresources: BuiltInTransform = {
  name: 'subresources',
  description: 'Moves status and scale to every version.',
  needs: ['versions'],
  run: (crd) => moveToVersions(crd, 'subresources'),
};
