import { remove, type BuiltInTransform } from '../core/contract.js';
import { LINKS } from '../core/links.js';
import { fieldNodes } from '../helpers/schemas.js';
import { listAt, objectAt, stringAt, valueAt } from '../plain/json.js';

const KEYS = 'x-kubernetes-list-map-keys';
const REASON = 'a list-map key must be required or have a default';

/**
 * Generators once keyed lists by optional fields, such as a port's protocol, which servers reject since 1.18.
 * Requiring the key would reject objects, and a default would change them, so the list becomes a plain one.
 */
export const listMapKeys: BuiltInTransform = {
  name: 'list-map-keys',
  description: 'Makes a list that is keyed by an optional field, which servers reject since 1.18, a plain list.',
  link: LINKS.validationSource,
  needs: ['type-unions'],
  *run(crd) {
    for (const { schema, path } of fieldNodes(crd)) {
      if (!schema[KEYS]) continue;
      const items = objectAt(schema, 'items');
      const isOptional = (key: string): boolean =>
        !listAt(items, 'required').includes(key) && valueAt(items, ['properties', key, 'default']) === undefined;
      if (listAt(schema, KEYS).some((key) => isOptional(stringAt(key)))) {
        yield remove([...path, KEYS], REASON);
        yield remove([...path, 'x-kubernetes-list-type'], REASON);
      }
    }
  },
};
