import { estimateCost } from '../../src/kubernetes/cel/estimate.ts';
import { rulesOf } from '../../src/kubernetes/cel/rules.ts';
import { leastBytes } from '../../src/kubernetes/cel/sizes.ts';
import { validateCrd } from '../../src/kubernetes/crd/validate-crd.ts';
import { validate } from '../../src/index.ts';
import { withRule } from '../support/cel-cases.js';
import { COSTS, OLDER_COSTS } from '../support/cost-cases.js';
import { codes, current, INT_OR_STRING, withSpec, XP } from '../support/crds.js';
import { assert, suite } from '../support/suite.js';

const test = suite('the estimate by which the API server admits a rule');

const specOf = (crd) => validateCrd(crd).crd.versions[0].schema.properties.get('spec');

for (const [rule, cost] of Object.entries(COSTS)) {
  test(rule, () => {
    const schema = specOf(withRule(rule));
    assert.is(estimateCost(rulesOf(schema)[0].compiled.expression, schema), cost);
  });
}

for (const [rule, costs] of Object.entries(OLDER_COSTS)) {
  test(`on older releases: ${rule}`, () => {
    const schema = specOf(withRule(rule));
    const estimateOn = (minor) =>
      estimateCost(rulesOf(schema)[0].compiled.expression, schema, { minor: Number(minor) });
    for (const [minor, cost] of Object.entries(costs))
      assert.is(estimateOn(minor) > 1e12 ? 0 : estimateOn(minor), cost, minor);
  });
}

const ruled = (schema, rule) => ({ ...schema, 'x-kubernetes-validations': [{ rule }] });
const listOf = (maxItems, items) => current(withSpec({ type: 'array', maxItems, items }));
const errorsOn = (kubeVersion, crd) => codes(validate(crd, { kubeVersion }), 'error');

test('a CRD is admitted by the estimate of each release that is asked for', () => {
  const crd = listOf(64, ruled({ ...INT_OR_STRING, maxLength: 32 }, 'type(self) == int || isQuantity(self)'));
  assert.equal(
    ['1.31', '1.34', '1.30..1.37'].map((releases) => errorsOn(releases, crd)),
    [['invalid-crd'], [], ['invalid-crd']],
  );
  assert.match(
    validate(crd, { kubeVersion: '1.31' }).findings[0].message,
    /on Kubernetes 1\.31 has an estimated cost that is \d\.\d+ times/,
  );
});

test('between the releases that were measured, a cost on which they disagree is undecided', () => {
  const [unknown, cheap] = ["self.lowerAscii().matches('a')", "self.matches('a')"].map((rule) =>
    listOf(9, ruled({ type: 'string', maxLength: 9 }, rule)),
  );
  assert.equal(
    ['1.25', '1.27', '1.29'].map((release) => errorsOn(release, unknown)),
    [['invalid-crd'], ['not-provable'], []],
  );
  assert.equal(errorsOn('1.27', cheap), []);
});

test('from 1.37, a name is known to be short', () => {
  const crd = listOf(
    99,
    ruled({ type: 'object', ...XP, 'x-kubernetes-embedded-resource': true }, "self.metadata.name.matches('a')"),
  );
  assert.equal([errorsOn('1.36', crd), errorsOn('1.37', crd)], [['invalid-crd'], []]);
});

test('the shortest JSON of a value, which bounds the length of a list without maxItems', () => {
  const text = { type: 'string' };
  const properties = { a: text, b: text, c: { ...text, default: 'c' }, d: XP };
  const shortest = [
    [{ type: 'integer' }, '1'],
    [{ type: 'number' }, '1'],
    [INT_OR_STRING, '1'],
    [{ type: 'boolean' }, 'true'],
    [text, '""'],
    [{ ...text, format: 'date' }, '"2020-01-01"'],
    [{ type: 'object', properties, required: ['a', 'c', 'd'] }, '{"a":"",}'],
  ];
  for (const [schema, json] of shortest) assert.is(leastBytes(specOf(current(withSpec(schema)))), json.length, json);
});

test.run();
