import { current, INT_OR_STRING, XP } from './crds.js';

// Changes to a CRD, each as [before, after]. A plain schema is that of `.spec`. The breaking-change check must pass the harmless ones,
// and show each breaking one by a counterexample, which the cluster suite replays.

const text = (more) => ({ type: 'string', ...more });
const word = (more) => text({ maxLength: 20, ...more });
const whole = (more) => ({ type: 'integer', ...more });
const number = (more) => ({ type: 'number', ...more });
const object = (properties, more) => ({ type: 'object', properties, ...more });
const list = (items, more) => ({ type: 'array', maxItems: 8, items, ...more });
const map = (values, more) => ({ type: 'object', maxProperties: 8, additionalProperties: values, ...more });
const rules = (...all) => ({ 'x-kubernetes-validations': all.map((rule) => (rule.rule ? rule : { rule })) });
const SET = { 'x-kubernetes-list-type': 'set' };
const keyed = (...keys) => ({ 'x-kubernetes-list-type': 'map', 'x-kubernetes-list-map-keys': keys });
const EMBEDDED = { 'x-kubernetes-embedded-resource': true };
const NULLABLE = { nullable: true };
const needs = (...names) => names.map((name) => ({ required: [name] }));
const AB = { a: whole(), b: whole() };
const NAMED = object({ name: word(), size: whole() }, { required: ['name'] });

/** One schema under two sets of rules. A rule that is a string stands for itself alone. */
const ruled = (schema, before, after) => [before, after].map((some) => ({ ...schema, ...rules(...[some].flat()) }));
const ofRoot = (root, version) => current({ type: 'object', ...root }, version);
/** The first version is the stored one. */
const versions = (...specs) =>
  current(
    {},
    {},
    {
      versions: specs.map((spec, index) => ({
        name: `v${index + 1}`,
        served: true,
        storage: index === 0,
        schema: { openAPIV3Schema: object({ spec }) },
      })),
    },
  );
const storedIn = (name, crd) => {
  for (const version of crd.spec.versions) version.storage = version.name === name;
  return crd;
};
const SCALE = { specReplicasPath: '.spec.a', statusReplicasPath: '.status.a' };
const scaled = (spec, scale, status = object({ a: whole() })) =>
  ofRoot({ properties: { spec, status } }, { subresources: { ...(scale && { scale }) } });
const withStatus = (status, root) =>
  ofRoot({ properties: { spec: whole(), status }, ...root }, { subresources: { status: {} } });
const IMMUTABLE = rules('self == oldSelf');
const manyBounds = (from) => Array.from({ length: 25 }, (_, index) => `self >= -${from + index}`).join(' && ');
const PAIRWISE = 'self.all(a, self.all(b, a == b || !a.startsWith(b)))';
const UNIQUE = 'self.all(x, self.exists_one(y, x.name == y.name))';

const BYTES = word({ format: 'byte' });
const TIME = text({ format: 'date-time' });
const DISTINCT = 'self.all(x, self.exists_one(y, x == y))';
const immutable = (schema) => ({ ...schema, ...IMMUTABLE });
const UNBOUNDED = { type: 'array', items: text() };

export const HARMLESS = {
  'one field of an immutable object becomes mutable': [
    immutable(object({ a: word(), b: whole(), c: word() })),
    object({ a: immutable(word()), b: immutable(whole()), c: word() }),
  ],
  'an immutable object names the fields that stay so': ruled(
    object({ a: word(), b: NAMED, c: word() }),
    'self == oldSelf',
    [
      'has(self.a) == has(oldSelf.a)',
      '!has(self.a) || self.a == oldSelf.a',
      '!has(oldSelf.b) || self.b.name == oldSelf.b.name',
    ],
  ),
  'an immutable list becomes append-only': ruled(list(word()), 'self == oldSelf', [
    'oldSelf.all(x, x in self)',
    'size(self) >= size(oldSelf)',
  ]),
  'an immutable list of objects may gain items': ruled(
    list(NAMED, keyed('name')),
    'self == oldSelf',
    'oldSelf.all(x, self.exists(y, y.name == x.name))',
  ),
  'an immutable enum may change one way': ruled(word({ enum: ['a', 'b', 'c'] }), 'self == oldSelf', [
    "oldSelf != 'b' || self == 'b'",
    "oldSelf == 'a' ? self in ['a', 'b'] : self == oldSelf",
  ]),
  'an immutable number may grow': ruled(whole(), 'self == oldSelf', ['self >= oldSelf', 'oldSelf > 0 || self < 1']),
  'only a new field reaches a costly rule': [
    object({ a: UNBOUNDED }),
    object({ a: UNBOUNDED, b: whole() }, rules("!has(self.b) || !has(self.a) || self.a.all(x, x != '')")),
  ],
  'only a new member of an enum reaches a costly rule': [
    object({ a: UNBOUNDED, b: word({ enum: ['a'] }) }),
    object(
      { a: UNBOUNDED, b: word({ enum: ['a', 'b'] }) },
      rules("has(self.b) && self.b == 'b' ? has(self.a) && self.a.all(x, x != '') : true"),
    ),
  ],
  'rules say that a set has no duplicates': ruled(
    list(word(), SET),
    [],
    [
      DISTINCT,
      'self.filter(a, self.filter(b, a == b).size() > 1).size() == 0',
      'self.all(a, self.filter(b, b == a).size() == 1)',
      '!self.exists(a, self.filter(b, a == b).size() > 1)',
    ],
  ),
  'a rule says that the keys of a list differ': ruled(
    list(NAMED, keyed('name')),
    [],
    [
      'self.all(a, self.filter(b, a.name == b.name).size() <= 1)',
      'self.map(a, a.name).all(name, self.exists_one(b, b.name == name))',
    ],
  ),
  'an int32 becomes an int64': [whole({ format: 'int32' }), whole({ format: 'int64' })],
  'an int32 that the bounds imply': [{}, { format: 'int32' }].map((more) => whole({ minimum: 0, maximum: 9, ...more })),
  'a short name becomes a long one': ['k8s-short-name', 'k8s-long-name'].map((format) => text({ format })),
  'has() of a duration is no error': ruled(
    object({ a: text({ format: 'duration' }) }),
    [],
    'has(self.a) || !has(self.a)',
  ),
  'an integer becomes a number': [whole(), number()],
  'a bound is spelled another way': [whole({ minimum: 1 }), whole({ minimum: 0, exclusiveMinimum: true })],
  'a bound that the enum implies': [whole({ enum: [1, 5] }), whole({ enum: [1, 5], maximum: 5 })],
  'an enum that the bounds imply': [whole({ minimum: 1, maximum: 3 }), whole({ enum: [1, 2, 3] })],
  'a list that a rule reads is called atomic': [{}, { 'x-kubernetes-list-type': 'atomic' }].map((more) =>
    list(object({ a: list(whole(), more) }, { required: ['a'] }), rules('self.all(x, x.a.sum() < 9)')),
  ),
  'a divisor of the factor': [whole({ multipleOf: 4 }), whole({ multipleOf: 2 })],
  'a divisor of the factor of a number': [number({ multipleOf: 4 }), number({ multipleOf: 2 })],
  'a length that the pattern implies': [text({ pattern: '^[a-z]{2,20}$' }), text({ minLength: 2, maxLength: 20 })],
  'a length that the format implies': [
    text({ format: 'uuid' }),
    text({ format: 'uuid', minLength: 32, maxLength: 36 }),
  ],
  'a length that a host name implies': [text({ format: 'hostname' }), text({ format: 'hostname', maxLength: 255 })],
  'a length that the enum implies': [text({ enum: ['a', 'é😀'] }), text({ maxLength: 2 })],
  'a length beside a pattern that skips it': [text({ pattern: '^(ab)*$', maxLength: 9 }), text({ maxLength: 8 })],
  'one format inside another': [text({ format: 'uuid4' }), text({ format: 'uuid' })],
  'one kind of ISBN for any': [text({ format: 'isbn10' }), text({ format: 'isbn' })],
  'a format or another': [text({ format: 'ipv4' }), text({ anyOf: [{ format: 'ipv4' }, { format: 'ipv6' }] })],
  'a finite pattern becomes an enum': [
    text({ pattern: '^(on|of+)$', maxLength: 3 }),
    text({ enum: ['on', 'of', 'off'] }),
  ],
  'an enum that fits the format': [text({ enum: ['10.0.0.1'] }), text({ format: 'ipv4' })],
  'an enum of objects grows': [object(AB, { enum: [{ a: 1 }] }), object(AB, { enum: [{ a: 2 }, { a: 1 }] })],
  'a required field has a default': [
    object({ a: whole({ default: 1 }) }),
    object({ a: whole({ default: 1 }) }, { required: ['a'] }),
  ],
  'a required field is enough fields': [object(AB, { required: ['a'] }), object(AB, { minProperties: 1 })],
  'no more fields than are declared': [object(AB), object({ ...AB, c: whole() }, { maxProperties: 2 })],
  'a oneOf gains a member': [
    object(AB, { oneOf: needs('a', 'b') }),
    object({ ...AB, c: whole() }, { oneOf: needs('a', 'b', 'c') }),
  ],
  'oneOf becomes anyOf': [object(AB, { oneOf: needs('a', 'b') }), object(AB, { anyOf: needs('b', 'a') })],
  'a junctor above implies the bound': [
    object(AB, { allOf: [{ properties: { a: { maximum: 3 } } }] }),
    object({ ...AB, a: whole({ maximum: 3 }) }),
  ],
  'a bound on items moves into a junctor': [
    list(whole({ maximum: 3 })),
    list(whole(), { allOf: [{ items: { maximum: 3 } }] }),
  ],
  'a field becomes nullable': [object(AB), object({ ...AB, a: whole(NULLABLE) })],
  'a new field is stricter than the rest': [
    object(AB),
    object({ ...AB, c: object({ d: word() }, { required: ['d'] }) }),
  ],
  'an embedded resource gains a default': [object(AB, EMBEDDED), object({ ...AB, c: whole({ default: 1 }) }, EMBEDDED)],
  'an immutable object gains a default': [
    object(AB, IMMUTABLE),
    object({ ...AB, c: whole({ default: 1 }) }, IMMUTABLE),
  ],
  'an item of a keyed list gains a default': [
    list(NAMED, keyed('name')),
    list({ ...NAMED, properties: { ...NAMED.properties, c: whole({ default: 1 }) } }, keyed('name')),
  ],
  'a rule becomes a keyword': [whole(rules('self <= 9')), whole({ maximum: 9 })],
  'a keyword becomes a rule': [word({ pattern: '^a' }), word(rules("self.startsWith('a')"))],
  'an enum becomes a rule': [
    word({ enum: ['a', 'b'] }),
    word(rules("self in ['b', 'a'] && self.lowerAscii() == self || self == 'a' || self == 'b'")),
  ],
  'an enum meets a function': [word({ enum: ['1Gi', '2'] }), word(rules('isQuantity(self)'))],
  'a oneOf becomes a rule': [object(AB, { oneOf: needs('a', 'b') }), object(AB, rules('has(self.a) != has(self.b)'))],
  'a rule becomes required': [object(AB, rules('self.a > 0')), object(AB, { required: ['a'] })],
  'a rule moves to its field': [
    object(AB, rules('!has(self.a) || self.a > 0')),
    object({ ...AB, a: whole(rules('self > 0')) }),
  ],
  'a rule moves to the object': [
    object({ ...AB, a: whole(rules('self > 0')) }),
    object(AB, rules('self.?a.orValue(1) > 0')),
  ],
  'a rule moves to the items': [list(whole(), rules('self.all(x, x > 0)')), list(whole({ minimum: 1 }))],
  'a rule moves to the list': [list(whole({ minimum: 1 })), list(whole(), rules('!self.exists(x, x <= 0)'))],
  'a rule moves to the values': [map(whole(), rules('self.all(k, self[k] > 0)')), map(whole({ minimum: 1 }))],
  'a transition rule moves to its field': [
    object(AB, rules('!has(self.a) || !has(oldSelf.a) || self.a == oldSelf.a')),
    object({ ...AB, a: whole(IMMUTABLE) }),
  ],
  'a transition rule that a plain one implies': ruled(whole(), 'self > 0', 'self > 0 || self == oldSelf'),
  'a rule says what the keys of the list do': [
    list(NAMED, keyed('name')),
    list(NAMED, { ...keyed('name'), ...rules(UNIQUE) }),
  ],
  'a looser pattern in a rule': ruled(word(), "self.matches('^[a-z]+$')", "self.matches('^[a-z0-9]*$')"),
  'a looser pattern on keys': ruled(map(whole()), "self.all(k, k.endsWith('ab'))", "self.all(k, k.contains('a'))"),
  'a looser duration': ruled(word({ format: 'duration' }), "self >= duration('1m')", "self > duration('59s')"),
  'a looser duration of a string': ruled(
    word(),
    "duration(self) <= duration('1h')",
    "duration(self) <= duration('90m')",
  ),
  'a looser quantity': ruled(
    word(),
    "quantity(self).isLessThan(quantity('1Gi'))",
    "isQuantity(self) && quantity(self).compareTo(quantity('2G')) <= 0",
  ),
  'a looser count': ruled(list(whole()), 'self.filter(x, x > 0).size() <= 5', 'self.filter(x, x > 0).size() <= 6'),
  'exactly one is at least one': ruled(list(whole()), 'self.exists_one(x, x == 1)', 'self.exists(x, x > 0)'),
  'all of some are some': ruled(list(whole(), { minItems: 1 }), 'self.all(x, x == 1)', 'self.exists(x, x == 1)'),
  'a mapped list': ruled(list(NAMED), "self.all(x, x.name == 'a')", "self.map(x, x.name).all(name, name != 'b')"),
  'a sum of bounded sizes': ruled(
    object({ a: list(whole()), b: list(whole()) }, { required: ['a', 'b'] }),
    [],
    'size(self.a) + size(self.b) <= 16',
  ),
  'a type of int-or-string': ruled(INT_OR_STRING, 'type(self) == int && self > 0', 'type(self) == string || self >= 0'),
  'the first item': ruled(list(whole({ minimum: 1 })), [], 'size(self) == 0 || self[0] > 0'),
  'many terms in another order': ((names) =>
    ruled(
      object(Object.fromEntries(names.map((name) => [name, whole()]))),
      names.map((name) => `has(self.${name})`).join(' || '),
      names
        .toReversed()
        .map((name) => `has(self.${name})`)
        .join(' || '),
    ))(Array.from({ length: 40 }, (_, index) => `f${index}`)),
  'a looser constant in a rule on any number of items': ruled(
    { type: 'array', items: whole() },
    'self.all(x, x > 0)',
    'self.all(x, x >= 0)',
  ),
  'a name is at most 253 letters': [
    ofRoot({}),
    ofRoot(rules("size(self.metadata.name) <= 253 && !self.metadata.name.contains('_') && self.kind == 'Widget'")),
  ],
  'a scale subresource for natural numbers': [
    scaled(object({ a: whole({ minimum: 0 }) })),
    scaled(object({ a: whole({ minimum: 0 }) }), SCALE),
  ],
  'a new default in every version': [
    versions(object(AB), object(AB)),
    versions(...Array(2).fill(object({ ...AB, c: whole({ default: 1 }) }))),
  ],
  'a version with the same fields and more': [
    versions(object(AB)),
    versions(object(AB), object({ ...AB, c: whole() })),
  ],
  'a version gains a field that another stores, with its rules': [
    versions(
      object({ a: whole(), b: whole({ maximum: 5 }) }, { required: ['a'] }),
      object({ a: whole() }, { required: ['a'] }),
    ),
    versions(...Array(2).fill(object({ a: whole(), b: whole({ maximum: 5 }) }, { required: ['a'] }))),
  ],
  'a bound that its own version implies, beside a looser version': [
    versions(whole(), whole({ maximum: 3 })),
    versions(whole(), whole({ maximum: 4 })),
  ],
};

export const BREAKING = {
  'has() fails on base64 with a plus': ruled(object({ a: BYTES }), [], '(has(self.a) ? 1 : 0) <= 1'),
  'has() fails on a date-time in lower case': ruled(object({ a: TIME }), [], '(has(self.a) ? 1 : 0) <= 1'),
  'an immutable object gains a default that rules cannot read': [
    immutable(object(AB)),
    immutable(object({ ...AB, c: { ...BYTES, default: '+/+/' } })),
  ],
  'a default for the values of a map makes no key': [{}, { required: ['a'] }].map((more) =>
    map(whole({ default: 1 }), more),
  ),
  'the junctor of the values of a map says nothing of its keys': ruled(
    map(object(AB, { oneOf: needs('a', 'b') })),
    [],
    "self.all(k, k == 'a')",
  ),
  'a required null is dropped by a version that is not stored': [NULLABLE, {}].map((more) =>
    versions(object(AB), object({ a: whole(more) }, { required: ['a'] })),
  ),
  'a duration with the name of a quantity becomes int-or-string': [text(), INT_OR_STRING].map((type) =>
    object({ memory: immutable({ ...type, format: 'duration' }) }),
  ),
  'a letter has three cases': ['(?i)^σ$', '^[σΣ]$'].map((pattern) => text({ pattern })),
  'the root counts its apiVersion, kind and metadata': [{}, { maxProperties: 2 }].map((more) =>
    ofRoot({ properties: { spec: whole() }, ...more }),
  ),
  'one more required field': [object(AB, { required: ['a'] }), object(AB, { required: ['a', 'b'] })],
  'one more branch of an allOf': [
    whole({ allOf: [{ minimum: 1 }] }),
    whole({ allOf: [{ minimum: 1 }, { maximum: 5 }] }),
  ],
  'a factor that two others only share': [
    whole({ multipleOf: 6, allOf: [{ multipleOf: 4 }] }),
    whole({ multipleOf: 6, allOf: [{ multipleOf: 4 }, { multipleOf: 8 }] }),
  ],
  'a bound below the first multiple of two factors': [{}, { maximum: 5 }].map((more) =>
    whole({ minimum: 1, multipleOf: 101, allOf: [{ multipleOf: 103 }], ...more }),
  ),
  'a key of a map is there, and null': ruled(map(whole({ minimum: 1, ...NULLABLE })), 'has(self.a)', [
    'has(self.a)',
    'self.a > 0',
  ]),
  'a factor that is no divisor': [whole({ multipleOf: 3, minimum: 0 }), whole({ multipleOf: 2, minimum: 0 })],
  'a bound that a rule implies in one version alone': [{}, { maximum: 5 }].map((bound) => {
    const root = object({ spec: whole(bound) }, rules('true', "self.apiVersion.endsWith('/v2') || self.spec <= 5"));
    const crd = versions({}, {});
    for (const version of crd.spec.versions) version.schema = { openAPIV3Schema: root };
    return crd;
  }),
  'a comparison of two constants that fails': ruled(whole(), 'true', '1 < 1 || self > 0'),
  'a constant on the left of a bound': ruled(whole(), '1 <= self', '1 < self'),
  type: [number(), whole()],
  intOrString: [INT_OR_STRING, text()],
  'a type beside int-or-string': [INT_OR_STRING, text(INT_OR_STRING)],
  format: [text(), text({ format: 'date' })],
  'a narrower format': [text({ format: 'uuid' }), text({ format: 'uuid4' })],
  'a length that the format does not imply': [text({ format: 'uuid' }), text({ format: 'uuid', minLength: 33 })],
  enum: [text({ enum: ['a', 'b'] }), text({ enum: ['a'] })],
  'an enum of numbers': [whole({ minimum: 1, maximum: 3 }), whole({ enum: [1, 3] })],
  'an enum of booleans': [{ type: 'boolean' }, { type: 'boolean', enum: [true] }],
  'an enum of objects': [object(AB, { enum: [{ a: 1 }, { a: 2 }] }), object(AB, { enum: [{ a: 1 }] })],
  'an enum that misses one string of the pattern': [text({ pattern: '^[a-c]$' }), text({ enum: ['a', 'c'] })],
  'an enum of objects meets a default': [
    object(AB, { enum: [{ a: 1 }] }),
    object({ ...AB, c: whole({ default: 1 }) }, { enum: [{ a: 1 }] }),
  ],
  minimum: [number({ minimum: 1.25 }), number({ minimum: 1.5 })],
  maximum: [whole({ maximum: -3 }), whole({ maximum: -4 })],
  exclusiveMinimum: [whole({ minimum: 1 }), whole({ minimum: 1, exclusiveMinimum: true })],
  exclusiveMaximum: [number({ maximum: 1.5 }), number({ maximum: 1.5, exclusiveMaximum: true })],
  multipleOf: [whole({ multipleOf: 2 }), whole({ multipleOf: 4 })],
  'a multiple far from zero': [whole({ minimum: 100, multipleOf: 6 }), whole({ minimum: 100, multipleOf: 4 })],
  'a factor with a fraction': [number({ multipleOf: 1 }), number({ multipleOf: 0.5 })],
  minLength: [text(), text({ minLength: 1 })],
  maxLength: [text({ maxLength: 500_000 }), text({ maxLength: 499_999 })],
  'a length beside a pattern': [
    text({ pattern: '^(ab)+c$', maxLength: 301 }),
    text({ pattern: '^(ab)+c$', maxLength: 300 }),
  ],
  pattern: [text({ pattern: '^a+$' }), text({ pattern: '^a{1,40}$' })],
  'a pattern that ends at a line': [text({ pattern: '(?m)^a$' }), text({ pattern: '^a$' })],
  'a pattern that ends at a word': [text({ pattern: '^a\\b' }), text({ pattern: '^a$' })],
  minItems: [list(whole()), list(whole(), { minItems: 1 })],
  maxItems: [list(whole(), { maxItems: 5000 }), list(whole(), { maxItems: 4999 })],
  'maxItems of a keyed list': [
    list(NAMED, { ...keyed('name'), maxItems: 2000 }),
    list(NAMED, { ...keyed('name'), maxItems: 1999 }),
  ],
  items: [list(whole()), list(whole({ maximum: 1 }))],
  listType: [list(whole()), list(whole(), SET)],
  listMapKeys: ['size', 'name'].map((key) => list({ ...NAMED, required: ['name', 'size'] }, keyed(key))),
  minProperties: [object(AB), object(AB, { minProperties: 1 })],
  maxProperties: [map(whole()), map(whole(), { maxProperties: 7 })],
  'maxProperties beside unknown fields': [object(AB, XP), object(AB, { ...XP, maxProperties: 2 })],
  required: [object(AB), object(AB, { required: ['a'] })],
  properties: [object(AB), object({ a: whole() })],
  additionalProperties: [map(whole()), map(whole({ minimum: 0 }))],
  preserveUnknown: [object(AB, XP), object(AB)],
  embeddedResource: [object(AB, XP), object(AB, { ...XP, ...EMBEDDED })],
  allOf: [whole(), whole({ allOf: [{ minimum: -9e9 }, { maximum: 9 }] })],
  anyOf: [object(AB), object(AB, { anyOf: needs('a', 'b') })],
  oneOf: [object(AB, { anyOf: needs('a', 'b') }), object(AB, { oneOf: needs('a', 'b') })],
  not: [object(AB), object(AB, { not: { required: ['a', 'b'] } })],
  'a field in a junctor': [object(AB), object(AB, { allOf: [{ properties: { a: { maximum: 3 } } }] })],
  'the items in a junctor': [list(whole()), list(whole(), { allOf: [{ items: { maximum: 3 } }] })],
  'a bound that only one branch above has': [
    object(AB, { anyOf: [{ properties: { a: { maximum: 3 } } }, { required: ['b'] }] }),
    object({ ...AB, a: whole({ maximum: 3 }) }),
  ],
  nullable: [object({ a: whole(NULLABLE) }), object({ a: whole() })],
  'nullable items': [list(whole(NULLABLE)), list(whole())],
  default: [object({ a: whole({ default: 1 }) }), object({ a: whole({ default: 2 }) })],
  'a default comes': [object(AB), object({ ...AB, a: whole({ default: 2 }) })],
  'a null no longer gets the default': [
    object({ a: whole({ default: 1 }) }),
    object({ a: whole({ default: 1, ...NULLABLE }) }),
  ],
  'a null that was dropped meets the enum': [
    object({ a: text({ enum: ['a'] }) }),
    object({ a: text({ enum: ['a'], ...NULLABLE }) }),
  ],
  'a null that was dropped is counted': [
    object(AB, { maxProperties: 1 }),
    object({ ...AB, a: whole(NULLABLE) }, { maxProperties: 1 }),
  ],
  'a new default is counted': [
    object(AB, { maxProperties: 2 }),
    object({ ...AB, c: whole({ default: 1 }) }, { maxProperties: 2 }),
  ],
  'a new default further down meets a junctor': [
    object({ o: object(AB) }),
    object(
      { o: object({ ...AB, c: whole({ default: 1 }) }) },
      { not: { required: ['o'], properties: { o: { required: ['c'] } } } },
    ),
  ],
  'a new default in a map is invalid': [map(object(AB)), map(object({ ...AB, c: whole({ default: 0, minimum: 1 }) }))],
  'the defaults of a new object break its rule': [
    object(AB),
    object({ ...AB, c: object({ d: whole({ default: 0 }) }, { default: {}, ...rules('!has(self.d) || self.d > 0') }) }),
  ],
  'an immutable object keeps unknown fields': [object(AB, IMMUTABLE), object(AB, { ...IMMUTABLE, ...XP })],
  'an immutable object keeps a null': [
    object({ o: object(AB) }, IMMUTABLE),
    object({ o: object({ ...AB, a: whole(NULLABLE) }) }, IMMUTABLE),
  ],
  'a rule compares strings where it compared durations': [word({ format: 'duration' }), word()].map((field) =>
    object({ a: field, b: field }, { required: ['a', 'b'], ...rules('self.a <= self.b') }),
  ),
  'a rule compares lists of strings where it compared lists of durations': [word({ format: 'duration' }), word()].map(
    (item) => {
      const field = list(item, { maxItems: 3 });
      return object({ a: field, b: field }, { required: ['a', 'b'], ...rules('self.a == self.b') });
    },
  ),
  'a status that a create drops is required': [{}, { required: ['status'] }].map((root) =>
    withStatus(object(AB, { default: {} }), root),
  ),
  'a bound in the status': [withStatus(object(AB)), withStatus(object({ ...AB, a: whole({ maximum: 1 }) }))],
  'a rule on generateName': [
    ofRoot({}),
    ofRoot(rules('!has(self.metadata.generateName) || size(self.metadata.generateName) < 5')),
  ],
  'a bound on the name of an embedded resource': [{}, { metadata: object({ name: text({ maxLength: 3 }) }) }].map(
    (more) => object({ ...AB, ...more }, EMBEDDED),
  ),
  'a bound on the name': [ofRoot({}), ofRoot({ properties: { metadata: object({ name: text({ maxLength: 252 }) }) } })],

  celRules: ruled(whole(), 'self < 10', 'self < 9'),
  'a rule on a fraction': ruled(number(), 'self < 1.5', 'self <= 1.25'),
  'a rule that was looser than the keyword': [whole(rules('self <= 9')), whole({ maximum: 8 })],
  'a rule that reads a missing field': ruled(object(AB), [], 'self.a > 0 || self.a <= 0'),
  'a rule that takes null for a value': ruled(object({ a: whole(NULLABLE) }, { required: ['a'] }), [], 'has(self.a)'),
  'a rule that reads a null item': ruled(list(whole(NULLABLE)), [], 'self.all(x, x > 0 || x <= 0)'),
  'a rule that divides by zero': ruled(whole(), [], '6 / self > 0 || 6 / self <= 0'),
  'a rule that reads past the end': ruled(list(whole({ minimum: 1 })), [], 'self[0] > 0'),
  'a rule that parses any string': ruled(
    word(),
    [],
    "quantity(self).isLessThan(quantity('1')) || !quantity(self).isLessThan(quantity('1'))",
  ),
  'a rule that orders int-or-string': ruled(INT_OR_STRING, [], 'self < 1 || self >= 1'),
  'and is not or': ruled(object(AB), 'has(self.a) || has(self.b)', 'has(self.a) && has(self.b)'),
  'the branches of a condition': ruled(
    object(AB),
    'has(self.a) ? has(self.b) : true',
    'has(self.a) ? true : has(self.b)',
  ),
  'another fallback': ruled(object(AB), 'self.?a.orValue(1) > 0', 'self.?a.orValue(0) > 0'),
  'one is not all': ruled(list(whole()), 'self.exists(x, x > 0)', 'self.all(x, x > 0)'),
  'all of none are not one': ruled(list(whole()), 'self.all(x, x > 0)', 'self.exists(x, x > 0)'),
  'one is not exactly one': ruled(list(whole()), 'self.exists(x, x > 0)', 'self.exists_one(x, x > 0)'),
  'two items need not be one': ruled(
    list(whole()),
    ['self.exists(x, x > 0)', 'self.exists(x, x < 9)'],
    'self.exists(x, x > 0 && x < 9)',
  ),
  'a smaller count': ruled(list(whole()), 'self.filter(x, x > 0).size() <= 6', 'self.filter(x, x > 0).size() <= 5'),
  'a sum that can be larger': ruled(
    object({ a: list(whole()), b: list(whole()) }, { required: ['a', 'b'] }),
    [],
    'size(self.a) + size(self.b) <= 15',
  ),
  'one key of two is not unique': ruled(
    list({ ...NAMED, required: ['name', 'size'] }, keyed('name', 'size')),
    [],
    UNIQUE,
  ),
  'a stricter pattern in a rule': ruled(word(), "self.contains('a')", "self.startsWith('a')"),
  'a dot is no pattern': ruled(word(), "self.matches('a.$')", "self.endsWith('a.')"),
  'a rule on keys': ruled(map(whole()), [], "self.all(k, k != 'secret')"),
  'a key that must be there': ruled(map(whole()), 'size(self) > 0', "'a' in self"),
  'a stricter duration': ruled(word({ format: 'duration' }), "self >= duration('1m')", "self > duration('60s')"),
  'a stricter quantity': ruled(
    word(),
    "quantity(self).compareTo(quantity('1Gi')) <= 0",
    "quantity(self).isLessThan(quantity('1Gi'))",
  ),
  'an order turns around': ruled(object(AB, { required: ['a', 'b'] }), 'self.a < self.b', 'self.b < self.a'),
  'a transition rule says nothing of a create': ruled(whole(), 'self > 0 && self >= oldSelf', 'self > 0'),
  'a transition rule now runs on a create': ruled(whole(), 'self > 0 || self == oldSelf', {
    rule: 'self > 0 || (oldSelf.hasValue() && self == oldSelf.value())',
    optionalOldSelf: true,
  }),
  'a transition rule moves to the object': [object({ ...AB, a: whole(IMMUTABLE) }), object(AB, IMMUTABLE)],
  'a transition rule in a keyed list': [{}, rules('self >= oldSelf')].map((more) =>
    list({ ...NAMED, properties: { name: word(), size: whole(more) } }, keyed('name')),
  ),
  'a rule that holds costs too much': ruled(
    object(
      { on: { type: 'boolean' }, words: list(text({ maxLength: 4000 }), { maxItems: 54 }) },
      { required: ['words'] },
    ),
    `!has(self.on) || ${PAIRWISE.replaceAll('self', 'self.words')}`,
    `${PAIRWISE.replaceAll('self', 'self.words')} || !has(self.on)`,
  ),
  'a rule that holds runs on too many items': ruled(
    { type: 'array', items: whole({ minimum: 0 }) },
    [],
    'self.all(x, x >= 0)',
  ),

  'a scale subresource for any integer': [scaled(object(AB)), scaled(object(AB), SCALE)],
  'a scale subresource for a status that is a string': [undefined, SCALE].map((scale) =>
    scaled(object({}), scale, object({ a: text() })),
  ),
  'a scale subresource below a string': [undefined, SCALE].map((scale) => scaled(text(), scale)),
  'a selector that is no string': [SCALE, { ...SCALE, labelSelectorPath: '.spec.b' }].map((scale) =>
    scaled(object(AB), scale),
  ),
  'replicas that default to less than none': [object({}), object({ a: whole({ default: -1 }) })].map((spec) =>
    scaled(spec, SCALE),
  ),
  'replicas that may now be null': [object(AB), object({ ...AB, a: whole(NULLABLE) })].map((spec) =>
    scaled(spec, SCALE),
  ),
  'a new version lacks a field': [versions(object(AB)), versions(object(AB), object({ a: whole() }))],
  'a new version lacks a field of an item': [
    versions(list(object(AB))),
    versions(list(object(AB)), list(object({ a: whole() }))),
  ],
  'a new version prunes unknown fields': [versions(object(AB, XP)), versions(object(AB, XP), object(AB))],
  'a new version drops a null': [
    versions(object({ a: whole(NULLABLE) })),
    versions(object({ a: whole(NULLABLE) }), object(AB)),
  ],
  'a new version has a default': [
    versions(object(AB)),
    versions(object(AB), object({ ...AB, a: whole({ default: 1 }) })),
  ],
  'a new storage version lacks a field': [
    versions(object(AB)),
    storedIn('v2', versions(object(AB), object({ a: whole() }))),
  ],
  'a new storage version has a default': [
    versions(object(AB)),
    storedIn('v2', versions(object(AB), object({ ...AB, a: whole({ default: 1 }) }))),
  ],
  'a new default that another version does not declare': [
    versions(object(AB), object(AB)),
    versions(object({ ...AB, c: whole({ default: 1 }) }), object(AB)),
  ],
  'a field that was never stored goes': [
    versions(object({ a: whole() }), object(AB)),
    versions(object({ a: whole() }), object({ a: whole() })),
  ],
  'a rule on a field that another version stores': [
    versions(object(AB), object({ a: whole() })),
    versions(object(AB), object(AB, rules('!has(self.b) || self.b <= 5'))),
  ],
  'a rule that only its own version implies': [
    versions(object(AB), object({ ...AB, b: whole({ maximum: 5 }) })),
    versions(object(AB), object({ ...AB, b: whole({ maximum: 5 }) }, rules('!has(self.b) || self.b <= 5'))),
  ],
  'a transition rule is never ratcheted': [
    versions(whole(), whole({ maximum: 5 })),
    versions(whole(), whole({ maximum: 5, ...rules('self <= 5 || oldSelf < 0') })),
  ],
  'one of two versions that were alike': [versions(whole(), whole()), versions(whole(), whole({ maximum: 5 }))],
  'both of two versions that are alike': [
    versions(whole(), whole()),
    versions(whole({ maximum: 5 }), whole({ maximum: 5 })),
  ],
};

/** These break too, but in a way that no counterexample is built for. */
export const UNSHOWN = {
  'equality fails on base64 with a plus': ruled(object({ a: BYTES }), [], 'self == self'),
  'an update may give a generateName of any length': [{}, { maxLength: 254 }].map((more) =>
    ofRoot({ properties: { metadata: object({ generateName: text(more) }) } }),
  ),
  'a duplicate that another version stored turns the check of a set off': [{}, rules(DISTINCT)].map((more) =>
    versions(list(word(), { ...SET, ...more }), list(word())),
  ),
  'a duplicate in one list turns the check of another off': [{}, rules(DISTINCT)].map((more) =>
    versions(
      ...[SET, {}].map((type) =>
        object({ a: list(word(), { ...SET, ...(type === SET && more) }), b: list(word(), type) }),
      ),
    ),
  ),
  'a stored object met a rule under the apiVersion of another version': [['self'], ['self', 'oldSelf']].map((names) => {
    const crd = versions(whole(), whole());
    const asked = names.map(
      (name) => `${name}.apiVersion != 'example.com/v1' || !has(${name}.spec) || ${name}.spec > 0`,
    );
    for (const { schema } of crd.spec.versions) Object.assign(schema.openAPIV3Schema, rules(...asked));
    return crd;
  }),
  'isURL() takes a text that url() does not': ruled(text({ maxLength: 99, format: 'uri' }), 'isURL(self)', [
    'isURL(self)',
    'url(self) == url(self) || url(self) != url(self)',
  ]),
  'an int64 becomes an int32': [whole({ format: 'int64' }), whole({ format: 'int32' })],
  'a string gets the format of a name': [text(), text({ format: 'k8s-short-name' })],
  'a bound that does not fit its format': [{}, { maximum: 2 ** 32 }].map((more) => whole({ format: 'int32', ...more })),
  'only the format of a later release implies the bound': [{}, { maxLength: 63 }].map((more) =>
    text({ format: 'k8s-short-name', ...more }),
  ),
  'an embedded resource becomes a plain object': [EMBEDDED, {}].map((more) => ({ type: 'object', ...XP, ...more })),
  'a new version has another type': [versions(object(AB)), versions(object(AB), object({ ...AB, a: text() }))],
  'a new version embeds a resource': [[], [object(AB, { ...XP, ...EMBEDDED })]].map((more) =>
    versions(object(AB, XP), ...more),
  ),
  'an immutable object with nullable fields may gain a field': ruled(
    object({ a: whole(NULLABLE), b: whole(NULLABLE) }),
    'self == oldSelf',
    'has(self.b) == has(oldSelf.b)',
  ),
  'an immutable list says nothing of a first value': ruled(list(word()), 'self == oldSelf', {
    rule: 'oldSelf.hasValue() && oldSelf.value() == self',
    optionalOldSelf: true,
  }),
  'a new default that a rule finds by its key': [{}, { b: whole({ default: 0 }) }].map((more) =>
    object({ a: whole(), ...more }, rules("dyn(self).all(k, k == 'a')")),
  ),
  'a rule that is not modelled prints strings where it printed durations': [word({ format: 'duration' }), word()].map(
    (field) =>
      object(
        { a: field, b: field },
        { required: ['a', 'b'], ...rules("'%s %s'.format([self.a, self.b]) != '60s 1m'") },
      ),
  ),
  'a rule that reads a list through dyn is no contradiction': ruled(
    object({ words: list(word()), a: whole() }, { required: ['words'] }),
    "dyn(self).words.all(w, w != '')",
    'has(self.a)',
  ),
  'a new default meets a comparison with a map': [{}, { b: whole({ default: 0 }) }].map((more) =>
    object({ a: whole(), ...more }, rules("self == dyn({'a': 1})")),
  ),
  'rules that hold run on too many values of a map': [{}, rules(manyBounds(0), manyBounds(30))].map((more) =>
    map(whole({ minimum: 0, ...more }), { maxProperties: 150_000 }),
  ),
  'a rule that holds maps too many items': ruled(
    list(whole(), { maxItems: 600 }),
    [],
    'self.map(a, a).all(a, self.all(b, true))',
  ),
  'a transition rule says nothing of what another version stored': [{}, rules('self > 0')].map((more) =>
    versions(object({ a: whole(rules('self > 0 && oldSelf > 0')) }), object({ a: whole(more) })),
  ),
  mapType: [object(AB), object(AB, { 'x-kubernetes-map-type': 'atomic' })],
  'a fraction passes for a multiple of one': [number({ multipleOf: 1 }), whole()],
  'a write to /scale gives no defaults': [{}, { required: ['b'] }].map((more) =>
    scaled(object({ a: whole(), b: whole({ default: 1 }) }, more), SCALE),
  ),
  'storage prunes what met a check': [{}, rules('has(oldSelf.a) || has(oldSelf.b)')].map((more) =>
    versions(object({ a: whole() }, { required: ['a'] }), object(AB, { anyOf: needs('a', 'b'), ...more })),
  ),
  'a transition rule did not run when another version created the object': [{}, rules('self > 0 || oldSelf > 0')].map(
    (more) =>
      versions(object({ a: whole(rules('self > 0 && oldSelf > 0')) }), object({ a: whole({ minimum: 1, ...more }) })),
  ),
  'what another version stored has no default': [{}, rules('has(oldSelf.a)')].map((more) =>
    versions(object(AB), object({ ...AB, a: whole({ default: 1 }) }, more)),
  ),
  'a new default that storage does not have meets an immutable object': [
    versions(object(AB, IMMUTABLE), object(AB, IMMUTABLE)),
    versions(object(AB, IMMUTABLE), object({ ...AB, c: whole({ default: 1 }) }, IMMUTABLE)),
  ],
  'a new default reaches a version that has the field': [
    versions(object(AB), object({ a: whole() })),
    versions(object(AB), object({ ...AB, b: whole({ default: 1 }) })),
  ],
  'a transition rule gets a stored value': [object({ a: whole() }), object(AB)].map((stored) =>
    versions(stored, object({ ...AB, b: whole(IMMUTABLE) })),
  ),
  'a value from another version no longer counts as unchanged': [{}, XP].map((more) =>
    versions(object(AB, XP), object(AB, { required: ['a'], ...more })),
  ),
  'a storage default goes that another version relies on': [
    versions(object({ ...AB, a: whole({ default: 1 }) }), object({ b: whole() })),
    storedIn('v3', versions(object({ ...AB, a: whole({ default: 1 }) }), object({ b: whole() }), object(AB))),
  ],
};

export function crdsOf(pair) {
  return pair.map((side) => (side.kind ? side : current(object({ spec: side }))));
}
