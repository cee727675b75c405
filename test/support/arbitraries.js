import fc from 'fast-check';
import { beta } from './crds.js';

const NAMES = ['a', 'b', 'constructor'];
const SCALARS = [0, 1, 2, 3, 7, -1, 1.5, '', 'a', 'ab', 'abc', 'B1', '10.0.0.1', true, false, null];

const sometimes = (arbitrary, oneIn) =>
  fc.oneof({ arbitrary, weight: 1 }, { arbitrary: fc.constant({}), weight: oneIn - 1 });
const merged = (...parts) => fc.tuple(...parts).map((all) => Object.assign({}, ...structuredClone(all)));
const one = (...values) => fc.constantFrom(...values);

const RULES = {
  string: one(
    { minLength: 1 },
    { maxLength: 2 },
    { pattern: '^a' },
    { enum: ['a', 'ab'] },
    { format: 'ipv4' },
    { pattern: '(?=a)' },
  ),
  integer: one(
    { minimum: 1 },
    { maximum: 2, exclusiveMaximum: true },
    { multipleOf: 2 },
    { enum: [1, 7] },
    { format: 'int32' },
  ),
  number: one({ minimum: 1 }, { maximum: 2 }),
  boolean: one({ enum: [true] }),
  array: one({ minItems: 1 }, { maxItems: 1 }),
  object: one({ required: ['a'] }, { required: ['a', 'b'] }, { minProperties: 1 }, { maxProperties: 1 }),
};

/** v1beta1 schemas as people wrote them: untyped nodes, junctors, maps, nulls and slips. */
function schema(depth, inJunctor = false) {
  const types = depth > 0 ? ['object', 'object', 'object', 'array', 'string', 'integer'] : Object.keys(RULES);
  return one(...types).chain((type) =>
    merged(
      fc.oneof(
        { arbitrary: one({ type }), weight: 28 },
        { arbitrary: one({}), weight: 11 },
        { arbitrary: one({ type: 'bool' }), weight: 1 },
      ),
      sometimes(RULES[type], 3),
      sometimes(one({ nullable: true }), 8),
      sometimes(one({ description: 'Text.' }), 8),
      depth > 0 ? sometimes(junctor(depth - 1), inJunctor ? 8 : 4) : one({}),
      depth > 0 ? content(type, depth - 1, inJunctor) : one({}),
    ),
  );
}

function properties(depth, inJunctor) {
  return fc.dictionary(one(...NAMES), schema(depth, inJunctor), { minKeys: 1, maxKeys: 3, noNullPrototype: true });
}

function content(type, depth, inJunctor) {
  if (type === 'array')
    return fc.oneof(one({}), ...[1, 2].map(() => schema(depth, inJunctor).map((items) => ({ items }))));
  if (type !== 'object') return one({});
  const declared = properties(depth, inJunctor).map((all) => ({ properties: all }));
  return fc.oneof(
    { arbitrary: merged(declared, sometimes(one({ additionalProperties: true }), 8)), weight: 7 },
    { arbitrary: schema(depth, inJunctor).map((values) => ({ additionalProperties: values })), weight: 2 },
    { arbitrary: one({}, { additionalProperties: true }, { additionalProperties: false }), weight: 1 },
  );
}

function junctor(depth) {
  const branch = schema(depth, true);
  const listed = fc.tuple(one('anyOf', 'oneOf', 'allOf'), fc.array(branch, { minLength: 1, maxLength: 3 }));
  return fc.oneof(
    { arbitrary: listed.map(([keyword, branches]) => ({ [keyword]: branches })), weight: 4 },
    { arbitrary: branch.map((not) => ({ not })), weight: 1 },
    {
      arbitrary: one('anyOf', 'oneOf').map((keyword) => ({ [keyword]: [{ type: 'string' }, { type: 'integer' }] })),
      weight: 1,
    },
  );
}

export const rootSchema = merged(
  sometimes(one({ type: 'object' }), 2),
  schema(3).map((spec) => ({ properties: { spec } })),
  sometimes(
    fc
      .array(schema(1, true), { minLength: 1, maxLength: 2 })
      .map((all) => ({ anyOf: all.map((spec) => ({ properties: { spec } })) })),
    12,
  ),
);

/** One version, or two with schemas of their own. */
export const betaCrd = fc.oneof(
  { arbitrary: rootSchema.map((root) => beta(root)), weight: 4 },
  {
    arbitrary: fc
      .tuple(rootSchema, fc.option(rootSchema, { freq: 3 }), fc.boolean())
      .map(([first, second, storesFirst]) =>
        beta(undefined, {
          versions: [
            { name: 'v1', served: true, storage: storesFirst, schema: { openAPIV3Schema: first } },
            {
              name: 'v2',
              served: true,
              storage: !storesFirst,
              ...(second && { schema: { openAPIV3Schema: { ...second, description: 'Another.' } } }),
            },
          ],
        }),
      ),
    weight: 1,
  },
);

/** A seeded source of numbers below a bound. */
export function randomness(seed) {
  let state = seed;
  return (bound) => Math.floor(((state = (Math.imul(state, 1_664_525) + 1_013_904_223) >>> 0) / 2 ** 32) * bound);
}

/** A value that mostly follows the schema's shape, so that rules deep inside it are reached. */
export function valueFor(shape = {}, random, depth = 0) {
  const pick = (list) => list[random(list.length)];
  const branch = pick([
    {},
    ...(shape.anyOf ?? []),
    ...(shape.oneOf ?? []),
    ...(shape.allOf ?? []),
    ...(shape.not ? [shape.not] : []),
  ]);
  const mix = { ...branch, ...shape, properties: { ...branch.properties, ...shape.properties } };
  const implied =
    mix.type ?? (Object.keys(mix.properties).length > 0 || mix.additionalProperties ? 'object' : mix.items && 'array');
  const type = implied && random(7) > 0 ? implied : pick(depth > 3 ? ['any'] : ['any', 'any', 'object', 'array']);
  if (type === 'array') return Array.from({ length: random(3) }, () => valueFor(mix.items, random, depth + 1));
  if (type === 'object') {
    const keys = [...NAMES, 'other'].filter(
      (key) =>
        random(Object.hasOwn(mix.properties, key) ? 4 : 2 + depth) < (Object.hasOwn(mix.properties, key) ? 3 : 1),
    );
    const schemaOfKey = (key) =>
      Object.hasOwn(mix.properties, key) ? mix.properties[key] : Object(mix.additionalProperties);
    return Object.fromEntries(keys.map((key) => [key, valueFor(schemaOfKey(key), random, depth + 1)]));
  }
  const fitting = SCALARS.filter((value) => typeof value === type || (type === 'integer' && Number.isInteger(value)));
  return pick(fitting.length > 0 ? fitting : SCALARS);
}

/** Objects for one version of a generated CRD, shaped after any of its schemas. */
export function objectsFor(crd, version, count, seed) {
  const random = randomness(seed);
  const roots = [crd.spec.validation, ...(crd.spec.versions ?? []).map((each) => each.schema)].filter(Boolean);
  return Array.from({ length: count }, () => ({
    apiVersion: `${crd.spec.group}/${version}`,
    kind: 'Widget',
    metadata: { name: 'probe' },
    spec: valueFor(roots[random(roots.length)].openAPIV3Schema.properties.spec, random),
  }));
}
