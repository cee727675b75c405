import { remove, report, set, type BuiltInTransform, type Edit } from '../core/contract.js';
import { LINKS } from '../core/links.js';
import { Draft } from '../engine/apply.js';
import { isFreeForm, isKept, useFinder } from '../helpers/in-use.js';
import { fieldNodes, PRESERVE, type SchemaNode } from '../helpers/schemas.js';
import { keepForOtherVersions } from '../helpers/storage.js';
import { objectAt, type Json, type JsonObject } from '../plain/json.js';

/** The second stage of a migration, for a CRD that first kept all its undeclared fields. */
export const pruneMarkers: BuiltInTransform = {
  name: 'prune-markers',
  description:
    'With `--prune --include-v1`, removes `x-kubernetes-preserve-unknown-fields` wherever `--prune` would not have written it.',
  link: LINKS.controllingPruning,
  needs: ['preserve-unknown-fields', 'used-fields', 'storage-version'],
  *run(crd, context) {
    if (context.mode !== 'prune' || !context.includeV1) return;
    const findUse = useFinder(crd, context);
    const unused: SchemaNode[] = [];
    for (const node of fieldNodes(crd)) {
      const { schema } = node;
      const isPlainObject = schema.type === 'object' && schema.additionalProperties === undefined;
      if (!schema[PRESERVE] || !isPlainObject || isFreeForm(node) || isKept(node, context.keep)) continue;
      const use = findUse(node);
      if (use) yield use;
      else unused.push(node);
    }

    const needed = neededInStorage(crd, unused, context.samples);
    const pruned = unused.filter(({ path }) => !needed.has(JSON.stringify([...path, PRESERVE])));
    for (const node of pruned) {
      const message = `undeclared fields under ${node.field || 'the root'} are no longer kept`;
      yield report([...node.path, PRESERVE], 'note', 'marker-removed', message);
      yield* prune(node);
    }
    if (pruned.length > 0 && objectAt(crd, 'spec').preserveUnknownFields !== false) {
      yield set(['spec', 'preserveUnknownFields'], false, 'a cluster that got the CRD as v1beta1 prunes only with it');
    }
  },
};

function prune({ path, parent, schema }: SchemaNode): Edit[] {
  const removal = remove([...path, PRESERVE], 'the object declares its fields');
  if (parent || objectAt(schema, 'properties').status) return [removal];
  const anything: Json = { nullable: true, [PRESERVE]: true };
  return [removal, set([...path, 'properties', 'status'], anything, 'controllers write status')];
}

/** The markers that the storage version would have to get back, for the sake of the other versions. */
function neededInStorage(crd: JsonObject, unused: readonly SchemaNode[], samples: readonly JsonObject[]): Set<string> {
  const trial = new Draft(crd);
  for (const edit of unused.flatMap(prune)) trial.apply(edit);
  return new Set(Array.from(keepForOtherVersions(objectAt(trial.value), samples), ({ path }) => JSON.stringify(path)));
}
