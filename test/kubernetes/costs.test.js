import { estimateCost } from '../../src/kubernetes/cel/estimate.ts';
import { rulesOf } from '../../src/kubernetes/cel/rules.ts';
import { leastBytes } from '../../src/kubernetes/cel/sizes.ts';
import { validateCrd } from '../../src/kubernetes/crd/validate-crd.ts';
import { withRule } from '../support/cel-cases.js';
import { COSTS } from '../support/cost-cases.js';
import { current, INT_OR_STRING, withSpec, XP } from '../support/crds.js';
import { assert, suite } from '../support/suite.js';

const test = suite('the estimate by which a server admits a rule');

const specOf = (crd) => validateCrd(crd).crd.versions[0].schema.properties.get('spec');

for (const [rule, cost] of Object.entries(COSTS)) {
  test(rule, () => {
    const schema = specOf(withRule(rule));
    assert.is(estimateCost(rulesOf(schema)[0].compiled.expression, schema), cost);
  });
}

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
