import { set, type BuiltInTransform } from '../core/contract.js';
import { LINKS } from '../core/links.js';
import { canBeNullable, isTyped } from '../helpers/kinds.js';
import { fieldNodes, PRESERVE } from '../helpers/schemas.js';

/** An untyped node took any value and kept null. In v1 it has to say both. */
export const untypedNodes: BuiltInTransform = {
  name: 'untyped-nodes',
  description:
    'Gives an untyped field `x-kubernetes-preserve-unknown-fields` and `nullable`, so that it accepts and keeps any value.',
  link: LINKS.nullable,
  needs: ['junctors', 'root-type', 'array-items', 'list-map-keys'],
  *run(crd, { keptUnknownFields }) {
    for (const node of fieldNodes(crd)) {
      const { schema, path } = node;
      if (isTyped(schema)) continue;
      if (!schema[PRESERVE]) yield set([...path, PRESERVE], true, 'v1 requires it where there is no type');
      // Null is only ever dropped from objects, not from lists.
      if (keptUnknownFields && !schema.nullable && node.keyword !== 'items' && canBeNullable(node)) {
        yield set([...path, 'nullable'], true, 'it kept null');
      }
    }
  },
};
