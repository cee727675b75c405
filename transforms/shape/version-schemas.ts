import type { BuiltInTransform } from '../core/contract.js';
import { moveToVersions } from '../helpers/versions.js';

export const versionSchemas: BuiltInTransform = {
  name: 'version-schemas',
  description: "Moves `validation` into every version's `schema`.",
  needs: ['versions'],
  run: (crd) => moveToVersions(crd, 'validation'),
};
