import { remove, set, type Transform } from './core/contract.js';
import { objectAt } from './core/json.js';
import { declaredKinds } from './core/kinds.js';
import { fieldNodes, PRESERVE, type SchemaNode } from './core/schemas.js';

const NOT_CONTENT = ['apiVersion', 'kind', 'metadata', 'status'];

/** Pruning starts again inside every declared property, so each object needs its own marker. */
export const preserveUnknownFields: Transform = {
  name: 'preserve-unknown-fields',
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

function isFreeForm({ schema, parent }: SchemaNode): boolean {
  return Object.keys(objectAt(schema, 'properties')).every((name) => !parent && NOT_CONTENT.includes(name));
}

/** The server keeps the metadata of an embedded resource by its own rules. */
function isEmbeddedMetadata({ name, parent }: SchemaNode): boolean {
  if (!parent) return false;
  return (
    (name === 'metadata' && parent.schema['x-kubernetes-embedded-resource'] === true) || isEmbeddedMetadata(parent)
  );
}
