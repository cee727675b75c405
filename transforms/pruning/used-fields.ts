import { set, type BuiltInTransform } from '../core/contract.js';
import { LINKS } from '../core/links.js';
import { useFinder } from '../helpers/in-use.js';
import { declaredKinds } from '../helpers/kinds.js';
import { fieldNodes, PRESERVE } from '../helpers/schemas.js';
import { objectAt } from '../plain/json.js';

/** With pruning on, keeps each undeclared field that a sample, `required`, a scale path or a column uses, and status. */
export const usedFields: BuiltInTransform = {
  name: 'used-fields',
  description: 'With `--prune`, keeps status and the undeclared fields that are in use.',
  link: LINKS.controllingPruning,
  needs: ['subresources', 'printer-columns', 'preserve-unknown-fields'],
  *run(crd, context) {
    if (context.mode !== 'prune' || !context.keptUnknownFields) return;
    const findUse = useFinder(crd, context);
    for (const node of fieldNodes(crd)) {
      const { schema, path, parent } = node;
      if (schema[PRESERVE] || schema.additionalProperties !== undefined || !declaredKinds(schema).includes('object'))
        continue;
      const use = findUse(node);
      if (use) {
        yield use;
        yield set([...path, PRESERVE], true, 'an undeclared field is in use');
      } else if (!parent && !objectAt(schema, 'properties').status) {
        yield set([...path, 'properties', 'status'], { nullable: true, [PRESERVE]: true }, 'controllers write status');
      }
    }
  },
};
