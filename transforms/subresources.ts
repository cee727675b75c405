import type { Transform } from './core/contract.js';
import { moveToVersions } from './core/versions.js';

export const subresources: Transform = {
  name: 'subresources',
  run: (crd) => moveToVersions(crd, 'subresources', 'subresources'),
};
