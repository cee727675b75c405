import { validateCrd } from '../../src/kubernetes/crd/validate-crd.ts';
import { handle } from '../../src/kubernetes/objects/handle.ts';
import { CURRENT_SERVER } from '../../src/kubernetes/server.ts';
import { DO_NOT_COMPILE, FAIL, HOLD, NOT_MODELLED, VALUE, withRule } from '../support/cel-cases.js';
import { current, widget, withSpec } from '../support/crds.js';
import { assert, suite } from '../support/suite.js';

const test = suite('CEL rules in the model');

function verdictOf(json, spec, storedSpec) {
  const { crd, problems } = validateCrd(json);
  if (problems.length > 0) return problems[0].message;
  const request = { verb: storedSpec ? 'update' : 'create', version: 'v1', body: widget({ spec }) };
  const { violations, undecided } = handle(CURRENT_SERVER, crd, storedSpec && widget({ spec: storedSpec }), request);
  if (violations) return 'fails';
  return undecided.length > 0 ? 'unknown' : 'holds';
}

const EXPECTED = [
  [HOLD, /^holds$/],
  [FAIL, /^fails$/],
  [DO_NOT_COMPILE, /^does not compile/],
  [NOT_MODELLED, /^unknown$/],
];
for (const [rules, verdict] of EXPECTED)
  for (const rule of rules) test(rule, () => assert.match(verdictOf(withRule(rule), VALUE), verdict));

const INTEGER = { type: 'integer' };
const ruled = (schema, rule, more) => ({ ...schema, 'x-kubernetes-validations': [{ rule, ...more }] });
const withFields = (properties) => current(withSpec({ type: 'object', properties }));

test('a transition rule runs on updates, and finds the old item of a list by its key', () => {
  const items = {
    type: 'object',
    required: ['id'],
    properties: { id: INTEGER, size: ruled(INTEGER, 'self >= oldSelf') },
  };
  const crd = withFields({
    list: { type: 'array', items, 'x-kubernetes-list-type': 'map', 'x-kubernetes-list-map-keys': ['id'] },
  });
  const list = (...pairs) => ({ list: pairs.map(([id, size]) => ({ id, size })) });
  assert.is(verdictOf(crd, list([1, 0])), 'holds');
  assert.is(verdictOf(crd, list([2, 0], [1, 5]), list([1, 5])), 'holds');
  assert.is(verdictOf(crd, list([2, 9], [1, 4]), list([1, 5])), 'fails');
});

test('with optionalOldSelf it runs on a new object too', () => {
  const crd = withFields({ a: ruled(INTEGER, 'oldSelf.hasValue() || self == 1', { optionalOldSelf: true }) });
  assert.is(verdictOf(crd, { a: 2 }), 'fails');
  assert.is(verdictOf(crd, { a: 2 }, { a: 1 }), 'holds');
});

test('an update may keep a fault that it does not touch', () => {
  const crd = withFields({ a: ruled(INTEGER, 'self < 5'), b: { ...INTEGER, maximum: 5 }, c: INTEGER });
  assert.is(verdictOf(crd, { a: 9, b: 9, c: 2 }, { a: 9, b: 9, c: 1 }), 'holds');
  assert.is(verdictOf(crd, { a: 8 }, { a: 9 }), 'fails');
  assert.is(verdictOf(crd, { b: 8 }, { b: 9 }), 'fails');
});

test('a rule that costs too much rejects the object', () => {
  const crd = withFields({
    a: ruled({ type: 'array', maxItems: 1000, items: INTEGER }, 'self.all(x, self.all(y, x + y >= 0))'),
  });
  assert.is(verdictOf(crd, { a: Array(10).fill(1) }), 'holds');
  assert.is(verdictOf(crd, { a: Array(1000).fill(1) }), 'fails');
});

test('a cost near the budget is undecided', () => {
  // Each item costs 5, and the budget is ten million.
  const withItems = (maxItems) =>
    validateCrd(withFields({ a: ruled({ type: 'array', maxItems, items: INTEGER }, 'self.all(x, x > 0)') }));
  const counts = [1_900_000, 2_000_000, 2_100_000]
    .map(withItems)
    .map(({ problems, doubts }) => [problems.length, doubts.length]);
  assert.equal(counts, [
    [0, 0],
    [0, 1],
    [1, 0],
  ]);
});

test.run();
