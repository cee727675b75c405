import { chmodSync } from 'node:fs';
import { join } from 'node:path';
import { gzipSync } from 'node:zlib';
import { createTar } from 'nanotar';
import { CODES } from '../../src/report/codes.ts';
import { migrate, migrateCrd, validate, verify } from '../../src/index.ts';
import { runTransforms, subresources } from '../../transforms/index.ts';
import { beta, codes, current, toYaml, widget, withSpec, XP } from '../support/crds.js';
import { cli, contents, scratch } from '../support/files.js';
import { assert, suite } from '../support/suite.js';
import { objectsOf, UPGRADES } from '../support/upgrades.js';

const test = suite('each finding code can be produced');

const STRING = { type: 'string' };
const OBJECT = { type: 'object' };
const old = toYaml(beta());
const v1 = migrate(old).text;
const keyed = { type: 'array', items: { ...OBJECT, properties: { a: STRING } } };
const hook = (webhookClientConfig) => ({
  preserveUnknownFields: false,
  conversion: { strategy: 'Webhook', webhookClientConfig },
});
const url = 'https://127.0.0.1:1/';
const version = (name, spec) => ({
  name,
  served: true,
  storage: name === 'v1',
  schema: { openAPIV3Schema: withSpec(spec) },
});

const ofCrd = (spec, options) => migrateCrd(beta(OBJECT, spec), options);
const ofField = (spec, options) => migrateCrd(beta({ ...OBJECT, properties: { spec } }), options);
const ofMetadata = (metadata) => migrateCrd(beta({ ...OBJECT, properties: { metadata: { ...OBJECT, ...metadata } } }));
const ofChange = (before, after, options) => verify(current(withSpec(before)), current(withSpec(after)), options);
const ofV1 = (inVersion, inSpec) => verify(current(OBJECT), current(OBJECT, inVersion, inSpec));
const samples = (spec) => ({ samples: [widget({ spec })] });

function ofCommand(files, args = ['.'], prepare = () => {}) {
  const cwd = scratch(files);
  prepare(cwd);
  const { stdout } = cli([...args, '--format', 'json'], { cwd, env: { PATH: cwd } });
  return { findings: JSON.parse(stdout).files.flatMap(({ findings }) => findings) };
}
const ofCase = (name) => ofCommand(contents(`test/fixtures/${name}/before`));

const ofUpgrade = (title) => {
  const [live, next] = UPGRADES[title];
  return ofImpact(live, next, objectsOf(UPGRADES[title]));
};
const ofImpact = (live, next, objects) =>
  ofCommand({ a: toYaml(live), b: toYaml(next), c: toYaml(...objects) }, ['impact', 'a', 'b', '--objects', 'c']);
const bounded = current(withSpec({ type: 'integer', format: 'int32', maximum: 2 ** 32, minimum: 1 }));
const ruled = current(withSpec({ type: 'integer', 'x-kubernetes-validations': [{ rule: 'true' }] }));
const CHART = 'apiVersion: v2\nname: a\nversion: 1.0.0\nkubeVersion: ">=1.19.0"\n';

const PRODUCERS = {
  'patch-unused': () =>
    ofCommand({ 'kustomization.yaml': 'resources: []\n', 'a.yaml': toYaml({ ...beta(), spec: undefined }) }),
  'test-data-migrated': () => ofCommand({ 'test/a.yaml': old }),
  'old-field-path': () =>
    ofCommand({ 'a.yaml': old, 'get.sh': "kubectl get crd widgets.example.com -o jsonpath='{.spec.validation}'\n" }),
  'no-object-checked': () => verify(v1, v1, { samples: [{ kind: 'Other' }] }),
  'invalid-object': () => validate([bounded, widget({ spec: 0 })]),
  'unknown-field': () => validate([current(OBJECT), widget({ spec: 0 })]),
  'unknown-kind': () => validate([bounded, widget({ kind: 'Other' })]),
  'not-rendered': () =>
    ofCommand({ 'crd.yaml': v1, 'a.yaml.j2': 'apiVersion: example.com/v1\na: {{ a }}' }, [
      'validate',
      '--no-build',
      '.',
    ]),
  'null-under-apply': () => validate([bounded, widget({ spec: null })]),
  'default-may-change': () => {
    const [live, next] = [1, 2].map((value) => toYaml(current(withSpec({ type: 'integer', default: value }))));
    return ofCommand({ live, next, a: toYaml(widget({ spec: 1 })) }, ['impact', 'live', 'next', '--objects', 'a']);
  },
  'crd-copies-differ': () => validate([bounded, widget({ spec: 1 })], { crds: current(OBJECT) }),
  'feature-unavailable': () => validate(ruled, { kubeVersion: '1.24' }),
  'oldest-release-raised': () => verify(current(withSpec({ type: 'integer' })), ruled, { breaking: true }),
  'release-unknown': () => validate(ruled, { kubeVersion: '1.99' }),
  'kube-version-overclaimed': () => ofCommand({ 'Chart.yaml': CHART, 'crds/a.yaml': toYaml(ruled) }, ['validate', '.']),
  'format-overflow': () => validate(bounded),
  'object-loses-data': () => ofUpgrade('a null is dropped'),
  'object-not-served': () => ofUpgrade('its version is no longer served'),
  'object-stuck': () => ofUpgrade('a rule on the root is never ratcheted'),
  'object-not-creatable': () => ofUpgrade('a field becomes required'),
  'object-defaulted': () => ofUpgrade('a default comes'),
  'object-invalid-already': () => ofImpact(bounded, bounded, [widget({ spec: 0 })]),
  'webhook-decides': () => {
    const live = beta(undefined, { ...hook({ url }), versions: [version('v1', OBJECT), version('v2', OBJECT)] });
    return ofImpact(live, migrateCrd(live).crd, [widget({}, { apiVersion: 'example.com/v2' })]);
  },
  'types-inferred': () => migrate(old, { infer: true, ...samples({ a: 1 }) }),
  'not-inferred': () => migrate(old, { infer: true }),
  unreadable: () => migrate(`${old}a: [`),
  'limit-exceeded': () => migrate(`${old}a: ${'['.repeat(300)}${']'.repeat(300)}`),
  'write-failed': () => ofCommand({ 'a.yaml': old }, ['--write', '.'], (cwd) => chmodSync(join(cwd, 'a.yaml'), 0o444)),
  'transform-failed': () => migrate(old, { transforms: [{ name: 'a', run: () => [1] }] }),
  'transform-skipped': () => ({ findings: runTransforms(beta(OBJECT, { subresources: {} }), [subresources]).steps }),
  'print-failed': () =>
    migrate(old, { transforms: [{ name: 'a', run: () => [{ op: 'set', path: ['a'], value: new Date(0) }] }] }),
  'invalid-crd': () => ofField({ $ref: '#/a' }),
  'update-refused': () => {
    const withBundle = (caBundle) =>
      current(
        OBJECT,
        {},
        {
          conversion: {
            strategy: 'Webhook',
            webhook: { conversionReviewVersions: ['v1'], clientConfig: { url, caBundle } },
          },
        },
      );
    return verify(withBundle(undefined), withBundle('YQ=='), { breaking: true });
  },
  'no-crd': () => ofCommand({ 'a.yaml': 'a: b' }, ['a.yaml']),
  'crd-missing': () => verify(v1, ''),
  'not-compared': () => verify(v1, toYaml({ kind: 'Work', spec: { crd: current(OBJECT) } })),
  'name-clash': () =>
    verify(
      [current(OBJECT)],
      [
        current(OBJECT),
        {
          ...current(OBJECT, {}, { names: { kind: 'Widget', plural: 'others' } }),
          metadata: { name: 'others.example.com' },
        },
      ],
    ),
  'crd-added': () => verify(v1, `${v1}---\n${v1.replaceAll('widgets', 'gadgets')}`, { breaking: true }),
  'exception-unused': () => verify(v1, v1, { allow: [{ code: 'field-pruned' }] }),
  'field-declared': () =>
    ofChange(...[{ a: STRING }, { a: STRING, b: STRING }].map((properties) => ({ ...OBJECT, ...XP, properties })), {
      breaking: true,
    }),
  'field-removed': () => ofChange({ ...OBJECT, properties: { a: STRING } }, OBJECT, { breaking: true }),
  'names-changed': () => ofV1({}, { names: { kind: 'Other', plural: 'widgets' } }),
  'scope-changed': () => ofV1({}, { scope: 'Cluster' }),
  'version-changed': () => ofV1({ served: false }),
  'status-subresource-changed': () => ofV1({ subresources: { status: {} } }),
  'scale-subresource-changed': () =>
    ofV1({ subresources: { scale: { specReplicasPath: '.spec.a', statusReplicasPath: '.status.a' } } }),
  'columns-changed': () => ofV1({ additionalPrinterColumns: [{ name: 'A', type: 'string', jsonPath: '.a' }] }),
  'conversion-changed': () => verify(beta(OBJECT, hook({ url })), current(OBJECT)),
  'crd-metadata-changed': () => verify(v1, v1.replace('metadata:', 'metadata:\n  labels: {a: b}')),
  'field-pruned': () => ofChange({ ...OBJECT, ...XP }, OBJECT),
  'field-kept': () => ofChange(OBJECT, { ...OBJECT, ...XP }),
  'null-dropped': () => ofChange({ ...STRING, nullable: true }, STRING),
  'null-accepted': () => verify(beta(withSpec(STRING)), current(withSpec({ ...STRING, nullable: true }))),
  'value-refused': () => ofChange(STRING, { ...STRING, maxLength: 1 }),
  'value-accepted': () => ofChange({ ...STRING, maxLength: 1 }, STRING),
  'default-changed': () => ofChange(STRING, { ...STRING, default: 'a' }),
  'merge-strategy-changed': () => ofChange(OBJECT, { ...OBJECT, 'x-kubernetes-map-type': 'atomic' }),
  'not-provable': () =>
    ofChange(STRING, { ...STRING, 'x-kubernetes-validations': [{ rule: '"%e".format([double(size(self))]) != ""' }] }),
  'sample-refused': () => ofChange(STRING, { ...STRING, maxLength: 1 }, samples('ab')),
  'sample-data-lost': () => ofChange({ ...OBJECT, ...XP }, OBJECT, samples({ a: 1 })),
  'sample-invalid': () => ofChange(STRING, STRING, samples(1)),
  'object-type-added': () => ofField({ properties: { a: STRING } }),
  'quantity-widened': () => ofField(STRING, { quantities: ['.spec'] }),
  'dead-rule-changed': () => ofField({ type: 'bool' }),
  'dead-rule-kept': () => ofField({ type: 'bool' }, { exact: true }),
  'union-rewritten': () => ofField({ anyOf: [STRING, { type: 'boolean' }] }),
  'list-keys-dropped': () =>
    ofField({ ...keyed, 'x-kubernetes-list-type': 'map', 'x-kubernetes-list-map-keys': ['a'] }),
  'pruning-enabled': () => ofField({ ...OBJECT, properties: { a: STRING } }, { prune: true }),
  'pruning-held-back': () => ofField({ ...OBJECT, required: ['b'], properties: { a: STRING } }, { prune: true }),
  'marker-removed': () => migrateCrd(current(withSpec(STRING)), { prune: true, includeV1: true }),
  'prune-suggested': () =>
    migrate(
      toYaml(beta(withSpec(STRING))).replace('metadata:', 'metadata:\n  labels: {controller-tools.k8s.io: "1.0"}'),
    ),
  'v1-left-alone': () => migrate(v1, { prune: true }),
  'field-unmatched': () => migrate(old, { quantities: ['size'] }),
  'storage-type-mismatch': () =>
    migrateCrd(
      beta(undefined, { versions: [version('v1', { ...OBJECT, properties: { a: STRING } }), version('v2', OBJECT)] }),
    ),
  'metadata-rule-dropped': () => ofMetadata({ required: ['labels'] }),
  'metadata-schema-trimmed': () => ofMetadata({ description: 'About it' }),
  'description-dropped': () => ofField({ ...OBJECT, anyOf: [{ description: 'With a', required: ['a'] }] }),
  'quantity-suggested': () => ofField({ ...OBJECT, properties: { memory: STRING } }),
  'ignored-key': () => ofCrd({ subresource: {} }),
  'keyword-respelt': () => ofField({ type: 'array', items: { ...STRING, maxlength: 1 } }),
  'ignored-document': () => migrate(`kind: ConfigMap\n...\n${old}`),
  'duplicate-key': () => migrate(`${old}  scope: Cluster\n`),
  'conflicting-fields': () => ofCrd({ versions: [version('v1', OBJECT)] }),
  'generated-field-removed': () => migrate(`${old}status: {}\n`),
  'api-unapproved': () => ofCrd({ group: 'example.k8s.io' }),
  'ca-placeholder-removed': () => ofCrd(hook({ url, caBundle: 'Cg==' })),
  'ca-bundle-invalid': () => ofCrd(hook({ url, caBundle: 'YWJj' })),
  'path-suspect': () =>
    migrateCrd(
      beta(
        { ...OBJECT, properties: { spec: { ...OBJECT, properties: { size: STRING } } } },
        { additionalPrinterColumns: [{ name: 'A', type: 'integer', JSONPath: '.spec.sise' }] },
      ),
    ),
  'too-large-for-apply': () => ofField({ ...STRING, description: 'a'.repeat(270_000) }),
  'half-migrated': () => migrate(old.replace('v1beta1', 'v1')),
  'pruning-off': () => migrate(old.replace('v1beta1', 'v1')),
  'template-blocked': () => ofCase('charts/included-schema'),
  'template-skipped': () => ofCase('charts/both-forms-in-two-files'),
  'crd-reused': () => ofCase('charts/file-with-keys-added'),
  'helm-crd-install-hook': () =>
    migrate(old.replace('metadata:', 'metadata:\n  annotations: {helm.sh/hook: crd-install}')),
  'patch-blocked': () => ofCase('kustomize/plugin'),
  'patch-not-verified': () => verify(v1, `${v1}---\n${toYaml({ ...beta(), spec: { scope: 'Cluster' } })}`),
  'crd-outside-run': () => ofCase('kustomize/vendored-crd'),
  'unit-blocked': () => ofCase('kustomize/plugin'),
  'patch-added': () => ofCase('kustomize/pruning-switched-on'),
  'build-differs': () => {
    // This stand-in gives no CRD for the original, and one for the result.
    const kustomize = `#!/bin/sh\ncase "$3" in */migrated/*) echo 'kind: CustomResourceDefinition';; esac\n`;
    const files = { kustomize, 'a.yaml': old, 'kustomization.yaml': 'resources: [a.yaml]' };
    return ofCommand(files, ['.'], (cwd) => chmodSync(join(cwd, 'kustomize'), 0o755));
  },
  'not-built': () => ofCase('charts/random-secret'),
  'embedded-crd': () => migrate(toYaml({ kind: 'Work', spec: { crd: beta() } })),
  'packaged-crd': () => {
    const archive = createTar([
      { name: 'a/Chart.yaml', data: 'name: a' },
      { name: 'a/crds/a.yaml', data: old },
    ]);
    return ofCommand({ 'Chart.yaml': 'name: b', 'charts/a-1.tgz': gzipSync(archive) });
  },
  'old-api-call': () => ofCommand({ 'a.sh': 'kubectl get --raw /apis/apiextensions.k8s.io/v1beta1/' }),
  'generator-setting': () => ofCommand({ Makefile: 'CRD_OPTIONS ?= "crd:trivialVersions=true"' }),
  'removed-api': () => migrate('apiVersion: extensions/v1beta1\nkind: Ingress\n'),
};

for (const code of Object.keys(CODES)) {
  test(code, () => {
    const found = codes(PRODUCERS[code]());
    assert.ok(found.includes(code), `it gave ${found.join(', ') || 'nothing'}`);
  });
}

test.run();
