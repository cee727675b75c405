import { isEdit, move, relocate, remove, report, type Step, type Transform } from './core/contract.js';
import { Draft } from './core/apply.js';
import { isObject, listAt, objectAt, valueAt, type JsonObject } from './core/json.js';
import {
  addRules,
  ALL_KINDS,
  declaredKinds,
  exclusions,
  giveType,
  isIntOrStringAnyOf,
  isTyped,
  possibleKinds,
  type Kind,
} from './core/kinds.js';
import { childNode, fieldNodes, fieldsOf, LIST_JUNCTORS, PRESERVE, type SchemaNode } from './core/schemas.js';

const KEYWORDS_OF_KIND: Partial<Record<Kind, string>> = {
  integer: 'minimum maximum exclusiveMinimum exclusiveMaximum multipleOf',
  string: 'minLength maxLength pattern',
  array: 'items minItems maxItems',
  object: 'properties additionalProperties required minProperties maxProperties',
};
const KIND_OF_KEYWORD = new Map(
  ALL_KINDS.flatMap((kind) => (KEYWORDS_OF_KIND[kind]?.split(' ') ?? []).map((keyword) => [keyword, kind])),
);
const PROSE = ['description', 'title'];

/**
 * A junctor that only chooses between types, such as string or object, dissolves into its node: each rule applies
 * to one type anyway. The node gets the type, int-or-string, or rules that refuse the other types.
 */
export const typeUnions: Transform = {
  name: 'type-unions',
  *run(crd) {
    for (const node of fieldNodes(crd)) {
      if (hasListJunctor(node) && !isBelowJunctor(node)) yield* visit(node);
    }
  },
};

function hasListJunctor({ schema }: SchemaNode): boolean {
  return Boolean(schema.anyOf ?? schema.oneOf ?? schema.allOf);
}

function isBelowJunctor({ parent }: SchemaNode): boolean {
  return parent !== undefined && (hasListJunctor(parent) || isBelowJunctor(parent));
}

function* visit(node: SchemaNode): Iterable<Step> {
  const steps = hasListJunctor(node) ? rewrite(node) : [];
  yield* steps;
  // Fields that came out of a branch may be unions themselves.
  const draft = new Draft(node.schema);
  for (const edit of steps.filter(isEdit)) draft.apply(relocate(edit, (path) => path.slice(node.path.length)));
  for (const field of fieldsOf({ ...node, schema: objectAt(draft.value) })) yield* visit(field);
}

function rewrite(node: SchemaNode): Step[] {
  const { schema } = node;
  const kinds = possibleKinds(schema);
  const isValidAlready = isIntOrStringAnyOf(schema) || isIntOrStringAnyOf(objectAt(schema, 'allOf', 0));
  if (isValidAlready && (isTyped(schema) || schema[PRESERVE])) return [];
  const typing = isTyped(schema) || !node.parent ? [] : giveType(node, kinds, 'its junctor allows no other type');
  const keyword = isValidAlready ? undefined : LIST_JUNCTORS.find((junctor) => dissolves(node, junctor));
  if (!keyword) return typing;

  const branches = listAt(schema, keyword).map((branch, index) => childNode(node, objectAt(branch), keyword, index));
  const stillAllowed = typing.length > 0 ? kinds : declaredKinds(schema);
  const excluded = stillAllowed.filter(
    (kind) => !branches.some((branch) => declaredKinds(branch.schema).includes(kind)),
  );
  const merged = Object.assign({ ...schema }, ...branches.map((branch) => liveRules(branch.schema))) as JsonObject;
  return [
    ...branches.flatMap((branch, index) => hoist(node, branch, branches.slice(0, index))),
    ...(excluded.length > 0
      ? [
          report(
            [...node.path, keyword],
            'note',
            'union-rewritten',
            `v1 has no union of types, so ${node.field} refuses the others by bounds that no value meets`,
          ),
        ]
      : []),
    remove([...node.path, keyword], 'v1 forbids types in a junctor'),
    ...typing,
    ...addRules(
      { ...node, schema: { ...merged, [keyword]: undefined } },
      [exclusions(excluded)],
      'the union left these types out',
    ),
  ];
}

function dissolves({ schema, parent }: SchemaNode, keyword: string): boolean {
  const branches = listAt(schema, keyword).map((branch) => objectAt(branch));
  const kinds = branches.flatMap(declaredKinds);
  if (!branches.some(isTyped) || new Set(kinds).size < kinds.length) return false;
  if (keyword === 'allOf' && branches.length > 1) return false;
  return branches.every((branch) => {
    const isPlain = Object.keys(branch).every(
      (key) => KIND_OF_KEYWORD.has(key) || ['type', 'nullable', ...PROSE].includes(key),
    );
    const rules = Object.keys(liveRules(branch));
    const sharesKind = Object.keys(schema).some((key) =>
      rules.some((rule) => KIND_OF_KEYWORD.get(rule) === KIND_OF_KEYWORD.get(key)),
    );
    const reachesMetadata =
      !parent && (branch.additionalProperties !== undefined || isObject(valueAt(branch, ['properties', 'metadata'])));
    return isPlain && !sharesKind && !reachesMetadata;
  });
}

/** The branch's rules for its own type. Any other never applied. */
function liveRules(branch: JsonObject): JsonObject {
  const kinds = declaredKinds(branch);
  return Object.fromEntries(
    Object.entries(branch).filter(([key]) => kinds.some((kind) => kind === KIND_OF_KEYWORD.get(key))),
  );
}

function hoist(node: SchemaNode, branch: SchemaNode, earlier: SchemaNode[]): Step[] {
  const lift = (key: string): Step => move([...branch.path, key], [...node.path, key], 'it applies to one type only');
  const prose = PROSE.filter((key) => branch.schema[key]).map((key) =>
    [node, ...earlier].some(({ schema }) => schema[key])
      ? report(
          [...branch.path, key],
          'note',
          'description-dropped',
          `v1 allows no ${key} on one alternative of ${node.field}`,
        )
      : lift(key),
  );
  return [...prose, ...Object.keys(liveRules(branch.schema)).map(lift)];
}
