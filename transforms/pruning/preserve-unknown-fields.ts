import { remove, set, type BuiltInTransform } from '../core/contract.js';
import { LINKS } from '../core/links.js';
import { isFreeForm, isKept } from '../helpers/in-use.js';
import { declaredKinds } from '../helpers/kinds.js';
import { fieldNodes, PRESERVE, type SchemaNode } from '../helpers/schemas.js';

/** Pruning starts again inside every declared property, so each object needs its own marker. */
export const preserveUnknownFields: BuiltInTransform = {
  name: 'preserve-unknown-fields',
  description:
    'Puts `x-kubernetes-preserve-unknown-fields` on every object that is no map, and in place of `additionalProperties: true`. With `--prune`, only on free-form objects and under `--keep`.',
  link: LINKS.controllingPruning,
  needs: ['missing-schema', 'root-type', 'untyped-nodes'],
  *run(crd, { mode, keptUnknownFields, keep }) {
    if (!keptUnknownFields) return;
    for (const node of fieldNodes(crd)) {
      const { schema, path } = node;
      const isOpen = schema.additionalProperties === true;
      // It keeps the keys but empties their values, even beside the marker.
      if (isOpen) yield remove([...path, 'additionalProperties'], 'it defeats x-kubernetes-preserve-unknown-fields');
      const isMap = schema.additionalProperties !== undefined && !isOpen;
      if (schema[PRESERVE] || isMap || !declaredKinds(schema).includes('object') || isEmbeddedMetadata(node)) continue;
      if (mode !== 'prune' || isOpen || isFreeForm(node) || isKept(node, keep))
        yield set([...path, PRESERVE], true, 'v1 would drop its undeclared fields');
    }
  },
};

/** The API server keeps the metadata of an embedded resource by its own rules. */
function isEmbeddedMetadata({ name, parent }: SchemaNode): boolean {
  if (!parent) return false;
  return (
    (name === 'metadata' && parent.schema['x-kubernetes-embedded-resource'] === true) || isEmbeddedMetadata(parent)
  );
}
