import { relative } from 'node:path';
import { gzipSync } from 'node:zlib';
import { zipSync } from 'fflate';
import { createTar } from 'nanotar';
import { migratePaths } from '../../src/index.ts';
import { beta, current, toYaml, XP } from '../support/crds.js';
import { contents, scratch } from '../support/files.js';
import { assert, suite } from '../support/suite.js';

const test = suite('what is left');

const crd = toYaml(beta());
const API = 'apiextensions.k8s.io/v1beta1';

async function leftIn(files, options) {
  const folder = scratch(files);
  const before = contents(folder);
  const result = await migratePaths([folder], { write: true, build: false, ...options });
  assert.equal(contents(folder), before);
  return result.files.flatMap(({ path, findings }) =>
    findings.map(({ line, severity, code }) => `${relative(folder, path)}:${line} ${severity} ${code}`),
  );
}

test('is reported by file and line, and never edited', async () => {
  const left = await leftIn({
    Makefile: 'all:\nCRD_OPTIONS ?= "crd:trivialVersions=true"\n',
    'README.md': `Install:\n\`\`\`\n${crd}\`\`\`\n`,
    'config.yaml': toYaml({ apiVersion: 'example.com/v1', kind: 'Work', spec: { crd: beta() } }),
    'crd.go': `package a\nvar crd = &apiextv1beta1.CustomResourceDefinition{}\nconst text = \`${crd}\`\n`,
    'crd.jsonnet': `{\n  apiVersion: '${API}',\n  kind: 'CustomResourceDefinition',\n  spec: {},\n}\n`,
    install: `#!/bin/sh\nkubectl apply -f - <<< '\n${crd}'\ncurl $HOST/apis/${API}/customresourcedefinitions\n`,
    'main.tf': `manifest = {\n  "apiVersion" = "${API}"\n  "kind" = "CustomResourceDefinition"\n  "spec" = {}\n}\n`,
    'rbac.yaml':
      'kind: Role\napiVersion: rbac.authorization.k8s.io/v1beta1\n---\napiVersion: batch/v1beta1\nkind: CronJob\n',
  });
  assert.equal(left, [
    'Makefile:2 warning generator-setting',
    'README.md:3 warning embedded-crd',
    'config.yaml:5 error embedded-crd',
    'crd.go:2 error embedded-crd',
    'crd.jsonnet:2 error embedded-crd',
    'install:3 error embedded-crd',
    'install:15 warning old-api-call',
    'main.tf:2 error embedded-crd',
    'rbac.yaml:2 warning removed-api',
  ]);
});

test('mere mentions are not', async () => {
  const exported = current(XP);
  Object.assign(exported.metadata, {
    annotations: { 'kubectl.kubernetes.io/last-applied-configuration': `${JSON.stringify(beta())}\n` },
    managedFields: [{ apiVersion: API, fieldsType: 'FieldsV1', manager: 'kubectl' }],
    selfLink: `/apis/${API}/customresourcedefinitions/widgets.example.com`,
  });
  const left = await leftIn({
    'CHANGELOG.md': `Each CustomResourceDefinition moved off ${API}, and trivialVersions=true is gone.\n`,
    Makefile: 'CRD_OPTIONS ?= "crd:crdVersions=v1"\n',
    'commented.yaml': crd.replaceAll(/^(?=.)/gm, '# '),
    'export.json': JSON.stringify(exported, undefined, 2),
    'export.yaml': toYaml(exported),
    'owned.yaml': toYaml({
      kind: 'ConfigMap',
      metadata: { ownerReferences: [{ apiVersion: API, kind: 'CustomResourceDefinition', name: 'a', uid: 'b' }] },
    }),
    'review.json': JSON.stringify({ apiVersion: API, kind: 'ConversionReview' }),
  });
  assert.equal(left, []);
});

test('only real callers of the old APIs are reported, and --allow quiets them', async () => {
  const task = (api, kind) => `- k8s_info:\n    kind: ${kind}\n    api_version: ${api}\n    name: a\n`;
  const ingress = (api) => `apiVersion: ${api}\n`;
  const files = {
    'Chart.yaml': 'name: a\n',
    'README.md': `It used to call /apis/${API}.\n`,
    'client.go': 'package a\n\nvar crds = clients.ApiextensionsV1beta1().CustomResourceDefinitions()\n',
    'swagger.json': `{"paths": {"/apis/${API}/": {}}}`,
    'tasks.yml': `${task(API, 'CustomResourceDefinition')}${task('extensions/v1beta1', 'Ingress')}- debug: {var: spec}\n`,
    'templates/always-old.yaml': `${ingress('extensions/v1beta1')}kind: Ingress\n`,
    'templates/prefers-v1.yaml': [
      '{{- if .Capabilities.APIVersions.Has "networking.k8s.io/v1/Ingress" }}\n',
      ingress('networking.k8s.io/v1'),
      '{{- else }}\n',
      ingress('extensions/v1beta1'),
      '{{- end }}\nkind: Ingress\n',
    ].join(''),
    'types.go':
      'package a\n\nimport ext "k8s.io/apiextensions-apiserver/pkg/apis/apiextensions/v1beta1"\n\nvar a ext.JSON\n',
  };
  assert.equal(await leftIn(files), [
    'client.go:3 warning old-api-call',
    'tasks.yml:3 warning old-api-call',
    'tasks.yml:7 warning removed-api',
    'templates/always-old.yaml:1 warning removed-api',
  ]);
  assert.equal(await leftIn(files, { allow: ['old-api-call', 'removed-api'] }), []);
});

test('a plain call of controller-gen is reported, unless the run shows a version that writes v1', async () => {
  const Makefile = 'manifests:\n\t$(CONTROLLER_GEN) rbac:roleName=manager crd paths=./...\n';
  assert.equal(await leftIn({ Makefile }), ['Makefile:2 warning generator-setting']);
  assert.equal(await leftIn({ Makefile, 'go.mod': 'require sigs.k8s.io/controller-tools v0.16.5\n' }), []);
  assert.equal(
    await leftIn({ 'gen.sh': 'controller-gen crd:crdVersions=v1\ncontroller-gen object paths=./crd\n' }),
    [],
  );
});

test('a backup archive with a v1beta1 CRD is reported', async () => {
  const tar = (name, data) => createTar([{ name, data }]);
  const left = await leftIn({
    'backup.tar.gz': gzipSync(tar('resources/crds/widgets.json', JSON.stringify(beta()))),
    'backup.zip': zipSync({ 'crd.yaml': Buffer.from(crd) }),
    'crds.yaml.gz': gzipSync(crd),
    'current.tar': tar('crd.yaml', toYaml(current(XP))),
    'no-archive.gz': 'text',
  });
  assert.equal(
    left,
    ['backup.tar.gz', 'backup.zip', 'crds.yaml.gz'].map((name) => `${name}:undefined error embedded-crd`),
  );
});

test('a chart with a template for each API version is left alone', async () => {
  const guarded = (condition, text) => `{{- if ${condition} }}\n${text}{{- end }}\n`;
  const hasV1 = '(.Capabilities.APIVersions.Has "apiextensions.k8s.io/v1")';
  const left = await leftIn({
    'Chart.yaml': 'name: a\n',
    'templates/new.yaml': guarded(hasV1, toYaml(current(XP))),
    'templates/old.yaml': guarded(`not ${hasV1}`, crd),
  });
  assert.equal(left, ['templates/old.yaml:2 note template-skipped']);
});

test('a template that no current cluster would get as v1 is blocked', async () => {
  const left = await leftIn({
    'Chart.yaml': 'name: a\n',
    'templates/guard.yaml': `{{- if semverCompare "<1.22-0" .Capabilities.KubeVersion.Version }}\n${crd}{{- end }}\n`,
    'templates/helper.yaml': crd.replace(API, '{{ include "api" . }}'),
    'templates/unrelated.yaml': toYaml(current(XP)).replaceAll('widgets', 'gadgets'),
  });
  assert.equal(left, [
    'templates/guard.yaml:1 error template-blocked',
    'templates/helper.yaml:1 error template-blocked',
  ]);
});

test.run();
