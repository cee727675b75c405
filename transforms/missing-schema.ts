import { set, type Transform } from './core/contract.js';
import { listAt, valueAt } from './core/json.js';
import { PRESERVE } from './core/schemas.js';

/** A version with no schema took any object. It must not borrow a sibling's schema. */
export const missingSchema: Transform = {
  name: 'missing-schema',
  *run(crd) {
    if (valueAt(crd, ['spec', 'validation', 'openAPIV3Schema'])) return;
    for (const index of listAt(crd, 'spec', 'versions').keys()) {
      const path = ['spec', 'versions', index, 'schema', 'openAPIV3Schema'];
      if (!valueAt(crd, path)) yield set(path, { type: 'object', [PRESERVE]: true }, 'v1 requires a schema');
    }
  },
};
