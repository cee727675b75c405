import { set, type Transform } from './core/contract.js';
import { fieldNodes, PRESERVE } from './core/schemas.js';

export const arrayItems: Transform = {
  name: 'array-items',
  *run(crd) {
    for (const { schema, path } of fieldNodes(crd)) {
      if (schema.type === 'array' && !schema.items)
        yield set([...path, 'items'], { [PRESERVE]: true }, 'v1 requires items');
    }
  },
};
