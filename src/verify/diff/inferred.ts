import type { Crd } from '../../kubernetes/definition.js';
import { rootPruning } from '../../kubernetes/objects/storage.js';
import { KEEP_ALL, pruningAt, RESOURCE_FIELDS, type Pruning } from '../../kubernetes/schema/prune.js';
import { altered, mapValues, Schema, subschemas } from '../../kubernetes/schema/schema.js';

// The deliberate change of `--infer`: fields that were kept undeclared get a type, and nothing more.

/** A field that is newly declared. */
export interface Declaration {
  field: string;
  schema: Schema;
}

const ONLY_TYPES = new Set([
  'type',
  'nullable',
  'properties',
  'items',
  'additionalProperties',
  'x-kubernetes-int-or-string',
  'x-kubernetes-preserve-unknown-fields',
]);

/** `before` with those declarations of `after`, so that what still differs is unexplained. */
export function withInferredTypes(before: Crd, after: Crd): { crd: Crd; declarations: Declaration[] } {
  const declarations: Declaration[] = [];
  const graft = (
    was: Schema | undefined,
    is: Schema | undefined,
    pruning: Pruning,
    field: string,
  ): Schema | undefined => {
    if (!is) return was;
    const changes: Partial<Schema> = {};
    const below = (key: string | number): Pruning => pruningAt(pruning, key) ?? KEEP_ALL;

    const items = graft(was?.items, is.items, below(0), `${field}[*]`);
    if (items !== was?.items) changes.items = items;
    const values = mapValues(was) && graft(mapValues(was), mapValues(is), below('*'), `${field}.*`);
    if (values !== mapValues(was)) changes.additionalProperties = values;

    for (const [name, property] of mapValues(was) ? [] : (is.properties ?? [])) {
      const known = was?.properties?.get(name);
      const isOfResource = (field === '' || pruning.isResource) && RESOURCE_FIELDS.includes(name);
      const wasKept = pruningAt(pruning, name) === KEEP_ALL && !isOfResource;
      const isInferred = !known && wasKept && hasOnlyTypes(property);
      const grafted = isInferred
        ? keepingAll(property)
        : known && graft(known, property, below(name), `${field}.${name}`);
      if (isInferred) declarations.push(...declaredBy(property, `${field}.${name}`));
      if (grafted && grafted !== known) (changes.properties ??= new Map(was?.properties)).set(name, grafted);
    }
    return Object.keys(changes).length > 0 ? altered(was ?? new Schema(is.at), changes) : was;
  };

  const versions = before.versions.map((version) => {
    const counterpart = after.versions.find(({ name }) => name === version.name);
    return { ...version, schema: graft(version.schema, counterpart?.schema, rootPruning(before, version), '') };
  });
  return { crd: { ...before, versions }, declarations };
}

function hasOnlyTypes(schema: Schema): boolean {
  return (
    Object.keys(schema.written).every((keyword) => ONLY_TYPES.has(keyword)) &&
    typeof schema.additionalProperties !== 'boolean' &&
    subschemas(schema).every(hasOnlyTypes)
  );
}

/** What was below the field was kept too. Dropping it is another change. */
function keepingAll(schema: Schema): Schema {
  const { type, items, properties } = schema;
  const values = mapValues(schema);
  return altered(schema, {
    ...(type === 'object' && !values && { preserveUnknown: true }),
    ...(items && { items: keepingAll(items) }),
    ...(values && { additionalProperties: keepingAll(values) }),
    ...(properties && { properties: new Map([...properties].map(([name, inner]) => [name, keepingAll(inner)])) }),
  });
}

function declaredBy(schema: Schema, field: string): Declaration[] {
  const values = mapValues(schema);
  return [
    { field, schema },
    ...[...(schema.properties ?? [])].flatMap(([name, inner]) => declaredBy(inner, `${field}.${name}`)),
    ...(schema.items ? declaredBy(schema.items, `${field}[*]`) : []),
    ...(values ? declaredBy(values, `${field}.*`) : []),
  ];
}
