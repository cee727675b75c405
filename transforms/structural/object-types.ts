import type { BuiltInTransform } from '../core/contract.js';
import { LINKS } from '../core/links.js';
import { ALL_KINDS, giveType, isTyped, possibleKinds } from '../helpers/kinds.js';
import { fieldNodes, PRESERVE, sampledValues } from '../helpers/schemas.js';
import { isObject, listAt, objectAt } from '../plain/json.js';

/** A deliberate change: code generators and `kubectl explain` need `type: object` beside `properties`. */
export const objectTypes: BuiltInTransform = {
  name: 'object-types',
  description: 'Gives an untyped field with `properties` the type object, and `nullable`. Not with `--exact`.',
  link: LINKS.structuralSchema,
  needs: ['dead-rules'],
  *run(crd, { mode, samples }) {
    if (mode === 'exact') return;
    for (const node of fieldNodes(crd)) {
      const { schema } = node;
      if (!node.parent || isTyped(schema) || Object.keys(objectAt(schema, 'properties')).length === 0) continue;
      const meansOtherValues =
        schema[PRESERVE] ||
        schema.items ||
        possibleKinds(schema).length < ALL_KINDS.length ||
        [...listAt(schema, 'enum'), ...sampledValues(node, samples)].some(
          (value) => value !== null && !isObject(value),
        );
      if (!meansOtherValues) yield* giveType(node, ['object'], 'it has properties');
    }
  },
};
