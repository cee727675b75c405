import { report, set, type BuiltInTransform } from '../core/contract.js';
import { child, listAt, objectAt, stringAt, type Json, type JsonObject } from '../core/json.js';
import { declaredKinds } from '../core/kinds.js';
import { branchesOf, fieldNodes, PRESERVE, sampledValues, type SchemaNode } from '../core/schemas.js';

const ALWAYS_KEPT = ['apiVersion', 'kind', 'metadata'];

/** With pruning on, keeps each undeclared field that a sample, `required`, a scale path or a column uses, and status. */
export const usedFields: BuiltInTransform = {
  name: 'used-fields',
  description: 'With `--prune`, keeps status and the undeclared fields that are in use.',
  needs: ['subresources', 'printer-columns', 'preserve-unknown-fields'],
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
      const wouldBeLost = (name: string): boolean => {
        if (Object.hasOwn(declared, name)) return false;
        if (isResource && ALWAYS_KEPT.includes(name)) return false;
        // The root's status gets a declaration of its own, below.
        return parent !== undefined || name !== 'status';
      };
      const undeclared = [...requiredNames(node), ...keys].find(wouldBeLost);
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
  return listAt(crd, 'spec', 'versions').flatMap((version) => {
    const scalePaths = Object.values(objectAt(version, 'subresources', 'scale'));
    const columnPaths = listAt(version, 'additionalPrinterColumns').map((column) => child(column, 'jsonPath'));
    const apiVersion = `/${stringAt(version, 'name')}`;
    return [...scalePaths, ...columnPaths].map((path) => ({ ...objectAt(valueWith(stringAt(path))), apiVersion }));
  });
}

/** The first step of a JSONPath, which is `.name`, `['name']` or `[index]`, and the rest. */
const FIRST_STEP = /^(?:\.(?<name>(?:\\.|[^.[])+)|\['(?<quoted>[^']*)'\]|\[(?<index>[^\]]*)\])(?<rest>.*)$/;

/** The smallest value in which a JSONPath leads somewhere. */
function valueWith(jsonPath: string): Json {
  const step = FIRST_STEP.exec(jsonPath)?.groups;
  if (!step) return null;
  const { name, quoted, index, rest = '' } = step;
  if (index !== undefined) {
    // A filter such as [?(@.type=="Ready")] reads a field of the items too.
    const filtered = /@(\.[\w.]+)/.exec(index)?.[1] ?? '';
    return [valueWith(rest), valueWith(filtered)];
  }
  const key = name?.replaceAll('\\', '') ?? quoted ?? '';
  return { [key]: valueWith(rest) };
}
