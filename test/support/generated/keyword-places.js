import { current, INT_OR_STRING, XP } from '../crds.js';
import { PATTERNS, RULES, ruleFor } from './rules.js';

// Each keyword of the model, crossed with each place where a schema can have it.

const text = (more) => ({ type: 'string', maxLength: 40, ...more });
const whole = (more) => ({ type: 'integer', ...more });
const object = (properties, more) => ({ type: 'object', properties, ...more });
const list = (items, more) => ({ type: 'array', maxItems: 6, items, ...more });
const map = (values, more) => ({ type: 'object', maxProperties: 6, additionalProperties: values, ...more });
const rules = (...all) => ({ [RULES]: all.map((rule) => ({ rule })) });
const each = (key, ...values) => values.map((value) => ({ [key]: value }));
const needs = (...names) => names.map((name) => ({ required: [name] }));

const FORMATS = ['byte', 'date-time', 'duration', 'ipv4', 'uuid', 'uri', 'k8s-short-name', 'k8s-long-name'];
const NUMBERS = [whole(), { type: 'number' }, INT_OR_STRING];
const STRINGS = [{ type: 'string' }, INT_OR_STRING];
const AB = object({ a: whole(), b: text() });
const OBJECTS = [AB, { ...AB, ...XP }, object({ a: whole({ nullable: true }), b: text({ default: 'a' }) })];
const MAPS = [map(whole()), map(whole({ default: 1 })), map(whole({ nullable: true }))];
const ITEM = object({ a: whole(), b: text(), c: text({ default: 'a' }) }, { required: ['a', 'b'] });
const LISTS = [list(text()), list(whole())];
const READ_AS_OTHER_TYPES = FORMATS.slice(0, 3).map((format) => object({ a: text({ format }), b: text() }));
const JUNCTOR_BRANCHES = [needs('a', 'b'), needs('a'), [{ properties: { a: { maximum: 2 } } }, { maxProperties: 1 }]];
const keyed = (...keys) => ({ 'x-kubernetes-list-type': 'map', 'x-kubernetes-list-map-keys': keys });

/** For each keyword, the schemas that can have it, and its settings. */
export const KEYWORD_SETTINGS = {
  type: [[XP], each('type', 'string', 'integer', 'number', 'boolean', 'object')],
  intOrString: [[text(), text({ format: 'duration' }), whole()], [{ ...INT_OR_STRING, type: undefined }]],
  nullable: [[text(), AB, XP], each('nullable', true)],
  format: [[text(), whole()], each('format', ...FORMATS, 'int32', 'int64')],
  enum: [[text(), whole(), AB, XP], each('enum', ['a'], ['a', 'b'], [1, 2], [{ a: 1 }, {}], [true, 1.5, 'a'])],
  minimum: [NUMBERS, each('minimum', 0, 1, 1.5)],
  maximum: [NUMBERS, each('maximum', 2, 2.5, 3)],
  exclusiveMinimum: [NUMBERS.map((base) => ({ ...base, minimum: 1 })), each('exclusiveMinimum', true)],
  exclusiveMaximum: [NUMBERS.map((base) => ({ ...base, maximum: 3 })), each('exclusiveMaximum', true)],
  multipleOf: [NUMBERS, each('multipleOf', 0.5, 2, 4)],
  minLength: [STRINGS, each('minLength', 1, 2)],
  maxLength: [STRINGS, each('maxLength', 2, 3, 254)],
  pattern: [STRINGS, each('pattern', ...PATTERNS, '(?i)^σ$', '^[σΣ]$', '(?i)k')],
  minItems: [LISTS, each('minItems', 1, 2)],
  maxItems: [LISTS, each('maxItems', 0, 1, 2)],
  listType: [LISTS, each('x-kubernetes-list-type', 'set', 'atomic')],
  listMapKeys: [[list(ITEM)], [keyed('a'), keyed('a', 'b'), keyed('c')]],
  items: [[list(whole())], each('items', text(), whole({ maximum: 2 }), whole({ default: 1 }), AB)],
  minProperties: [[...OBJECTS, ...MAPS], each('minProperties', 1, 2, 4)],
  maxProperties: [[...OBJECTS, ...MAPS], each('maxProperties', 1, 2, 4)],
  required: [[...OBJECTS, ...MAPS], each('required', ['a'], ['a', 'b'], ['z'])],
  properties: [
    OBJECTS,
    each(
      'properties',
      { a: whole() },
      { ...AB.properties, d: text({ format: 'byte', default: '+/+/' }) },
      { ...AB.properties, d: whole({ default: 1 }) },
    ),
  ],
  additionalProperties: [[{ type: 'object' }], each('additionalProperties', whole(), text(), AB, true)],
  embeddedResource: [OBJECTS, each('x-kubernetes-embedded-resource', true)],
  allOf: [[...OBJECTS, ...MAPS], each('allOf', ...JUNCTOR_BRANCHES)],
  anyOf: [[...OBJECTS, ...MAPS], each('anyOf', ...JUNCTOR_BRANCHES)],
  oneOf: [[...OBJECTS, ...MAPS], each('oneOf', ...JUNCTOR_BRANCHES)],
  not: [[...OBJECTS, ...MAPS], each('not', ...JUNCTOR_BRANCHES.flat())],
  default: [[whole(), text(), AB], each('default', 1, 2, 'a', {}, { a: 1 })],
  preserveUnknown: [[AB, list(AB)], [XP]],
  mapType: [[AB, map(whole())], each('x-kubernetes-map-type', 'atomic', 'granular')],
  celRules: [
    [text(), whole(), INT_OR_STRING, ...OBJECTS, ...MAPS, ...LISTS, list(ITEM, keyed('a')), ...READ_AS_OTHER_TYPES],
    [rules('self == oldSelf'), rules('isURL(self)'), rules("url(self).getScheme() != 'ftp'")],
  ],
};

const inSpec = (spec) => [object({ spec })];
const holding = (dice, schema) => object({ memory: schema, b: whole() }, dice.pick({}, {}, ...needs('memory')));

/** Each gives the root schemas of the versions, the stored one first. `dice` rolls alike for both CRDs. */
export const PLACES = {
  root: (_dice, base, setting) => [{ ...base, ...setting }],
  'root metadata': (dice, base, setting) => [
    object({ metadata: object({ [dice.pick('name', 'generateName')]: { ...base, ...setting } }) }),
  ],
  field: (dice, base, setting) => inSpec(holding(dice, { ...base, ...setting })),
  'list item': (_dice, base, setting) => inSpec(list({ ...base, ...setting })),
  'map value': (_dice, base, setting) => inSpec(map({ ...base, ...setting })),
  'map key': (dice, base, setting) =>
    inSpec(
      map({ ...base, ...setting }, rules(`self.all(k, ${dice.pick("k != 'c'", 'size(k) < 2', "k.matches('[ab]')")})`)),
    ),
  'junctor branch': (dice, base, setting) => {
    const junctor = dice.pick('allOf', 'anyOf', 'oneOf', 'not');
    return inSpec({ ...base, [junctor]: junctor === 'not' ? setting : [setting] });
  },
  'embedded resource': (dice, base, setting) =>
    inSpec({
      ...(base.properties ? { ...base, ...setting } : holding(dice, { ...base, ...setting })),
      'x-kubernetes-embedded-resource': true,
    }),
  status: (dice, base, setting) => [object({ spec: whole(), status: holding(dice, { ...base, ...setting }) })],
  'another version': (dice, base, setting) => {
    const both = [{ ...base, ...setting }, base].map((schema) => inSpec(holding(dice, schema))[0]);
    return dice.chance(50) ? both : both.toReversed();
  },
};

/** Two CRDs that may differ in that keyword at that place, and in the CEL rules at it and above it. */
export function pairFor(diceFor, seed, keyword, place) {
  const dice = diceFor(seed);
  const [bases, settings] = KEYWORD_SETTINGS[keyword];
  const base = dice.pick(...bases);
  const ruled = (schema, percent) => (dice.chance(percent) ? { [RULES]: [ruleFor(dice, schema, true)] } : {});
  const draw = () =>
    keyword === 'celRules' && dice.chance(70) ? ruled(base, 100) : dice.pick({}, ...settings, ...settings);
  const first = { ...ruled(base, 15), ...draw() };
  const second = dice.chance(30) ? { ...first, ...ruled(base, 100) } : { [RULES]: first[RULES], ...draw() };
  let above = [];
  return [first, second].map((setting, side) => {
    const roots = PLACES[place](diceFor(seed + 1), base, setting);
    above = roots.map(({ properties: { spec } = {} }, index) =>
      side === 1 && dice.chance(60) ? above[index] : spec && ruled(spec, 30),
    );
    const versions = roots.map((root, index) => ({
      name: `v${index + 1}`,
      served: true,
      storage: index === 0,
      schema: {
        openAPIV3Schema: above[index]
          ? object({ ...root.properties, spec: { ...root.properties.spec, ...above[index] } })
          : root,
      },
      ...(place === 'status' && { subresources: { status: {} } }),
    }));
    return JSON.parse(JSON.stringify(current({}, {}, { versions })));
  });
}
