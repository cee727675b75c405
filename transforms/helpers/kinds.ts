import { remove, set, type Edit } from '../core/contract.js';
import { listAt, objectAt, stringAt, type JsonObject } from '../plain/json.js';
import { INT_OR_STRING, LIST_JUNCTORS, PRESERVE, type SchemaNode } from './schemas.js';

/** The sorts of non-null value that a `type` tells apart. A fraction is a number that is no integer. */
export type Kind = 'boolean' | 'integer' | 'fraction' | 'string' | 'array' | 'object';

export const ALL_KINDS: readonly Kind[] = ['boolean', 'integer', 'fraction', 'string', 'array', 'object'];

const KINDS_OF_TYPE = new Map<string, readonly Kind[]>([
  ['boolean', ['boolean']],
  ['integer', ['integer']],
  ['number', ['integer', 'fraction']],
  ['string', ['string']],
  ['array', ['array']],
  ['object', ['object']],
]);

export function isKnownType(type: string): boolean {
  return KINDS_OF_TYPE.has(type);
}

export function isTyped(schema: JsonObject): boolean {
  return Boolean(schema.type) || schema[INT_OR_STRING] === true;
}

/** What the schema's own `type` lets through. */
export function declaredKinds(schema: JsonObject): readonly Kind[] {
  if (schema[INT_OR_STRING] === true) return ['integer', 'string'];
  return schema.type ? (KINDS_OF_TYPE.get(stringAt(schema, 'type')) ?? []) : ALL_KINDS;
}

/** What its `type` and the types in its junctors let through. */
export function possibleKinds(schema: JsonObject): readonly Kind[] {
  let kinds = declaredKinds(schema);
  for (const keyword of LIST_JUNCTORS) {
    const branches = listAt(schema, keyword).map((branch) => possibleKinds(objectAt(branch)));
    if (branches.length === 0) continue;
    if (keyword === 'allOf') kinds = kinds.filter((kind) => branches.every((branch) => branch.includes(kind)));
    else kinds = kinds.filter((kind) => branches.some((branch) => branch.includes(kind)));
  }
  return kinds;
}

/** The one form in which v1 accepts types inside a junctor. */
export function isIntOrStringAnyOf(schema: JsonObject): boolean {
  return JSON.stringify(schema.anyOf) === '[{"type":"integer"},{"type":"string"}]';
}

/** Whether v1 allows `nullable` here, and a null could get past the node's enum. */
export function canBeNullable({ schema, parent, keyword, name }: SchemaNode): boolean {
  if (!parent || listAt(schema, 'enum').length > 0) return false;
  if (keyword === 'items') return !['set', 'map'].includes(stringAt(parent.schema, 'x-kubernetes-list-type'));
  const listMapKeys = listAt(parent.parent?.schema, 'x-kubernetes-list-map-keys');
  return name === undefined || !listMapKeys.includes(name);
}

/** Types an untyped node, which goes on taking null. No edits where no type stands for these kinds. */
export function giveType(node: SchemaNode, kinds: readonly Kind[], reason: string): Edit[] {
  const { path, schema } = node;
  const nullable = canBeNullable(node) && !schema.nullable ? [set([...path, 'nullable'], true, 'it took null')] : [];
  if (kinds.join() === 'integer,string') {
    const untyped = [remove([...path, PRESERVE], 'int-or-string cannot have it')];
    return [...untyped, set([...path, INT_OR_STRING], true, reason), ...nullable];
  }
  const type = [...KINDS_OF_TYPE].find(([, ofType]) => ofType.join() === kinds.join())?.[0];
  return type ? [set([...path, 'type'], type, reason), ...nullable] : [];
}

/** Rules that reject every value of the given kinds and no other, without `type`. Fractions alone go by `multipleOf`. */
export function exclusions(kinds: readonly Kind[]): JsonObject {
  const rules: JsonObject = {};
  if (kinds.includes('integer')) Object.assign(rules, { minimum: 1, maximum: 0 });
  else if (kinds.includes('fraction')) rules.multipleOf = 1;
  if (kinds.includes('string')) Object.assign(rules, { minLength: 1, maxLength: 0 });
  if (kinds.includes('array')) Object.assign(rules, { minItems: 1, maxItems: 0 });
  if (kinds.includes('object')) Object.assign(rules, { minProperties: 1, maxProperties: 0 });
  if (kinds.includes('boolean')) rules.not = { enum: [true, false] };
  return rules;
}

/** Adds rules to a schema, in a new `allOf` branch where it has the keyword already. */
export function addRules({ schema, path }: SchemaNode, rules: readonly JsonObject[], reason: string): Edit[] {
  const taken = new Set(Object.keys(schema));
  let nextBranch = listAt(schema, 'allOf').length;
  const edits: Edit[] = [];
  for (const rule of rules) {
    if (Object.keys(rule).some((keyword) => taken.has(keyword))) {
      edits.push(set([...path, 'allOf', nextBranch], rule, reason));
      nextBranch++;
      continue;
    }
    for (const [keyword, value] of Object.entries(rule)) {
      taken.add(keyword);
      edits.push(set([...path, keyword], value ?? null, reason));
    }
  }
  return edits;
}
