import { verify } from '../../src/index.ts';
import { beta, codes, current, XP } from '../support/crds.js';
import { assert, suite } from '../support/suite.js';

const test = suite('fields that a migration carries over');

const text = { type: 'string' };
const short = { type: 'string', maxLength: 3 };
const object = (properties) => ({ type: 'object', properties });
const open = (properties) => ({ ...object(properties), ...XP });
const list = (items) => ({ type: 'array', items });
const map = (additionalProperties) => ({ type: 'object', additionalProperties });
const errorsOf = (before, after) => codes(verify(before, after, { exact: true }), 'error');
const deepIn = (wrap, schema) => wrap({ spec: wrap({ parts: list(map(wrap({ part: schema }))) }) });

test('the same schema with a marker on each object passes', () => {
  assert.equal(errorsOf(beta(deepIn(object, short)), current(deepIn(open, short))), []);
});

for (const [name, before, after, code] of [
  ['an object without its marker', object({ a: text }), object({ a: text }), 'field-pruned'],
  ['a tighter keyword', text, short, 'value-refused'],
  ['a looser keyword', short, text, 'value-accepted'],
  ['other items', list(text), list(short), 'value-refused'],
  ['other values of a map', map(text), map(short), 'value-refused'],
  ['an object that becomes a map', { type: 'object' }, { ...map(text), ...XP }, 'value-refused'],
  ['a map that becomes an object', map(text), { type: 'object', ...XP }, 'value-accepted'],
  ['a map that loses its fields', { ...map(text), properties: { a: short } }, map(text), 'value-accepted'],
  ['a field that is no longer declared', object({ a: text, b: text }), open({ a: text }), 'value-accepted'],
  ['a field under another name', object({ a: text }), open({ b: text }), 'value-refused'],
  ['a field without a type, whose null was kept', {}, XP, 'null-dropped'],
]) {
  test(`found however deep: ${name}`, () => {
    const errors = errorsOf(beta(deepIn(object, before)), current(deepIn(open, after)));
    assert.ok(errors.includes(code), errors.join());
  });
}

test('a marker on a CRD that pruned keeps more than it did', () => {
  const before = beta(deepIn(object, text), { preserveUnknownFields: false });
  const after = current(object({ spec: open({ parts: list(map(open({ part: text }))) }) }));
  assert.not.equal(errorsOf(before, after), []);
});

test('a field that its own version keeps and the storage version prunes', () => {
  const versions = [
    { name: 'v1', served: true, storage: false },
    { name: 'v2', served: false, storage: true },
  ];
  const before = beta(deepIn(object, text), { version: 'v1', versions });
  const schemas = [deepIn(open, text), open({ spec: object({ other: text }) })];
  const after = current(schemas[0]);
  after.spec.versions = versions.map((version, at) => ({ ...version, schema: { openAPIV3Schema: schemas[at] } }));
  const { findings } = verify(before, after, { exact: true });
  const pruned = findings.filter(({ code }) => code === 'field-pruned');
  assert.ok(
    pruned.some(({ version, versions: several }) => (several ?? [version]).includes('v1')),
    JSON.stringify(pruned),
  );
});

const choice = (integer = {}) => ({ anyOf: [{ type: 'integer', ...integer }, { type: 'string' }] });
const either = { 'x-kubernetes-int-or-string': true, nullable: true };
const withPart = (part) => ({ allOf: [{ properties: { a: part } }] });

for (const [name, before, after, expected] of [
  ['a bound is added', choice(), { ...either, minimum: 1 }, ['value-refused']],
  ['a branch had a bound', choice({ minimum: 1 }), either, ['value-accepted']],
  ['null is no longer taken', choice(), { ...either, nullable: false }, ['null-dropped']],
  ['a branch took objects', { anyOf: [...choice().anyOf, { type: 'object' }] }, either, ['value-refused']],
  ['a long list of members is added', choice(), { ...either, enum: [...Array(900).keys()] }, ['value-refused']],
]) {
  test(`an int-or-string is not taken for one that passed before, where ${name}`, () => {
    assert.equal(errorsOf(beta(deepIn(object, choice())), current(deepIn(open, either))), []);
    const errors = errorsOf(beta(deepIn(object, before)), current(deepIn(open, after)));
    assert.equal(errors.slice(0, 1), expected);
  });
}

test('two int-or-strings that differ only in the fields of a junctor are told apart', () => {
  const unlessObject = (part) => ({
    anyOf: [...choice().anyOf, { type: 'object', required: ['a'], ...withPart(part) }],
  });
  const errorsFor = (part) => errorsOf(beta(deepIn(object, unlessObject(part))), current(deepIn(open, either)));
  assert.equal(errorsFor({ not: {}, type: 'string' }), []);
  assert.equal(errorsFor(text), ['value-refused']);
});

test('an int-or-string that is too hard to compare alone is compared in its CRD', () => {
  const before = { ...choice(), oneOf: Array.from({ length: 40 }, (_, minimum) => ({ minimum, maximum: minimum })) };
  const after = { ...either, minimum: 1 };
  assert.ok(errorsOf(beta(deepIn(object, before)), current(deepIn(open, after))).includes('value-refused'));
});

test('a rule on an int-or-string is priced with the list above it', () => {
  const before = { ...choice(), maxLength: 10 };
  const rule = Array(21).fill('self == self').join(' && ');
  const after = { ...either, maxLength: 10, 'x-kubernetes-validations': [{ rule }] };
  const errorsFor = (maxItems) =>
    errorsOf(
      beta(object({ parts: { ...list(before), maxItems } })),
      current(open({ parts: { ...list(after), maxItems } })),
    );
  assert.equal(errorsFor(1), []);
  assert.ok(errorsFor(200_000).includes('not-provable'));
});

test.run();
