import type { Transform } from './core/contract.js';
import { moveToVersions } from './core/versions.js';

export const versionSchemas: Transform = {
  name: 'version-schemas',
  run: (crd) => moveToVersions(crd, 'validation', 'schema'),
};
