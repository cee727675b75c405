import isEqual from 'lodash/isEqual.js';
import { move, set, type Step, type BuiltInTransform } from '../core/contract.js';
import { LINKS } from '../core/links.js';
import { declaredKinds } from '../helpers/kinds.js';
import {
  branchesOf,
  childNode,
  counterpart,
  fieldNodes,
  fieldsOf,
  LIST_JUNCTORS,
  type SchemaNode,
} from '../helpers/schemas.js';
import { isObject, listAt, objectAt, valueAt, type Json, type JsonObject } from '../plain/json.js';

/**
 * A field that only a junctor names must be declared outside it too. The declaration adds no rule: it gets a type,
 * or the schema of a map's values, only where every branch asks for the same.
 */
export const junctorFields: BuiltInTransform = {
  name: 'junctor-fields',
  description: 'Declares outside a junctor the fields that only it names.',
  link: LINKS.structuralSchema,
  needs: ['type-unions'],
  *run(crd, { keptUnknownFields }) {
    // Where the old CRD pruned, a declaration would start to keep the field.
    if (!keptUnknownFields) return;
    const declarations = new Declarations();
    for (const node of fieldNodes(crd)) {
      for (const branch of branchesOf(node))
        yield* declarations.declare(branch, node, { owner: node.schema, steps: [] });
    }
  },
};

/** The way from the schema that owns a junctor down to a field that one of its branches names. */
interface Route {
  owner: JsonObject;
  steps: readonly SchemaNode[];
}

/** Remembers what was declared so far, since several branches may name the same field. */
class Declarations {
  private readonly declared = new Set<string>();
  private readonly described = new Set<string>();
  /** An object is either a map or has named fields, and the first branch to speak of it decides. */
  private readonly contents = new Map<string, 'map' | 'fields'>();

  /** `inside` is a schema in a junctor, and `outside` the one for the same value outside it. */
  *declare(inside: SchemaNode, outside: SchemaNode, route: Route): Iterable<Step> {
    yield* this.declareMap(inside, outside, route);
    for (const branch of branchesOf(inside)) yield* this.declare(branch, outside, route);
    for (const field of fieldsOf(inside)) {
      if (!this.canDeclare(field, outside)) continue;
      if (field.keyword === 'properties') this.contents.set(idOf(outside), 'fields');
      yield* this.declareField(field, outside, { ...route, steps: [...route.steps, field] });
    }
  }

  private *declareMap(inside: SchemaNode, outside: SchemaNode, route: Route): Iterable<Step> {
    const keyword = 'additionalProperties';
    const saysNothingYet = !outside.schema.properties && outside.schema[keyword] === undefined;
    if (!outside.parent || !saysNothingYet || this.contents.has(idOf(outside))) return;
    if (!isObject(inside.schema[keyword]) || !agreedValue(route, keyword)) return;
    this.contents.set(idOf(outside), 'map');
    yield move([...inside.path, keyword], [...outside.path, keyword], 'every branch has it');
  }

  private canDeclare(field: SchemaNode, parent: SchemaNode): boolean {
    if (field.keyword === 'items') return true;
    const wasMap = (parent.schema.additionalProperties ?? true) !== true;
    const isMap = wasMap || this.contents.get(idOf(parent)) === 'map';
    return field.keyword === 'properties' && field.name !== 'metadata' && !isMap;
  }

  private *declareField(field: SchemaNode, parent: SchemaNode, route: Route): Iterable<Step> {
    const existing = counterpart(parent, field);
    const outside = existing ?? childNode(parent, {}, field.keyword ?? '', field.name);
    const id = idOf(outside);
    if (!existing && !this.declared.has(id)) {
      this.declared.add(id);
      const type = agreedValue(route, 'type');
      yield set(outside.path, type ? { type } : {}, 'a junctor names it');
    }
    if (field.schema.description && !outside.schema.description && !this.described.has(id)) {
      this.described.add(id);
      yield move([...field.path, 'description'], [...outside.path, 'description'], 'v1 forbids it in a junctor');
    }
    yield* this.declare(field, outside, route);
  }
}

function idOf({ path }: SchemaNode): string {
  return JSON.stringify(path);
}

type Keyword = 'type' | 'additionalProperties';

/** What the keyword says of the field at the end of the route, if it says the same whichever branches match. */
function agreedValue({ owner, steps }: Route, keyword: Keyword): Json | undefined {
  const [first, ...others] = alternatives(owner, steps, keyword) ?? [];
  return others.every((other) => isEqual(other, first)) ? first : undefined;
}

/**
 * Values of the keyword, one of which holds for the field that `steps` lead to. Undefined where the schema leaves the
 * field free, and empty where nothing that the schema accepts can have the field.
 */
function alternatives(schema: JsonObject, steps: readonly SchemaNode[], keyword: Keyword): Json[] | undefined {
  const [step] = steps;
  if (!step && keyword === 'type') return schema.type && !schema.nullable ? [schema.type] : undefined;

  const container = step?.keyword === 'items' ? 'array' : 'object';
  if (!declaredKinds(schema).includes(container)) return [];
  return ownAlternatives(schema, steps, keyword) ?? alternativesInJunctors(schema, steps, keyword);
}

function ownAlternatives(schema: JsonObject, steps: readonly SchemaNode[], keyword: Keyword): Json[] | undefined {
  const [step, ...rest] = steps;
  if (!step) return isObject(schema[keyword]) ? [schema[keyword]] : undefined;
  const inner = step.name === undefined ? schema.items : valueAt(schema, ['properties', step.name]);
  return isObject(inner) ? alternatives(inner, rest, keyword) : undefined;
}

function alternativesInJunctors(
  schema: JsonObject,
  steps: readonly SchemaNode[],
  keyword: Keyword,
): Json[] | undefined {
  for (const junctor of LIST_JUNCTORS) {
    const branches = listAt(schema, junctor);
    const binding = branches
      .map((branch) => alternatives(objectAt(branch), steps, keyword))
      .filter((values) => values !== undefined);
    if (binding.length === 0) continue;
    // Every branch of an allOf applies, so one is enough. In a choice, none may leave the field free.
    if (junctor === 'allOf') return binding[0];
    if (binding.length === branches.length) return binding.flat();
  }
  return undefined;
}
