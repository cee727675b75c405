import { migrateCrd, verify } from '../../src/index.ts';
import { beta, codes, current, toYaml, withSpec, XP } from '../support/crds.js';
import { assert, suite } from '../support/suite.js';

const test = suite('comparing all but schemas');

const scale = {
  specReplicasPath: '.spec.n',
  statusReplicasPath: '.status.n',
  labelSelectorPath: '.status.labelSelector',
};
const before = beta(undefined, {
  scope: '',
  subresources: { status: {}, scale },
  additionalPrinterColumns: [{ name: 'N', type: 'integer', JSONPath: '.spec.n' }],
  conversion: { strategy: 'Webhook', webhookClientConfig: { service: { namespace: 'a', name: 'b' } } },
});

for (const [code, damage] of [
  ['scope-changed', ({ spec }) => (spec.scope = 'Cluster')],
  ['names-changed', ({ spec }) => (spec.names.shortNames = ['w'])],
  ['version-changed', ({ spec }) => (spec.versions[0].served = false)],
  ['version-changed', ({ spec }) => spec.versions.push({ ...spec.versions[0], name: 'v2', storage: false })],
  ['status-subresource-changed', ({ spec }) => delete spec.versions[0].subresources.status],
  ['scale-subresource-changed', ({ spec }) => delete spec.versions[0].subresources.scale],
  ['scale-subresource-changed', ({ spec }) => delete spec.versions[0].subresources.scale.labelSelectorPath],
  ['columns-changed', ({ spec }) => delete spec.versions[0].additionalPrinterColumns],
  ['columns-changed', ({ spec }) => (spec.versions[0].additionalPrinterColumns[0].priority = 1)],
  ['conversion-changed', ({ spec }) => (spec.conversion.webhook.conversionReviewVersions = ['v1'])],
  ['conversion-changed', ({ spec }) => (spec.conversion.webhook.clientConfig.service.name = 'c')],
  ['crd-metadata-changed', ({ metadata }) => (metadata.labels = { a: 'b' })],
  ['ca-bundle-invalid,conversion-changed', ({ spec }) => (spec.conversion.webhook.clientConfig.caBundle = 'XG4=')],
  ['', ({ spec }) => Object.assign(spec.names, { singular: 'widget', listKind: 'WidgetList' })],
  ['', ({ spec }) => (spec.conversion.webhook.clientConfig.service.port = 443)],
]) {
  test(`${code || 'no finding'}: ${damage.toString()}`, () => {
    const after = migrateCrd(before).crd;
    damage(after);
    assert.is(codes(verify(before, after)).toSorted().join(), code);
  });
}

test('an invalid CRD cannot be allowed', () => {
  assert.equal(codes(verify(beta(), current({ type: 'array' })), 'error').includes('invalid-crd'), true);
  assert.throws(() => verify(beta(), beta(), { allow: ['invalid-crd'] }), /cannot be allowed/);
});

test('CRDs are paired by name', () => {
  const other = beta(undefined, { group: 'other.example.com' });
  const [first, second] = [beta(), other].map((crd) => migrateCrd(crd).crd);
  assert.is(verify(toYaml(beta(), other), toYaml(second, first)).status, 'verified');
  assert.equal(
    verify([beta(), other], [first]).findings.map(({ code, crd }) => [code, crd]),
    [['crd-missing', 'widgets.other.example.com']],
  );
  assert.equal(codes(verify('a: 1\n', first)), ['unreadable']);
});

test('old faults come with a suggestion', () => {
  const status = { type: 'object', properties: { n: { type: 'string' }, selector: { type: 'string' } } };
  const crd = beta({ properties: { status: { ...status, requird: ['n'] } } }, { subresources: { scale } });
  const messages = verify(crd, migrateCrd(crd).crd)
    .findings.map(({ severity, message }) => `${severity} ${message}`)
    .join('\n');
  assert.match(messages, /warning .*did you mean \.status\.selector\?/);
  assert.match(messages, /warning .*\.status\.n points at a field of type string/);
  assert.match(messages, /warning .*did you mean "required"\?/);
});

test('a result too large for client-side apply', () => {
  assert.equal(codes(migrateCrd(beta(withSpec({ ...XP, nullable: true, description: 'a'.repeat(270_000) })))), [
    'too-large-for-apply',
  ]);
});

test.run();
