import { set, type BuiltInTransform } from '../core/contract.js';
import { LINKS } from '../core/links.js';
import { PRESERVE } from '../helpers/schemas.js';
import { reportNoVersions } from '../helpers/versions.js';
import { listAt, valueAt } from '../plain/json.js';

/** A version with no schema took any object. It must not borrow a sibling's schema. */
export const missingSchema: BuiltInTransform = {
  name: 'missing-schema',
  description: 'Gives a version with no schema one that accepts any custom resource.',
  link: LINKS.deprecationGuide,
  needs: ['versions', 'version-schemas'],
  *run(crd) {
    if (valueAt(crd, ['spec', 'validation', 'openAPIV3Schema'])) return;
    const versions = listAt(crd, 'spec', 'versions');
    if (versions.length === 0) yield reportNoVersions('no schema was added');
    for (const index of versions.keys()) {
      const path = ['spec', 'versions', index, 'schema', 'openAPIV3Schema'];
      if (!valueAt(crd, path)) yield set(path, { type: 'object', [PRESERVE]: true }, 'v1 requires a schema');
    }
  },
};
