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

test.run();
