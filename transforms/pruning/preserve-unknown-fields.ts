import { remove, set, type BuiltInTransform } from '../core/contract.js';
import { objectAt } from '../core/json.js';
import { declaredKinds } from '../core/kinds.js';
import { fieldNodes, PRESERVE, type SchemaNode } from '../core/schemas.js';

const NOT_CONTENT = ['apiVersion', 'kind', 'metadata', 'status'];

/** Pruning starts again inside every declared property, so each object needs its own marker. */
export const preserveUnknownFields: BuiltInTransform = {
  name: 'preserve-unknown-fields',
  description:
    'Puts the marker on every object that is no map, and in place of `additionalProperties: true`. With `--prune`, on free-form objects only.',
  needs: ['missing-schema', 'root-type', 'untyped-nodes'],
  *run(crd, { mode, keptUnknownFields }) {
    if (!keptUnknownFields) return;
    for (const node of fieldNodes(crd)) {
      const { schema, path } = node;
      const isOpen = schema.additionalProperties === true;
      // It keeps the keys but empties their values, even beside the marker.
      if (isOpen) yield remove([...path, 'additionalProperties'], 'it defeats the marker');
      const isMap = schema.additionalProperties !== undefined && !isOpen;
      if (schema[PRESERVE] || isMap || !declaredKinds(schema).includes('object') || isEmbeddedMetadata(node)) continue;
      if (mode !== 'prune' || isOpen || isFreeForm(node))
        yield set([...path, PRESERVE], true, 'v1 would drop its undeclared fields');
    }
  },
};

/** Whether the schema declares none of the object's content. */
function isFreeForm({ schema, parent }: SchemaNode): boolean {
  const names = Object.keys(objectAt(schema, 'properties'));
  return parent ? names.length === 0 : names.every((name) => NOT_CONTENT.includes(name));
}

/** The server keeps the metadata of an embedded resource by its own rules. */
function isEmbeddedMetadata({ name, parent }: SchemaNode): boolean {
  if (!parent) return false;
  return (
    (name === 'metadata' && parent.schema['x-kubernetes-embedded-resource'] === true) || isEmbeddedMetadata(parent)
  );
}
