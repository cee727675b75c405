import { isDeepStrictEqual } from 'node:util';
import fc from 'fast-check';
import { migrate } from '../../src/index.ts';
import { defaultTransforms, runTransforms, set, subresources, untypedNodes, versions } from '../../transforms/index.ts';
import { betaCrd } from '../support/arbitraries.js';
import { beta, codes, schemaOf, toYaml, withSpec } from '../support/crds.js';
import { assert, suite } from '../support/suite.js';

const test = suite('lists of transforms');

const withStatus = beta(undefined, { subresources: { status: {} } });

test('each built-in transform needs only earlier ones', () => {
  for (const [index, { name, needs }] of defaultTransforms.entries()) {
    const earlier = defaultTransforms.slice(0, index).map((transform) => transform.name);
    assert.equal(
      needs.filter((needed) => !earlier.includes(needed)),
      [],
      name,
    );
  }
});

test('a transform runs after what it needs, wherever that is in the list', () => {
  assert.equal(runTransforms(withStatus, [subresources, versions]).crd.spec.versions[0].subresources, { status: {} });
});

test('one whose need is left out says so', () => {
  const [step] = runTransforms(withStatus, [subresources]).steps;
  assert.equal([step.code, step.message.includes('versions')], ['transform-skipped', true]);
});

test('any order of all transforms gives the same CRD', () => {
  const order = fc.shuffledSubarray([...defaultTransforms], { minLength: defaultTransforms.length });
  const givesTheSame = (crd, shuffled) =>
    isDeepStrictEqual(runTransforms(crd, shuffled).crd, runTransforms(crd, defaultTransforms).crd);
  fc.assert(fc.property(betaCrd, order, givesTheSame), { seed: 1, numRuns: 200 });
});

test('transforms that need each other are rejected', () => {
  const needing = (name, needed) => ({ name, needs: [needed], run: () => [] });
  assert.throws(
    () => migrate('', { transforms: [needing('a', 'b'), needing('b', 'a')] }),
    /in a cycle: a, which runs after b, which runs after a/,
  );
});

const listed = beta(
  withSpec({
    type: 'array',
    'x-kubernetes-list-type': 'map',
    'x-kubernetes-list-map-keys': ['protocol'],
    items: { type: 'object', properties: { protocol: { type: 'string' } } },
  }),
  { preserveUnknownFields: false },
);

test('a transform with `before` sees the CRD as it is directly before the one that it names', () => {
  const seen = {};
  const looking = (name) => ({
    name: `before-${name}`,
    before: [name],
    run(crd) {
      seen[name] = structuredClone(crd);
      return [];
    },
  });
  const { text } = migrate(toYaml(listed), { transforms: [looking('list-map-keys'), looking('versions')] });
  assert.equal(seen.versions.spec.validation, listed.spec.validation);
  assert.equal(schemaOf(seen['list-map-keys']).properties.spec['x-kubernetes-list-map-keys'], ['protocol']);
  assert.not.match(text, 'x-kubernetes-list-map-keys');
});

test('`before` may name a transform that is skipped, and no unknown one', () => {
  let runs = 0;
  const before = (name) => [{ name: 'mine', before: [name], run: () => (runs++, []) }];
  migrate(toYaml(listed), { transforms: before('list-map-keys'), skip: ['list-map-keys'] });
  assert.ok(runs > 0);
  assert.throws(() => migrate('', { transforms: before('list-keys') }), /"mine" is to run before "list-keys", which/);
});

test('`before` and `needs` that contradict each other are rejected', () => {
  const mine = { name: 'mine', before: ['versions'], needs: ['list-map-keys'], run: () => [] };
  assert.throws(() => migrate('', { transforms: [mine] }), /in a cycle: .*mine/);
});

test('a default that a later transform adds gets the pruning flag, without which a cluster rejects it', () => {
  const path = ['spec', 'versions', 0, 'schema', 'openAPIV3Schema', 'properties', 'spec', 'default'];
  const transforms = [{ name: 'mine', run: () => [set(path, 3)] }];
  const migrated = (options) =>
    migrate(toYaml(beta(withSpec({ type: 'integer' }))), { transforms, allow: ['default-changed'], ...options }).text;
  assert.match(migrated(), 'preserveUnknownFields: false');
  assert.not.match(migrated({ skip: ['pruning-flag'] }), 'preserveUnknownFields: false');
});

test('a CRD that is edited between two calls is read afresh', () => {
  const { crd } = runTransforms(beta({ type: 'object', properties: {} }), defaultTransforms);
  runTransforms(crd, [untypedNodes]);
  schemaOf(crd).properties.added = {};
  const { crd: result } = runTransforms(crd, [untypedNodes]);
  assert.equal(result, runTransforms(structuredClone(crd), [untypedNodes]).crd);
  assert.is(schemaOf(result).properties.added.nullable, true);
});

test('an edit needs no reason', () => {
  const result = migrate(toYaml(beta()), {
    transforms: [{ name: 'a', run: () => [set(['metadata', 'labels', 'a'], 'b')] }],
  });
  assert.equal(codes(result, 'error'), []);
  assert.match(result.text, 'a: b');
});

test.run();
