import { isDeepStrictEqual } from 'node:util';
import fc from 'fast-check';
import { migrate } from '../../src/index.ts';
import { defaultTransforms, runTransforms, set, subresources, untypedNodes, versions } from '../../transforms/index.ts';
import { betaCrd } from '../support/arbitraries.js';
import { beta, codes, schemaOf, toYaml } from '../support/crds.js';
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
  assert.throws(() => migrate('', { transforms: [needing('a', 'b'), needing('b', 'a')] }), /need each other: a, b/);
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
