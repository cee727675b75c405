import isEqual from 'lodash/isEqual.js';
import { move, set, type Step, type Transform } from './core/contract.js';
import { isObject, listAt, objectAt, valueAt, type Json, type JsonObject } from './core/json.js';
import { declaredKinds } from './core/kinds.js';
import { branchesOf, childNode, counterpart, fieldNodes, fieldsOf, type SchemaNode } from './core/schemas.js';

/**
 * A field that only a junctor names must be declared outside it too. The declaration adds no rule: it gets a type,
 * or the schema of a map's values, only where every branch asks for the same.
 */
export const junctorFields: Transform = {
  name: 'junctor-fields',
  *run(crd, { keptUnknownFields }) {
    // Where the old CRD pruned, a declaration would start to keep the field.
    if (!keptUnknownFields) return;
    const done = new Set<string>();
    const isFirst = (...path: unknown[]): boolean => done.size < done.add(JSON.stringify(path)).size;
    const maps = new Set<string>();

    function* declare(top: JsonObject, route: SchemaNode[], inner: SchemaNode, outer: SchemaNode): Iterable<Step> {
      const id = JSON.stringify(outer.path);
      const isBare = outer.parent && !outer.schema.properties && outer.schema.additionalProperties === undefined;
      if (
        isBare &&
        isObject(inner.schema.additionalProperties) &&
        agreed(top, route, 'additionalProperties') &&
        isFirst(id, 'content')
      ) {
        maps.add(id);
        yield move(
          [...inner.path, 'additionalProperties'],
          [...outer.path, 'additionalProperties'],
          'every branch has it',
        );
      }
      for (const branch of branchesOf(inner)) yield* declare(top, route, branch, outer);
      for (const field of fieldsOf(inner)) {
        const isMap = maps.has(id) || (outer.schema.additionalProperties ?? true) !== true;
        if (field.keyword !== 'items' && (field.name === undefined || field.name === 'metadata' || isMap)) continue;
        if (field.name !== undefined) isFirst(id, 'content');
        const existing = counterpart(outer, field);
        const outside = existing ?? childNode(outer, {}, field.keyword ?? '', field.name);
        if (!existing && isFirst(outside.path)) {
          const type = agreed(top, [...route, field], 'type');
          yield set(outside.path, type ? { type } : {}, 'a junctor names it');
        }
        if (field.schema.description && !outside.schema.description && isFirst(outside.path, 'description')) {
          yield move([...field.path, 'description'], [...outside.path, 'description'], 'v1 forbids it in a junctor');
        }
        yield* declare(top, [...route, field], field, outside);
      }
    }

    for (const node of fieldNodes(crd)) {
      for (const branch of branchesOf(node)) yield* declare(node.schema, [], branch, node);
    }
  },
};

function agreed(schema: JsonObject, route: SchemaNode[], keyword: string): Json | undefined {
  const [first, ...others] = alternatives(schema, route, keyword) ?? [];
  return others.every((other) => isEqual(other, first)) ? first : undefined;
}

/** Values of the keyword, one of which holds for the field at the end of `route`. Undefined where none has to. */
function alternatives(schema: JsonObject, route: SchemaNode[], keyword: string): Json[] | undefined {
  const [step, ...rest] = route;
  if ((step ?? keyword !== 'type') && !declaredKinds(schema).includes(step?.keyword === 'items' ? 'array' : 'object'))
    return [];
  if (!step && keyword === 'type') return schema.type && !schema.nullable ? [schema.type] : undefined;
  const own = valueAt(schema, !step ? [keyword] : step.name === undefined ? ['items'] : ['properties', step.name]);
  const inBranches = (junctor: string): (Json[] | undefined)[] =>
    listAt(schema, junctor).map((branch) => alternatives(objectAt(branch), route, keyword));
  return [
    isObject(own) ? (step ? alternatives(own, rest, keyword) : [own]) : undefined,
    ...inBranches('allOf'),
    ...['anyOf', 'oneOf']
      .map(inBranches)
      .map((all) => (all.length > 0 && all.every(Boolean) ? all.flatMap((some) => some ?? []) : undefined)),
  ].find(Boolean);
}
