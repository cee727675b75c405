import * as library from '../src/index.ts';
import { report, set } from '../transforms/index.ts';
import { beta, codes, current, fromYaml, INT_OR_STRING, schemaOf, toYaml, widget, XP } from './support/crds.js';
import { assert, suite } from './support/suite.js';

const { migrate, migrateCrd, migratePaths } = library;
const test = suite('the library');

function frozen(value) {
  for (const inner of Object.values(value)) if (typeof inner === 'object') frozen(inner);
  return Object.freeze(value);
}

const declared = { type: 'object', properties: { size: { type: 'string' } } };
const crd = frozen(beta({ properties: { spec: declared } }));

test('it exports eight functions', () => {
  assert.equal(Object.keys(library), [
    'impactPaths',
    'migrate',
    'migrateCrd',
    'migratePaths',
    'validate',
    'validatePaths',
    'verify',
    'verifyPaths',
  ]);
});

test('text and objects give the same CRD, and arguments stay as they were', () => {
  assert.equal(fromYaml(migrate(toYaml(crd), frozen({ samples: [widget({})] })).text), [migrateCrd(crd).crd]);
  assert.is(migrateCrd(migrateCrd(crd).crd).status, 'unchanged');
});

test('a blocked result has nothing to apply', () => {
  const result = migrate(toYaml(crd), { skip: ['preserve-unknown-fields'] });
  assert.equal([result.status, result.text, codes(result)], ['blocked', undefined, ['field-pruned', 'field-pruned']]);
  assert.is(migrate(toYaml(crd), { skip: ['preserve-unknown-fields'], allow: ['field-pruned'] }).status, 'migrated');
});

test('prune keeps what samples use', () => {
  const specOf = (options) => schemaOf(migrateCrd(crd, { prune: true, ...options }).crd).properties.spec;
  assert.equal(specOf({}), declared);
  assert.equal(specOf({ samples: [widget({ spec: { extra: 1 } })] }), { ...declared, ...XP });
});

test('a named quantity verifies', () => {
  const result = migrateCrd(crd, { quantities: ['size'] });
  assert.equal(
    [schemaOf(result.crd).properties.spec.properties.size, codes(result)],
    [INT_OR_STRING, ['quantity-widened']],
  );
});

test("a user's transform runs last, is verified, and reports at the original line", () => {
  const path = ['spec', 'versions', 0, 'schema', 'openAPIV3Schema', 'properties', 'spec'];
  const text = toYaml(crd);
  const run = (...steps) => migrate(text, { transforms: [{ name: 'mine', run: () => steps }] });
  const { text: after, findings } = run(
    set([...path, 'description'], 'on: a\nb'),
    report(path, 'note', 'mine', 'Seen.'),
  );
  assert.is(schemaOf(fromYaml(after)[0]).properties.spec.description, 'on: a\nb');
  assert.is(text.split('\n')[findings[0].line - 1], '        spec:');
  assert.equal(codes(run(set([...path, 'required'], ['size']))), ['value-refused']);
  assert.equal(codes(run({ op: 'explode' })), ['transform-failed']);
});

test('a v1 CRD that only lacks what v1 newly asks for goes on pruning', () => {
  const { crd: repaired } = migrateCrd(
    current({ type: 'object', properties: { spec: declared } }, {}, { group: 'a.k8s.io' }),
  );
  assert.match(repaired.metadata.annotations['api-approved.kubernetes.io'], /^unapproved/);
  assert.equal(schemaOf(repaired).properties.spec, declared);
});

test('a v1 CRD with a fault of its own is left alone, with a warning', () => {
  const result = migrateCrd(current({ type: 'object', typo: 1 }));
  assert.equal([result.status, codes(result, 'warning')], ['unchanged', ['invalid-crd']]);
});

test('a bad CRD gives findings, never an exception', () => {
  const cyclic = beta({});
  cyclic.spec.validation.openAPIV3Schema.not = cyclic.spec.validation.openAPIV3Schema;
  const schemas = [5, { properties: [] }, { items: [{}] }, { anyOf: {} }, { required: true }, { type: ['string'] }];
  for (const bad of [
    null,
    [],
    {},
    { ...crd, spec: 1 },
    { ...crd, apiVersion: 'apiextensions.k8s.io/v1beta' },
    { ...crd, metadata: null },
    cyclic,
    ...schemas.map((schema) => beta(schema)),
  ]) {
    assert.is(migrateCrd(bad).status, 'blocked');
  }
});

test('wrong options throw, and name the option', async () => {
  assert.throws(() => migrate('', { exat: true }), /unknown option: exat/);
  assert.throws(() => migrate('', { exact: 'yes' }), /options\.exact must be true or false/);
  assert.throws(() => migrate('', { exact: true, prune: true }), /exclude each other/);
  assert.throws(() => migrate('', { skip: ['nothing'] }), /no transform "nothing"/);
  assert.throws(() => migrate('', { transforms: [{}] }), /must be a transform/);
  await assert.rejects(migratePaths('.'), /list of strings/);
});

test.run();
