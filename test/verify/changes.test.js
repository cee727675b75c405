import { verify } from '../../src/index.ts';
import { validateCrd } from '../../src/kubernetes/crd/validate-crd.ts';
import { KEYWORDS } from '../../src/kubernetes/schema/validate-value.ts';
import { BREAKING, crdsOf, HARMLESS, UNSHOWN } from '../support/change-cases.js';
import { current } from '../support/crds.js';
import { assert, suite } from '../support/suite.js';

const test = suite('what the breaking-change check proves, and what it shows');

function errorsOf(pair) {
  const crds = crdsOf(pair);
  for (const crd of crds) assert.equal(validateCrd(crd).problems, []);
  return verify(...crds, { breaking: true }).findings.filter(({ severity }) => severity === 'error');
}

for (const [title, pair] of Object.entries(HARMLESS)) {
  test(`passes: ${title}`, () =>
    assert.equal(
      errorsOf(pair).map(({ message }) => message),
      [],
    ));
}

for (const [title, pair] of Object.entries(BREAKING)) {
  test(`breaks: ${title}`, () => {
    const errors = errorsOf(pair);
    const shown = errors.find(({ impact, witness }) => impact === 'breaking' && witness);
    assert.ok(shown, errors.map(({ message }) => message).join('\n') || 'it passed');
    assert.is.not(shown.outcome.before, shown.outcome.after);
  });
}

for (const [title, pair] of Object.entries(UNSHOWN)) {
  test(`fails: ${title}`, () => assert.ok(errorsOf(pair).length > 0));
}

test('each keyword has a change that fails', () => {
  const titles = [...Object.keys(BREAKING), ...Object.keys(UNSHOWN)];
  assert.equal(
    KEYWORDS.filter((keyword) => !titles.includes(keyword)),
    [],
  );
});

test('a counterexample has nothing that it does not need, and its outcome tells of nothing else', () => {
  const properties = {
    name: { type: 'string', minLength: 1, maxLength: 253, pattern: '^[a-z]+(\\.[a-z]+)*$' },
    port: { type: 'integer' },
    note: { type: 'string' },
    weight: { type: 'integer', default: 1 },
  };
  const items = { type: 'object', required: ['name'], properties };
  const rules = [{ rule: 'self.all(x, !has(x.port) || x.port % 7 != 3)' }];
  const before = { type: 'array', maxItems: 9, items };
  const [{ witness, outcome }] = errorsOf([before, { ...before, 'x-kubernetes-validations': rules }]);
  assert.equal(witness.spec, [{ name: 'a', port: 3 }]);
  assert.is(outcome.before, 'stored as written');
});

test('a counterexample for the root keeps its apiVersion and its kind', () => {
  const properties = { apiVersion: { type: 'string' }, kind: { type: 'string' }, spec: { type: 'object' } };
  const roots = [{}, { required: ['spec'] }].map((more) => current({ type: 'object', properties, ...more }));
  const [{ witness }] = errorsOf(roots);
  assert.equal(witness, { apiVersion: 'example.com/v1', kind: 'Widget', metadata: { name: 'witness' } });
});

test('where it takes several requests, the finding gives them', () => {
  const stepsOf = (title) =>
    errorsOf(BREAKING[title])
      .find(({ requests }) => requests)
      .requests.map(({ verb, version, beforeUpgrade }) => `${beforeUpgrade ? 'old' : 'new'} ${verb} ${version}`);
  assert.equal(stepsOf('a new version lacks a field'), ['old create v1', 'new update v2', 'new get v1']);
  assert.equal(stepsOf('a rule on a field that another version stores'), ['old create v1', 'new patch v2']);
  assert.equal(stepsOf('a bound in the status'), ['old create v1', 'new status v1']);
  assert.equal(stepsOf('a type beside int-or-string'), ['new apply v1']);
});

test('versions that are alike each get their own counterexample', () => {
  const { findings } = verify(...crdsOf(BREAKING['both of two versions that are alike']));
  assert.equal(
    findings.map(({ version, witness }) => `${version} ${witness.apiVersion}`),
    ['v1 example.com/v1', 'v2 example.com/v2'],
  );
});

test.run();
