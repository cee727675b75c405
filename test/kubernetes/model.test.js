import { validateCrd } from '../../src/kubernetes/crd/validate-crd.ts';
import { beta, current, widget, withSpec, XP } from '../support/crds.js';
import { ADMISSION_CASES, OBJECT_CASES, REFUSED } from '../support/model-cases.js';
import { modelled } from '../support/outcomes.js';
import { assert, suite } from '../support/suite.js';

const test = suite('the model of the API server');

for (const [index, [crd, reason]] of ADMISSION_CASES.entries()) {
  test(`admission ${index}: ${reason ?? 'admitted'}`, () => {
    const messages = validateCrd(crd)
      .problems.map(({ message }) => message)
      .join('\n');
    if (reason) assert.match(messages, reason);
    else assert.is(messages, '');
  });
}

for (const [schema, spec, stored] of OBJECT_CASES) {
  test(`${JSON.stringify(spec)} under ${JSON.stringify(schema)}`, () => {
    const content = modelled(current(withSpec(schema)))(widget({ spec }));
    assert.equal(content ? content.spec : REFUSED, stored);
  });
}

test('v1beta1 keeps what it does not declare, unless told otherwise', () => {
  const root = { type: 'object', properties: { spec: { type: 'object' } } };
  const object = widget({ spec: { a: 1 } });
  assert.equal(modelled(beta(root))(object).spec, { a: 1 });
  assert.equal(modelled(beta(root, { preserveUnknownFields: false }))(object).spec, {});
});

test('an object needs a name or a prefix for one, and its own name counts', () => {
  const isTaken = (metadata) => modelled(current(XP))({ ...widget({}), metadata }) !== undefined;
  assert.equal([{}, { generateName: 'a-' }, { name: 'A', generateName: 'a-' }].map(isTaken), [false, true, false]);
});

test.run();
