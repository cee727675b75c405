import { XP } from '../crds.js';

export const KEEPS = Object.keys(XP)[0];
export const NAMES = ['a', 'b', 'c', 'd'];
export const WORDS = ['', 'a', 'b', 'ab', 'abc', 'A', 'a-b', '12', 'x/y', 'abcdefg', 'é😀', 'ς'];
export const FORMATTED = {
  duration: ['1s', '9s', '10s', '90m', '2h', '120m'],
  'date-time': ['2020-01-01T00:00:00Z', '2020-01-01T01:00:00+02:00', '2031-05-06T07:08:09.5Z', '2020-01-01t00:00:00z'],
  ipv4: ['10.0.0.1', '192.168.100.200'],
  ipv6: ['::1', '2001:db8::1'],
  uuid: ['123e4567-e89b-12d3-a456-426614174000', '123e4567e89b42d3a456426614174000'],
  byte: ['YQ==', 'YWJj', 'YQ==', '+/+/'],
  uri: ['https://a/b', 'ftp://a', 'https://a/?x#%zz'],
};

const METADATA = [
  { name: 'p' },
  { name: 'P_1', labels: { a: 'b' } },
  { name: 'p', z: 1, labels: {} },
  { generateName: 'p-', annotations: { a: null } },
  {},
  null,
  { name: 'a/b' },
  { labels: { 'not valid': 'x' } },
  { labels: 1 },
];

/**
 * Mostly one that the schema takes. `slips` is the chance in 100 of a null, an undeclared field or another type. The
 * undeclared field is `z`, which no generated CRD ever declares.
 */
export function valueFor(dice, schema = {}, slips = 0) {
  const { pick, chance, below, times } = dice;
  const inner = (each) => valueFor(dice, each, slips);
  if (chance(schema.nullable ? 15 : slips)) return null;
  if (chance(slips / 4)) return pick(1, 'a', true, 1.5, { z: 1 });
  if (schema.enum && chance(90)) return pick(...schema.enum);
  if (schema.items) return times(0, 3, () => inner(schema.items));
  if (schema.additionalProperties)
    return Object.fromEntries(times(0, 3, (index) => [NAMES[index], inner(schema.additionalProperties)]));
  if (schema.type === 'object') return objectFor(dice, schema, slips);
  if (schema['x-kubernetes-int-or-string']) return chance(50) ? pick(...WORDS) : below(7) - 1;
  if (schema.type === 'boolean') return chance(50);
  if (schema.type === 'number') return below(12) / 2 - 1;
  if (schema.type === 'integer') return below(7) - 1;
  if (schema.type !== 'string') return pick(1, 'a', [1], { z: [true] });
  const format = schema.format ?? pick(...(schema.anyOf ?? [{}])).format;
  return pick(...(FORMATTED[format] ?? (chance(10) ? Object.values(FORMATTED).flat() : WORDS)));
}

function objectFor(dice, schema, slips) {
  const { properties = {}, required = [] } = schema;
  const names = Object.keys(properties).filter((name) => dice.chance(required.includes(name) ? 97 : 55));
  const object = Object.fromEntries(names.map((name) => [name, valueFor(dice, properties[name], slips)]));
  if (dice.chance(schema[KEEPS] ? 30 : 2 * slips)) object.z = dice.pick(1, 'a', { z: null });
  if (schema['x-kubernetes-embedded-resource'] ?? properties.kind) {
    if (dice.chance(95)) Object.assign(object, { apiVersion: 'v1', kind: 'Pod' });
    if (dice.chance(60)) object.metadata = dice.pick(...METADATA.slice(0, slips > 0 ? undefined : 2));
  }
  return object;
}

/** The value with one part drawn anew, so that most of it stays as it was. */
export function varied(dice, schema = {}, value, slips) {
  if (typeof value !== 'object' || value === null || dice.chance(15)) return valueFor(dice, schema, slips);
  if (Array.isArray(value)) {
    const at = dice.below(value.length + 1);
    if (dice.chance(20)) return value.toReversed();
    return value.toSpliced(at, 1, ...(dice.chance(80) ? [varied(dice, schema.items, value[at], slips)] : []));
  }
  const name = dice.pick(...Object.keys(schema.properties ?? { a: 0, b: 0 }));
  const { [name]: part, ...others } = value;
  const inner = schema.properties?.[name] ?? schema.additionalProperties;
  return dice.chance(20) || !inner ? others : { ...others, [name]: varied(dice, inner, part, slips) };
}
