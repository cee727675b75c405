import { report, set, type Transform } from './core/contract.js';
import { child, listAt, objectAt, stringAt, type Json, type JsonObject } from './core/json.js';
import { declaredKinds } from './core/kinds.js';
import { branchesOf, fieldNodes, PRESERVE, sampledValues, type SchemaNode } from './core/schemas.js';

const ALWAYS_KEPT = ['apiVersion', 'kind', 'metadata'];

/** With pruning on, keeps each undeclared field that a sample, `required`, a scale path or a column uses, and status. */
export const usedFields: Transform = {
  name: 'used-fields',
  *run(crd, { mode, keptUnknownFields, samples }) {
    if (mode !== 'prune' || !keptUnknownFields) return;
    const users = [...samples, ...pathsAsObjects(crd)];
    for (const node of fieldNodes(crd)) {
      const { schema, path, parent } = node;
      if (schema[PRESERVE] || schema.additionalProperties !== undefined || !declaredKinds(schema).includes('object'))
        continue;
      const declared = objectAt(schema, 'properties');
      const isResource = !parent || schema['x-kubernetes-embedded-resource'];
      const keys = sampledValues(node, users).flatMap((value) => Object.keys(objectAt(value)));
      const undeclared = [...requiredNames(node), ...keys].find(
        (name) =>
          !Object.hasOwn(declared, name) &&
          !(isResource && ALWAYS_KEPT.includes(name)) &&
          (parent || name !== 'status'),
      );
      if (undeclared !== undefined) {
        const message = `${node.field || 'the root'} is not pruned, since ${node.field}.${undeclared} is in use but not declared`;
        yield report(path, 'note', 'pruning-held-back', message);
        yield set([...path, PRESERVE], true, 'an undeclared field is in use');
      } else if (!parent && !declared.status) {
        yield set([...path, 'properties', 'status'], { nullable: true, [PRESERVE]: true }, 'controllers write status');
      }
    }
  },
};

function requiredNames(node: SchemaNode): string[] {
  return [...listAt(node.schema, 'required').map((name) => stringAt(name)), ...branchesOf(node).flatMap(requiredNames)];
}

/** For each scale path and column, an object that holds just the fields it reads. */
function pathsAsObjects(crd: JsonObject): JsonObject[] {
  return listAt(crd, 'spec', 'versions').flatMap((version) =>
    [
      ...Object.values(objectAt(version, 'subresources', 'scale')),
      ...listAt(version, 'additionalPrinterColumns').map((column) => child(column, 'jsonPath')),
    ].map((jsonPath) => ({ ...objectAt(holding(stringAt(jsonPath))), apiVersion: `/${stringAt(version, 'name')}` })),
  );
}

function holding(jsonPath: string): Json {
  const match = /^(?:\.((?:\\.|[^.[])+)|\['([^']*)'\]|\[([^\]]*)\])(.*)$/.exec(jsonPath);
  if (!match) return null;
  const [, name, quoted, index, rest = ''] = match;
  if (index !== undefined) return [holding(rest), holding(/@(\.[\w.]+)/.exec(index)?.[1] ?? '')];

  return { [name?.replaceAll('\\', '') ?? quoted ?? '']: holding(rest) };
}
