import { LAST_KNOWN_SERVER } from '../../../src/kubernetes/server.ts';
import { validate, verify } from '../../../src/index.ts';
import { codes, toYaml, widget } from '../../support/crds.js';
import { FEATURES, withFields } from '../../support/feature-cases.js';
import { cli, scratch } from '../../support/files.js';
import { assert, suite } from '../../support/suite.js';

const test = suite('--kube-version');

const on = (kubeVersion, input, crds) => validate(input, { kubeVersion, crds });

for (const [index, [first, crd]] of FEATURES.entries()) {
  test(`feature ${index} works from 1.${first} on`, () => {
    assert.equal(on(`1.${first}..1.${LAST_KNOWN_SERVER.minor}`, crd).findings, []);
    if (first === 21) return;
    const { status, findings } = on(`1.${first - 1}..1.${LAST_KNOWN_SERVER.minor}`, crd);
    assert.is(status, 'blocked');
    assert.match(findings[0].message, `works from Kubernetes 1.${first} on`);
  });
}

const RULED = withFields({}, { rule: 'self.n < 5' });
const SELECTING = withFields({}, undefined, { selectableFields: [{ jsonPath: '.spec.s' }] });

test('it says which releases drop a feature, and which reject it', () => {
  assert.match(
    on('1.21..1.34', SELECTING).findings[0].message,
    'dropped in silence by 1.21 to 1.24, rejected by 1.25 to 1.29, dropped in silence by 1.30',
  );
  const sorting = withFields({}, { rule: 'self.words.sort() == self.words' });
  assert.equal([codes(validate(sorting)), codes(on('1.35', sorting))], [['feature-unavailable'], ['not-provable']]);
});

test('an object is judged on each release of a range', () => {
  const nine = widget({ spec: { n: 9 } });
  assert.equal([on('1.24', nine, RULED).status, codes(on('1.24', nine, RULED))], ['verified', ['feature-unavailable']]);
  assert.match(
    on('1.24..1.34', nine, RULED).findings.find(({ object }) => object).message,
    /\(on Kubernetes 1\.25 to 1\.34\)$/,
  );
  const formatted = withFields({
    n: { type: 'integer', format: 'int32' },
    s: { type: 'string', format: 'k8s-short-name' },
  });
  const faults = (release) =>
    on(release, widget({ spec: { n: 2 ** 31, s: 'a.b' } }), formatted).findings.filter(({ object }) => object).length;
  assert.equal(['1.34', '1.35', '1.36'].map(faults), [0, 1, 2]);
});

test('a bound that does not fit its format is a warning', () => {
  const bounded = (maximum) => withFields({ n: { type: 'integer', format: 'int32', maximum } });
  assert.equal([codes(validate(bounded(2 ** 31 - 1))), codes(validate(bounded(2 ** 31)))], [[], ['format-overflow']]);
});

test('a release is written as people write it, and one past the table is judged as its last', () => {
  for (const release of ['v1.30.2-eks-1', ' 1.30 ', '1.30.x'])
    assert.equal(codes(on(release, SELECTING)), ['feature-unavailable']);
  assert.equal(codes(on('1.99', SELECTING)), ['release-unknown']);
  for (const release of ['1.20', '30', '1.34..1.25', '1.25..', 1.3])
    assert.throws(() => on(release, SELECTING), /release|older|string/);
});

test('the breaking-change check says when the oldest release rises, and fails on one that is named', () => {
  const gate = (kubeVersion) => verify(withFields(), SELECTING, { breaking: true, kubeVersion });
  assert.is(gate().status, 'verified');
  assert.match(gate().findings.find(({ code }) => code === 'oldest-release-raised').message, 'from 1.21 to 1.31');
  assert.equal([gate('1.31').status, codes(gate('1.30..1.34'), 'error')], ['verified', ['feature-unavailable']]);
  assert.equal(verify(SELECTING, SELECTING, { breaking: true }).findings, []);
  const other = JSON.parse(JSON.stringify(SELECTING).replaceAll('example.com', 'example.org'));
  assert.equal(codes(verify([withFields()], [withFields(), other], { kubeVersion: '1.30' })), ['feature-unavailable']);
});

test('a keyword in place of a rule is new to the API server that dropped the rule', () => {
  const bounded = withFields({ n: { type: 'integer', maximum: 4 } });
  const status = (kubeVersion) => verify(RULED, bounded, { breaking: true, kubeVersion }).status;
  assert.equal([status('1.25'), status('1.24..1.34')], ['verified', 'blocked']);
});

test('a chart must not claim more releases than its CRDs can do', () => {
  const warned = (kubeVersion, directory) => {
    const cwd = scratch({
      'Chart.yaml': `apiVersion: v2\nname: a\nversion: 1.0.0\nkubeVersion: "${kubeVersion}"\n`,
      [`${directory}/crd.yaml`]: (directory === 'templates' ? '{{- $a := 1 }}\n' : '') + toYaml(SELECTING),
    });
    return /^Chart\.yaml:4:1 warning kube-version-overclaimed .* 1\.31/.test(cli(['validate', '.'], { cwd }).stdout);
  };
  assert.equal(
    [warned('>=1.19.0-0', 'crds'), warned('~1.30.4', 'templates'), warned('>=1.31.0-0', 'crds')],
    [true, true, false],
  );
});

test.run();
