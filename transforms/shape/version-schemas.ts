import type { BuiltInTransform } from '../core/contract.js';
import { LINKS } from '../core/links.js';
import { moveToVersions } from '../helpers/versions.js';

export const versionSchemas: BuiltInTransform = {
  name: 'version-schemas',
  description: "Moves `validation` into every version's `schema`.",
  link: LINKS.deprecationGuide,
  needs: ['versions'],
  run: (crd) => moveToVersions(crd, 'validation'),
};
