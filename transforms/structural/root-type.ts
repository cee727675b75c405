import { remove, set, type BuiltInTransform } from '../core/contract.js';
import { LINKS } from '../core/links.js';
import { fieldsOf, schemaRoots } from '../helpers/schemas.js';

/** v1 wants an object at the root, with no `additionalProperties`, and strings for `apiVersion` and `kind`. */
export const rootType: BuiltInTransform = {
  name: 'root-type',
  description: 'Makes the root an object with no `additionalProperties`, and `apiVersion` and `kind` strings.',
  link: LINKS.structuralSchema,
  needs: ['junctors'],
  *run(crd) {
    for (const root of schemaRoots(crd)) {
      if (root.schema.type !== 'object') yield set([...root.path, 'type'], 'object', 'a custom resource is an object');
      if ('additionalProperties' in root.schema) {
        yield remove([...root.path, 'additionalProperties'], 'v1 forbids it at the root');
      }
      for (const { name, schema, path } of fieldsOf(root)) {
        const isTypeMeta = name === 'apiVersion' || name === 'kind';
        if (isTypeMeta && schema.type !== 'string') yield set([...path, 'type'], 'string', 'it is always a string');
      }
    }
  },
};
