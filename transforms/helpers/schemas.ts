import traverse from 'json-schema-traverse';
import {
  child,
  extended,
  isObject,
  listAt,
  objectAt,
  stringAt,
  valueAt,
  type Json,
  type JsonObject,
  type Path,
} from '../plain/json.js';

export const PRESERVE = 'x-kubernetes-preserve-unknown-fields';
export const INT_OR_STRING = 'x-kubernetes-int-or-string';
export const LIST_JUNCTORS = ['allOf', 'anyOf', 'oneOf'] as const;
const FIELD_KEYWORDS = new Set(['properties', 'items', 'additionalProperties']);
const JUNCTORS = new Set<string>([...LIST_JUNCTORS, 'not']);

/** The built-in transforms take a schema as plain JSON, since they also meet those that are malformed. */
export interface SchemaNode<Schema = JsonObject> {
  schema: Schema;
  /** Where the schema is in the CRD. */
  path: Path;
  /** What it describes in an object: `.spec.ports[*].name`, with `.*` for the values of a map. Empty at the root. */
  field: string;
  /** The version that the schema belongs to; undefined under `spec.validation`. */
  version: JsonObject | undefined;
  parent: SchemaNode<Schema> | undefined;
  /** The parent's keyword that holds this schema. */
  keyword: string | undefined;
  /** The property's name, where `keyword` is `properties`. */
  name: string | undefined;
  /** Whether it is anywhere inside `allOf`, `anyOf`, `oneOf` or `not`. */
  inJunctor: boolean;
}

/** The root schemas, in either API version's place. */
export function schemaRoots(crd: JsonObject): SchemaNode[] {
  const places: [Path, JsonObject | undefined][] = [
    [['spec', 'validation', 'openAPIV3Schema'], undefined],
    ...listAt(crd, 'spec', 'versions').map((version, index): [Path, JsonObject] => [
      ['spec', 'versions', index, 'schema', 'openAPIV3Schema'],
      objectAt(version),
    ]),
  ];
  return places.flatMap(([path, version]) => {
    const schema = valueAt(crd, path);
    const top = { field: '', parent: undefined, keyword: undefined, name: undefined, inJunctor: false };
    return isObject(schema) ? [{ schema, path, version, ...top }] : [];
  });
}

interface Walk {
  all: readonly SchemaNode[];
  fields: readonly SchemaNode[];
}

/** The CRDs that a run of transforms holds, each with its walk once that is made. */
const remembered = new WeakMap<JsonObject, Walk | undefined>();

/**
 * Most transforms change nothing in most CRDs, so the next one can reuse their walk. That is safe only during a run:
 * before and after it the CRD is the caller's, who may change it.
 */
export class SchemaWalks {
  private readonly crds = new Set<JsonObject>();

  rememberFor(crd: JsonObject): void {
    this.crds.add(crd);
    if (!remembered.has(crd)) remembered.set(crd, undefined);
  }

  forget(): void {
    for (const crd of this.crds) remembered.delete(crd);
  }
}

function walk(crd: JsonObject): Walk {
  const known = remembered.get(crd);
  if (known) return known;
  const all: SchemaNode[] = [];
  for (const root of schemaRoots(crd)) addNodesUnder(root, all);
  const made = { all, fields: all.filter((node) => !node.inJunctor && !isInRootMetadata(node)) };
  if (remembered.has(crd)) remembered.set(crd, made);
  return made;
}

/** Every schema in the CRD, parents first. */
export function schemaNodes(crd: JsonObject): readonly SchemaNode[] {
  return walk(crd).all;
}

/** The schemas outside junctors, which alone decide types and pruning. */
export function fieldNodes(crd: JsonObject): readonly SchemaNode[] {
  return walk(crd).fields;
}

function isInRootMetadata({ parent, name }: SchemaNode): boolean {
  if (!parent) return false;
  const isRootField = parent.parent === undefined;
  return isRootField ? name === 'metadata' : isInRootMetadata(parent);
}

function addNodesUnder(root: SchemaNode, nodes: SchemaNode[]): void {
  // The traversal cannot skip a subtree, so places that Kubernetes does not read as schemas go on the stack as holes.
  const stack: (SchemaNode | undefined)[] = [];
  const pre: traverse.Callback = (schema, _pointer, _root, _parentPointer, keyword, _parent, key) => {
    const parent = stack.at(-1);
    const isRead = parent && keyword && (FIELD_KEYWORDS.has(keyword) || JUNCTORS.has(keyword));
    let node: SchemaNode | undefined;
    if (stack.length === 0) node = root;
    else if (isRead) node = childNode(parent, schema, keyword, key);
    stack.push(node);
    if (node) nodes.push(node);
  };
  traverse(root.schema, { cb: { pre, post: () => stack.pop() } });
}

export function childNode(parent: SchemaNode, schema: JsonObject, keyword: string, key?: string | number): SchemaNode {
  const name = keyword === 'properties' ? String(key) : undefined;
  const isJunctor = JUNCTORS.has(keyword);
  return {
    schema,
    path: key === undefined ? extended(parent.path, keyword) : extended(parent.path, keyword, key),
    field: isJunctor ? parent.field : parent.field + fieldStep(keyword, name),
    version: parent.version,
    parent,
    keyword,
    name,
    inJunctor: parent.inJunctor || isJunctor,
  };
}

function fieldStep(keyword: string, name: string | undefined): string {
  return keyword === 'items' ? '[*]' : `.${name ?? '*'}`;
}

/** The schemas directly under a node's junctors. */
export function branchesOf(node: SchemaNode): SchemaNode[] {
  const { schema } = node;
  if (!(schema.anyOf ?? schema.oneOf ?? schema.allOf ?? schema.not)) return [];
  const listed = LIST_JUNCTORS.flatMap((keyword) =>
    listAt(schema, keyword).map((branch, index) => childNode(node, objectAt(branch), keyword, index)),
  );
  return isObject(schema.not) ? [...listed, childNode(node, schema.not, 'not')] : listed;
}

/** The schemas of a node's properties, items and map values. */
export function fieldsOf(node: SchemaNode): SchemaNode[] {
  const named = Object.entries(objectAt(node.schema, 'properties'));
  return [
    ...named.map(([name, schema]) => childNode(node, objectAt(schema), 'properties', name)),
    ...['items', 'additionalProperties'].flatMap((keyword) => {
      const schema = node.schema[keyword];
      return isObject(schema) ? [childNode(node, schema, keyword)] : [];
    }),
  ];
}

/** The schema that governs the same data as `field`, under another parent. */
export function counterpart(parent: SchemaNode, field: SchemaNode): SchemaNode | undefined {
  const named = field.name === undefined ? undefined : valueAt(parent.schema, ['properties', field.name]);
  if (isObject(named)) return childNode(parent, named, 'properties', field.name);
  const keyword = field.keyword === 'items' ? 'items' : 'additionalProperties';
  const schema = parent.schema[keyword];
  return isObject(schema) ? childNode(parent, schema, keyword) : undefined;
}

/** What the samples hold at a node. The storage version's schema sees the objects of every version. */
export function sampledValues(node: SchemaNode, samples: readonly JsonObject[]): Json[] {
  const { parent, version } = node;
  if (!parent) {
    if (!version || version.storage) return [...samples];
    return samples.filter((sample) => stringAt(sample, 'apiVersion').endsWith(`/${stringAt(version, 'name')}`));
  }
  if (samples.length === 0) return [];
  return sampledValues(parent, samples)
    .flatMap((value) => {
      if (node.name !== undefined) return [child(value, node.name)];
      return node.keyword === 'items' ? listAt(value) : Object.values(objectAt(value));
    })
    .filter((value) => value !== undefined);
}
