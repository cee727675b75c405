import { isEdit, move, relocate, remove, report, type Step, type BuiltInTransform } from '../core/contract.js';
import { LINKS } from '../core/links.js';
import { Draft } from '../engine/apply.js';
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
} from '../helpers/kinds.js';
import { childNode, fieldNodes, fieldsOf, LIST_JUNCTORS, PRESERVE, type SchemaNode } from '../helpers/schemas.js';
import { isNamedBy } from '../plain/field-names.js';
import { isObject, listAt, objectAt, valueAt, type JsonObject } from '../plain/json.js';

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
 * to one type anyway. The node gets the type, int-or-string, or rules that reject the other types.
 */
export const typeUnions: BuiltInTransform = {
  name: 'type-unions',
  description: 'Turns a choice between types into a type, int-or-string, or bounds that reject the other types.',
  link: LINKS.structuralSchema,
  needs: ['dead-rules', 'object-types', 'quantities'],
  *run(crd, { quantities }) {
    for (const node of fieldNodes(crd)) {
      if (hasListJunctor(node) && !isBelowJunctor(node)) yield* visit(node, quantities);
    }
  },
};

function hasListJunctor({ schema }: SchemaNode): boolean {
  return Boolean(schema.anyOf ?? schema.oneOf ?? schema.allOf);
}

function isBelowJunctor({ parent }: SchemaNode): boolean {
  return parent !== undefined && (hasListJunctor(parent) || isBelowJunctor(parent));
}

function* visit(node: SchemaNode, quantities: readonly string[]): Iterable<Step> {
  const steps = hasListJunctor(node) ? rewrite(node, quantities) : [];
  yield* steps;
  // Fields that came out of a branch may be unions themselves.
  const draft = new Draft(node.schema);
  for (const edit of steps.filter(isEdit)) draft.apply(relocate(edit, (path) => path.slice(node.path.length)));
  for (const field of fieldsOf({ ...node, schema: objectAt(draft.value) })) yield* visit(field, quantities);
}

function rewrite(node: SchemaNode, quantities: readonly string[]): Step[] {
  const { schema } = node;
  const isStringOrNumber = possibleKinds(schema).join() === 'integer,fraction,string';
  const isNamed = isStringOrNumber && isNamedBy(quantities, node.field);
  const kinds: readonly Kind[] = isNamed ? ['integer', 'string'] : possibleKinds(schema);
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
  const steps = branches.flatMap((branch, index) => hoist(node, branch, branches.slice(0, index)));
  if (excluded.length > 0) {
    const advice = isStringOrNumber
      ? `; if it holds no fractions, --quantity ${node.field} makes it int-or-string instead`
      : '';
    const message = `v1 has no union of types, so ${node.field} rejects the others by bounds that no value meets${advice}`;
    steps.push(report([...node.path, keyword], 'note', 'union-rewritten', message));
  }
  steps.push(remove([...node.path, keyword], 'v1 forbids types in a junctor'), ...typing);

  const dissolved: JsonObject = { ...schema, [keyword]: undefined };
  for (const branch of branches) Object.assign(dissolved, liveRules(branch.schema));
  steps.push(...addRules({ ...node, schema: dissolved }, [exclusions(excluded)], 'the union left these types out'));
  return steps;
}

/** Whether the branches are for different types, and the rules of each can stand on the node itself. */
function dissolves(node: SchemaNode, keyword: string): boolean {
  const branches = listAt(node.schema, keyword).map((branch) => objectAt(branch));
  const kinds = branches.flatMap(declaredKinds);
  const typesOverlap = new Set(kinds).size < kinds.length;
  if (!branches.some(isTyped) || typesOverlap) return false;
  if (keyword === 'allOf' && branches.length > 1) return false;
  return branches.every((branch) => canHoist(branch, node));
}

function canHoist(branch: JsonObject, { schema, parent }: SchemaNode): boolean {
  const isPlain = Object.keys(branch).every(
    (key) => KIND_OF_KEYWORD.has(key) || ['type', 'nullable', ...PROSE].includes(key),
  );
  const ruledKinds = Object.keys(liveRules(branch)).map((rule) => KIND_OF_KEYWORD.get(rule));
  const nodeHasSuchRules = Object.keys(schema).some((key) => ruledKinds.includes(KIND_OF_KEYWORD.get(key)));
  const speaksOfMetadata =
    branch.additionalProperties !== undefined || isObject(valueAt(branch, ['properties', 'metadata']));
  const reachesRootMetadata = !parent && speaksOfMetadata;
  return isPlain && !nodeHasSuchRules && !reachesRootMetadata;
}

/** The branch's rules for its own type. Any other never applied. */
function liveRules(branch: JsonObject): JsonObject {
  const kinds = declaredKinds(branch);
  return Object.fromEntries(
    Object.entries(branch).filter(([key]) => kinds.some((kind) => kind === KIND_OF_KEYWORD.get(key))),
  );
}

/** Moves a branch's rules to its node, and its prose too, unless the node or an earlier branch has some. */
function hoist(node: SchemaNode, branch: SchemaNode, earlier: SchemaNode[]): Step[] {
  const lift = (key: string): Step => move([...branch.path, key], [...node.path, key], 'it applies to one type only');
  const steps: Step[] = [];
  for (const key of PROSE) {
    if (!branch.schema[key]) continue;
    const isTaken = [node, ...earlier].some(({ schema }) => schema[key]);
    const message = `v1 allows no ${key} on one alternative of ${node.field}`;
    steps.push(isTaken ? report([...branch.path, key], 'note', 'description-dropped', message) : lift(key));
  }
  return [...steps, ...Object.keys(liveRules(branch.schema)).map(lift)];
}
