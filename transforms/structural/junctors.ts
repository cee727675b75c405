import { remove, report, type Step, type BuiltInTransform } from '../core/contract.js';
import { LINKS } from '../core/links.js';
import {
  addRules,
  ALL_KINDS,
  declaredKinds,
  exclusions,
  isIntOrStringAnyOf,
  isTyped,
  type Kind,
} from '../helpers/kinds.js';
import {
  branchesOf,
  counterpart,
  fieldNodes,
  fieldsOf,
  INT_OR_STRING,
  PRESERVE,
  type SchemaNode,
} from '../helpers/schemas.js';
import { listAt, stringAt, type Json, type JsonObject } from '../plain/json.js';

const FORBIDDEN = ['type', 'description', 'title', 'nullable', 'additionalProperties', INT_OR_STRING, PRESERVE];

/** Rewrites what v1 forbids inside `allOf`, `anyOf`, `oneOf` and `not` into rules that mean the same. */
export const junctors: BuiltInTransform = {
  name: 'junctors',
  description: 'Replaces types and other keywords that v1 forbids inside `allOf`, `anyOf`, `oneOf` and `not`.',
  link: LINKS.structuralSchema,
  needs: ['type-unions', 'junctor-fields'],
  *run(crd) {
    for (const node of fieldNodes(crd)) {
      const kinds = node.parent ? declaredKinds(node.schema) : (['object'] as const);
      for (const branch of branchesOf(node)) {
        if (!isIntOrStringForm(branch, node)) yield* rewrite(branch, node, kinds, isNegating(branch));
      }
    }
  },
};

/** v1 accepts `anyOf: [{type: integer}, {type: string}]` on the node itself, or alone in the first branch of its allOf. */
function isIntOrStringForm(branch: SchemaNode, node: SchemaNode): boolean {
  if (branch.keyword === 'anyOf') return isIntOrStringAnyOf(node.schema);
  const isFirstOfAllOf = branch.keyword === 'allOf' && branch.path.at(-1) === 0;
  return isFirstOfAllOf && isIntOrStringAnyOf(branch.schema) && Object.keys(branch.schema).length === 1;
}

function isNegating({ keyword }: SchemaNode): boolean {
  return keyword === 'oneOf' || keyword === 'not';
}

/**
 * `outer` describes the same value outside the junctors, and `reaching` are the kinds that get this far.
 * Under `oneOf` or `not` (`negated`), a rule that lets more through can make the whole reject more.
 */
function* rewrite(
  node: SchemaNode,
  outer: SchemaNode | undefined,
  reaching: readonly Kind[],
  negated: boolean,
): Iterable<Step> {
  const { schema, path } = node;
  const kinds = reaching.filter((kind) => declaredKinds(schema).includes(kind));
  const refusedByType = reaching.filter((kind) => !kinds.includes(kind) && passesEnum(kind, schema));
  const rules = [exclusions(refusedByType)];
  if (schema.additionalProperties === false) rules.push({ maxProperties: 0 });

  for (const branch of branchesOf(node)) yield* rewrite(branch, outer, kinds, negated || isNegating(branch));
  for (const field of fieldsOf(node)) {
    if (field.keyword === 'additionalProperties') continue;
    if (field.name === 'metadata') {
      yield remove(field.path, 'v1 forbids rules on metadata in a junctor');
      continue;
    }
    const outside = outer && counterpart(outer, field);
    yield* rewrite(field, outside, outside ? declaredKinds(outside.schema) : ALL_KINDS, negated);
    const typeRefusedNull = takesNull(outside?.schema ?? {}) && !takesNull(field.schema);
    if (negated && typeRefusedNull && field.name !== undefined) rules.push(notNull(field.name, kinds));
  }

  if (schema.description) {
    yield report(
      [...path, 'description'],
      'note',
      'description-dropped',
      `v1 allows no description inside a junctor of ${node.field || 'the root'}`,
    );
  }
  for (const keyword of FORBIDDEN) {
    if (keyword in schema) yield remove([...path, keyword], 'v1 forbids it in a junctor');
  }
  yield* addRules(node, rules, 'it stands for what v1 forbids in a junctor');
}

/** The API server matches 1.5 to the member 1, and 65 to "A", so an enum does not always keep numbers out. */
function passesEnum(kind: Kind, schema: JsonObject): boolean {
  const members = listAt(schema, 'enum');
  const isOfKind = (member: Json): boolean => {
    if (kind === 'fraction') return typeof member === 'number';
    if (kind === 'integer') return typeof member === 'number' || stringAt(member).length === 1;
    return kind === (Array.isArray(member) ? 'array' : typeof member);
  };
  return members.length === 0 || members.some(isOfKind);
}

function takesNull(schema: JsonObject): boolean {
  return !isTyped(schema) || schema.nullable === true || listAt(schema, 'enum').length > 0;
}

/** Null skips junctors, so `not: {}` passes null and nothing else. */
function notNull(name: string, kinds: readonly Kind[]): JsonObject {
  const isNull = { required: [name], properties: { [name]: { not: {} } } };
  return { not: { ...isNull, ...exclusions(kinds.filter((kind) => kind !== 'object')) } };
}
