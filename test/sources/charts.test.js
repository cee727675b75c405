import { gzipSync } from 'node:zlib';
import { createTar } from 'nanotar';
import { migrate, verify } from '../../src/index.ts';
import { beta, codes, toYaml } from '../support/crds.js';
import { scratch } from '../support/files.js';
import { migrateProject, projectTests } from '../support/projects.js';
import { assert, suite } from '../support/suite.js';

const test = suite('charts');

projectTests(test, 'test/fixtures/charts');

const CHART = 'apiVersion: v2\nname: demo\nversion: 1.0.0\n';
const crd = toYaml(beta());

function packaged(files) {
  const members = Object.entries({ 'Chart.yaml': CHART, ...files }).map(([name, data]) => ({
    name: `sub/${name}`,
    data,
  }));
  return gzipSync(createTar(members));
}

test('a packaged subchart must need no migration, at any depth', async () => {
  const codesFor = async (archive) =>
    codes(await migrateProject(scratch({ 'Chart.yaml': CHART, 'charts/sub-1.0.0.tgz': archive })));
  assert.equal(await codesFor(packaged({ 'crds/a.yaml': crd })), ['packaged-crd']);
  assert.equal(await codesFor(packaged({ 'charts/inner-1.0.0.tgz': packaged({ 'templates/a.yaml': crd }) })), [
    'packaged-crd',
  ]);
  assert.equal(await codesFor(packaged({ 'crds/a.yaml': migrate(crd).text })), []);
  assert.equal(await codesFor('no archive'), ['unreadable']);
});

for (const [condition, isLost] of [
  ['.Capabilities.APIVersions.Has "apiextensions.k8s.io/v1beta1/CustomResourceDefinition"', true],
  ['has "apiextensions.k8s.io/v1beta1" .Capabilities.APIVersions', true],
  ['not (.Capabilities.APIVersions.Has "apiextensions.k8s.io/v1")', true],
  ['and .Values.crds (semverCompare ">=1.11, <1.22-0" .Capabilities.KubeVersion.GitVersion)', true],
  ['or .Values.force (lt (.Capabilities.KubeVersion.Minor | trimSuffix "+" | int) 22)', true],
  ['.Capabilities.APIVersions.Has "policy/v1beta1"', true],
  ['not (.Capabilities.APIVersions.Has (printf "%s/v1" .Values.group))', false],
  ['ge (int (regexReplaceAll "[^0-9]" .Capabilities.KubeVersion.Minor "")) 11', false],
  ['semverCompare "<1.22 || >=1.25" .Capabilities.KubeVersion.Version', false],
  ['semverCompare "<2.0" .Chart.AppVersion', false],
  ['not (.Capabilities.APIVersions.Has "example.com/v1")', false],
  ['ge (int .Capabilities.KubeVersion.Minor) 11', false],
]) {
  test(`a current cluster ${isLost ? 'loses' : 'keeps'} a CRD under ${condition}`, () => {
    assert.equal(codes(migrate(`{{- if ${condition} }}\n${crd}{{- end }}\n`)), isLost ? ['template-blocked'] : []);
  });
}

test('Jinja guards are evaluated too', () => {
  const guarded = (condition) => codes(migrate(`{% if ${condition} %}\n${crd}{% endif %}\n`));
  assert.equal(guarded("kube_version < '1.22'"), ['template-blocked']);
  assert.equal(guarded("install and k8s_version is version('1.22', '<')"), ['template-blocked']);
  assert.equal(guarded("install and kube_version >= '1.11'"), []);
});

test('a guard is followed into a packaged library chart', async () => {
  const legacy =
    '{{ define "legacy" }}{{ if semverCompare "<1.22" .Capabilities.KubeVersion.Version }}yes{{ end }}{{ end }}';
  const directory = scratch({
    'Chart.yaml': CHART,
    'charts/sub-1.0.0.tgz': packaged({ 'templates/_a.tpl': legacy }),
    'templates/crd.yaml': `{{- if include "legacy" . }}\n${crd}{{- end }}\n`,
  });
  assert.equal(codes(await migrateProject(directory)), ['template-blocked']);
});

const withFields = (count, rule = () => 'type: object') =>
  `${crd}  validation:\n    openAPIV3Schema:\n      properties:\n        always: {type: string}\n` +
  Array.from(
    { length: count },
    (_, index) => `        {{- if .Values.f${index} }}\n        f${index}: {${rule(index)}}\n        {{- end }}\n`,
  ).join('');

test('past the limit on choices, every branch is still migrated', () => {
  const { text } = migrate(withFields(12));
  assert.is(text.match(/f\d+: \{type: object, x-kubernetes-preserve-unknown-fields: true\}/g).length, 12);
});

test('verify compares each branch, and names the one that differs', () => {
  const { text } = migrate(withFields(8, () => 'type: integer, minimum: 1'));
  assert.is(
    verify(
      withFields(8, () => 'type: integer, minimum: 1'),
      text,
    ).status,
    'verified',
  );
  const { findings } = verify(text, text.replace('f6: {type: integer, minimum: 1', 'f6: {type: integer, minimum: 2'));
  assert.equal(codes({ findings }), ['value-refused']);
  assert.match(findings[0].message, '.Values.f6 is true');
});

test.run();
