import { set, type BuiltInTransform } from '../core/contract.js';
import { LINKS } from '../core/links.js';
import { fieldNodes, PRESERVE } from '../helpers/schemas.js';

export const arrayItems: BuiltInTransform = {
  name: 'array-items',
  description: 'Gives an array with no `items` some that accept anything.',
  link: LINKS.structuralSchema,
  needs: ['type-unions', 'junctor-fields'],
  *run(crd) {
    for (const { schema, path } of fieldNodes(crd)) {
      if (schema.type === 'array' && !schema.items)
        yield set([...path, 'items'], { [PRESERVE]: true }, 'v1 requires items');
    }
  },
};
