import { migrate, migrateCrd, verify } from '../../../src/index.ts';
import { set } from '../../../transforms/index.ts';
import { beta, codes, current, INT_OR_STRING, schemaOf, toYaml, widget, withSpec, XP } from '../../support/crds.js';
import { cli, scratch } from '../../support/files.js';
import { assert, suite } from '../../support/suite.js';

const test = suite('options on CRDs that are v1 already');

const STRING = { type: 'string' };
const object = (properties, rest) => ({ type: 'object', properties, ...rest });
const original = beta(
  object({ spec: object({ size: STRING, lid: object({ hinged: { type: 'boolean' } }), config: { type: 'object' } }) }),
);
const migrated = migrateCrd(original).crd;
const LATER = { prune: true, includeV1: true };
const specOf = ({ crd }) => schemaOf(crd).properties.spec;
const messages = ({ findings }, code) => findings.filter((each) => each.code === code).map(({ message }) => message);

test('pruning later gives what pruning at once does, and then nothing more', () => {
  const later = migrateCrd(migrated, LATER);
  assert.equal(later.crd, migrateCrd(original, { prune: true }).crd);
  assert.equal(messages(later, 'marker-removed'), [
    'undeclared fields under the root are no longer kept',
    'undeclared fields under .spec are no longer kept',
    'undeclared fields under .spec.lid are no longer kept',
  ]);
  assert.is(migrateCrd(later.crd, LATER).status, 'unchanged');
  assert.is(verify(migrated, later.crd, { prune: true }).status, 'verified');
  assert.is(verify(migrated, later.crd).status, 'blocked');
});

test('a sample and --keep each hold a marker', () => {
  const bySample = migrateCrd(migrated, { ...LATER, samples: [widget({ spec: { lid: { colour: 'red' } } })] });
  for (const result of [bySample, migrateCrd(migrated, { ...LATER, keep: ['lid'] })]) {
    assert.equal(specOf(result).properties.lid, object({ hinged: { type: 'boolean' } }, XP));
    assert.not('x-kubernetes-preserve-unknown-fields' in specOf(result));
  }
});

test('the finding names the file and line of the sample', () => {
  const samples = toYaml(widget({ spec: { size: 'a' } }), widget({ spec: { sise: 'a' } }));
  const cwd = scratch({ 'crd.yaml': toYaml(migrated), 'test/objects.yaml': samples });
  const { stdout } = cli(['--prune', '--include-v1', '--verbose', '.'], { cwd });
  assert.match(stdout, /pruning-held-back .*the sample at test\/objects\.yaml:8 uses \.spec\.sise/);
});

test('without the flag, a run says once that they were left alone', () => {
  const cwd = scratch({ 'a.yaml': toYaml(migrated), 'b.yaml': toYaml(migrated, migrated) });
  const { files } = JSON.parse(cli(['--prune', '--format', 'json', '.'], { cwd }).stdout);
  assert.equal(
    files.map((file) => [file.status, ...codes(file)]),
    [['unchanged', 'v1-left-alone'], ['unchanged']],
  );
  assert.equal(migrateCrd(migrated).findings, []);
});

test('quantities, the pruning flag and your own transforms apply too, and are verified', () => {
  const options = { includeV1: true, quantities: ['.spec.size'], pinPruning: true };
  const result = migrateCrd(migrated, options);
  assert.equal(specOf(result).properties.size, INT_OR_STRING);
  assert.is(result.crd.spec.preserveUnknownFields, false);

  const transforms = [{ name: 'cluster', run: () => [set(['spec', 'scope'], 'Cluster')] }];
  assert.equal(codes(migrateCrd(migrated, { includeV1: true, transforms }), 'error'), ['scope-changed']);
});

test('a string in v1 is never taken for a quantity by its place', () => {
  const crd = current(withSpec(object({ sizeLimit: STRING })));
  assert.equal(specOf(migrateCrd(crd, LATER)).properties.sizeLimit, STRING);
});

test('the odd bounds explain themselves, and --quantity replaces them at either stage', () => {
  const text = toYaml(beta(withSpec({ anyOf: [STRING, { type: 'number' }] })));
  const first = migrate(text);
  assert.match(first.text, 'maxItems: 0 # on purpose: no list meets both bounds');
  assert.match(messages(first, 'union-rewritten')[0], '--quantity .spec');
  for (const input of [text, first.text]) {
    const { text: result } = migrate(input, { includeV1: true, quantities: ['.spec'] });
    assert.match(result, 'x-kubernetes-int-or-string: true');
    assert.not.match(result, /on purpose|maxItems/);
  }
});

test('a field that is named and matches nothing is reported', () => {
  const result = migrateCrd(original, { prune: true, keep: ['.spec.lid', 'lit'], quantities: ['size', '.size'] });
  assert.equal(messages(result, 'field-unmatched'), [
    '--quantity .size matches no string of any CRD',
    '--keep lit matches no declared field of any CRD',
  ]);
});

test('a sample that is no quantity vetoes a resource list', () => {
  const crd = beta(
    withSpec(object({ resources: object({ limits: { type: 'object', additionalProperties: STRING } }) })),
  );
  const samples = [widget({ spec: { resources: { limits: { api: '10/minute' } } } })];
  assert.equal(codes(migrateCrd(crd)), ['quantity-widened']);
  assert.equal(codes(migrateCrd(crd, { samples })), ['quantity-suggested']);
});

test.run();
