import { migrateCrd, validate, verify } from '../../src/index.ts';
import { beta, codes, current, INT_OR_STRING, schemaOf, widget, withSpec, XP } from '../support/crds.js';
import { assert, suite } from '../support/suite.js';

const test = suite('--infer');

const TEXT = { type: 'string' };
const WHOLE = { type: 'integer' };
const OPEN = { nullable: true, ...XP };
const mapOf = (additionalProperties) => ({ type: 'object', additionalProperties });
const samplesOf = (...specs) => specs.map((spec) => widget({ spec }));
const inferred = (crd, samples, options) => migrateCrd(crd, { infer: true, samples, ...options });

for (const [name, values, expected] of [
  ['a', ['secret', '{{ .b }}'], TEXT],
  ['a', [1, 2], WHOLE],
  ['a', [1, 0.5], { type: 'number' }],
  ['a', [true, null], { type: 'boolean', nullable: true }],
  ['a', [1, 'secret'], OPEN],
  ['a', [{}, []], OPEN],
  ['a', [null], OPEN],
  ['a', ['${A}'], OPEN],
  ['a', [[]], { type: 'array', items: OPEN }],
  ['a', [{}], { type: 'object', ...XP }],
  [
    'a',
    [[{ b: 1 }], [{ c: 'secret' }]],
    { type: 'array', items: { type: 'object', properties: { b: WHOLE, c: TEXT } } },
  ],
  ['a', ['1Gi'], INT_OR_STRING],
  ['timeout', ['5m'], TEXT],
  ['cpu', ['100m', 2], INT_OR_STRING],
  ['cpu', [0.5], OPEN],
  ['storage', ['secret'], TEXT],
  ['targetPort', [80], INT_OR_STRING],
  ['transport', ['secret'], TEXT],
  ['podLabels', [{ secret: 'secret' }], mapOf(TEXT)],
  ['selector', [{ secret: 'secret' }], mapOf(TEXT)],
  ['selector', [{ matchLabels: { secret: 'secret' } }], { type: 'object', properties: { matchLabels: mapOf(TEXT) } }],
  ['limits', [{ cpu: 1 }], mapOf(INT_OR_STRING)],
  ['a', [{ 'secret.conf': 'secret', b: 1 }], mapOf(OPEN)],
  ['a', [{ SECRET_KEY: 'secret' }], mapOf(TEXT)],
  ['a', [0, 1, 2].map((n) => ({ [`secretA${n}`]: 1, [`secretB${n}`]: 1, [`secretC${n}`]: 1 })), mapOf(WHOLE)],
]) {
  test(`${name}: ${JSON.stringify(values)}`, () => {
    const samples = samplesOf(...values.map((value) => ({ [name]: value })));
    const result = inferred(beta(), samples, { prune: true });
    assert.equal(codes(result, 'error'), []);
    assert.equal(schemaOf(result.crd).properties.spec.properties[name], expected);
    assert.not.match(JSON.stringify(result), 'secret');
    assert.is(validate(samples, { crds: result.crd }).status, 'verified');
  });
}

const POD = { containers: [{ name: 'a', image: 'b' }] };
for (const [what, value] of Object.entries({
  'an embedded resource': { apiVersion: 'v1', kind: 'ConfigMap', metadata: { name: 'a' }, data: { b: 'c' } },
  'a pod template': { metadata: { labels: { a: 'b' } }, spec: POD },
  'a pod spec': POD,
})) {
  test(`${what} stays open under --prune`, () => {
    const { crd } = inferred(beta(), samplesOf({ inner: value }), { prune: true });
    assert.equal(schemaOf(crd).properties.spec.properties.inner, { type: 'object', ...XP });
  });
}

const SAMPLES = samplesOf({ size: 1, disk: { name: 'a' } });
const UNSEEN = samplesOf({ other: 1, disk: { other: 1 } });

test('unknown fields stay until pruning, in one step or in two', () => {
  const kept = inferred(beta(), SAMPLES);
  assert.equal([codes(kept), validate(UNSEEN, { crds: kept.crd }).status], [['types-inferred'], 'verified']);
  const plain = migrateCrd(beta()).crd;
  assert.equal(inferred(plain, SAMPLES, { includeV1: true }).crd, kept.crd);
  assert.equal(codes(inferred(plain, SAMPLES)), ['v1-left-alone']);
  const pruned = inferred(plain, SAMPLES, { includeV1: true, prune: true });
  assert.equal(codes(validate(UNSEEN, { crds: pruned.crd })), ['unknown-field', 'unknown-field']);
  assert.equal(schemaOf(pruned.crd), schemaOf(inferred(beta(), SAMPLES, { prune: true }).crd));
  assert.equal(
    codes(validate(UNSEEN, { crds: inferred(beta(), SAMPLES, { prune: true, keep: ['.spec.disk'] }).crd })),
    ['unknown-field'],
  );
  assert.is(inferred(kept.crd, SAMPLES, { includeV1: true }).status, 'unchanged');
});

test('what is declared stays as it is, and what is dropped today is not declared', () => {
  const spec = { type: 'object', required: ['size'], properties: { size: { type: 'number', minimum: 1 } } };
  const { properties, required } = schemaOf(inferred(beta({ type: 'object', properties: { spec } }), SAMPLES).crd)
    .properties.spec;
  assert.equal(
    [Object.keys(properties), properties.size, required],
    [['size', 'disk'], spec.properties.size, ['size']],
  );
  const closed = inferred(current(withSpec(spec)), SAMPLES, { includeV1: true });
  assert.equal([closed.status, codes(closed)], ['unchanged', ['not-inferred']]);
});

test('versions with one schema get the same types, and are reported once', () => {
  const versions = ['v0', 'v1', 'v2'].map((name) => ({ name, served: true, storage: name === 'v0' }));
  const result = inferred(beta(undefined, { versions }), SAMPLES, { prune: true });
  assert.equal(
    codes(result).filter((code) => code !== 'pruning-enabled'),
    ['types-inferred'],
  );
  for (const index of [1, 2]) assert.equal(schemaOf(result.crd, index), schemaOf(result.crd));
});

test('the verifier lets types pass on request, and nothing else', () => {
  const withSize = (size, more = XP) => current(withSpec({ type: 'object', ...more, properties: { size } }));
  const open = current(withSpec({ type: 'object', ...XP }));
  const status = (after, options, before = open) => verify(before, after, { infer: true, ...options }).status;
  assert.equal([status(withSize(WHOLE)), verify(open, withSize(WHOLE)).status], ['verified', 'blocked']);
  assert.is(status(withSize({ ...WHOLE, maximum: 5 })), 'blocked');
  assert.is(status(withSize({ type: 'array', items: { ...WHOLE, enum: [1] } })), 'blocked');
  assert.is(status(withSize({ type: 'object', properties: { a: WHOLE } })), 'blocked');
  assert.is(status(withSize(TEXT), {}, withSize(WHOLE)), 'blocked');
  assert.is(status(withSize(WHOLE, {}), {}, current(withSpec({ type: 'object' }))), 'blocked');
  assert.is(status(withSize(TEXT), { samples: SAMPLES }), 'blocked');
  assert.throws(() => inferred(beta(), SAMPLES, { exact: true }), /deliberate/);
});

test.run();
