import { relative } from 'node:path';
import { gzipSync } from 'node:zlib';
import { zipSync } from 'fflate';
import { createTar } from 'nanotar';
import { migratePaths } from '../../src/index.ts';
import { beta, current, toYaml, XP } from '../support/crds.js';
import { cli, contents, scratch } from '../support/files.js';
import { assert, suite } from '../support/suite.js';

const test = suite('what is left');

const crd = toYaml(beta());
const API = 'apiextensions.k8s.io/v1beta1';

async function leftIn(files, options) {
  const directory = scratch(files);
  const before = contents(directory);
  const result = await migratePaths([directory], { write: true, build: false, ...options });
  assert.equal(contents(directory), before);
  return result.files.flatMap(({ path, findings }) =>
    findings.map(({ line, severity, code }) => `${relative(directory, path)}:${line} ${severity} ${code}`),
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

test('the group with v1beta1 nearby is reported once, in any language', async () => {
  const uses = {
    'a.js': `client\n  .apis['apiextensions.k8s.io']\n  .v1beta1.post()\nfetch('/apis/${API}')\n`,
    'b.rb': "VERSION = 'v1beta1'\nGROUP = 'apiextensions.k8s.io'\n",
    'c.go': 'var crds = GroupVersion{\n\tGroup:   "apiextensions.k8s.io",\n\tVersion: "v1beta1",\n}\n',
    'd.rs': 'mod a;\nuse k8s_openapi::apis::apiextensions::v1beta1 as api;\n',
    'e.yaml': 'rules:\n- apiGroups: [apiextensions.k8s.io]\n  apiVersions: [v1beta1]\n',
  };
  assert.equal(
    await leftIn(uses),
    Object.keys(uses).map((name) => `${name}:2 warning old-api-call`),
  );
  const harmless = {
    'role.go': 'var role = v1beta1.PolicyRule{APIGroups: []string{"apps", "apiextensions.k8s.io"}}\n',
    'current.go': 'a := GroupVersion{Group: "apiextensions.k8s.io", Version: "v1"}\nv1beta1.AddToScheme(s)\n',
    'scheme.go': 'apiextensions.AddToScheme(s)\napiextensionsv1beta1.AddToScheme(s)\n',
    'other.py': 'GROUPS = ["apiextensions.k8s.io", "batch/v1beta1", "apiextensions.crossplane.io/v1beta1"]\n',
    'Notes.java': `/**\n * Was ${API}.\n */\nint a; // Not ${API} now.\n`,
    'help.yaml': `description: This is the same as it was in ${API} before\n`,
    'files.tsv': 'a\tbuild/apiextensions.k8s.io_v1beta1_customresourcedefinition_as.example.com.yaml\n',
    'third_party/a.js': uses['a.js'],
    'go.sum': 'k8s.io/apiextensions-apiserver v0.0.0-v1beta1 h1:a\n',
  };
  assert.equal(await leftIn(harmless), []);
});

test('a removed object is reported in a patch too', async () => {
  const files = {
    'kustomization.yaml': 'patchesStrategicMerge: [patch.yaml]\n',
    'patch.yaml': 'apiVersion: networking.k8s.io/v1beta1\nkind: Ingress\nmetadata: {name: a}\n',
  };
  assert.equal(await leftIn(files), ['patch.yaml:1 warning removed-api']);
});

test('a lock file tells of a dependency, and is no CRD', () => {
  const cwd = scratch({ 'Gopkg.lock': 'packages = ["pkg/client/clientset/clientset/typed/apiextensions/v1beta1"]\n' });
  assert.match(cli(['.'], { cwd }).stdout, /note old-api-call a dependency uses[^]*\nNo CRD found; 1 note\.\n$/);
});

test('an object with aligned keys is a CRD too', async () => {
  const object = `a = {\n  "apiVersion"     = "${API}"\n  "kind"           = "CustomResourceDefinition"\n  "metadata"       = {}\n}\n`;
  assert.equal(await leftIn({ 'main.tf': object }), ['main.tf:2 error embedded-crd']);
});

test('compressed and encoded data is looked into', async () => {
  const bytesAs = (data, write) => Array.from(data, write);
  const hex = (byte) => byte.toString(16).padStart(2, '0');
  const escaped = (byte) =>
    /[\w ]/.test(String.fromCodePoint(byte)) && byte !== 8 ? String.fromCodePoint(byte) : `\\x${hex(byte)}`;
  const forms = (text) => {
    const [gzip, zip] = [gzipSync(text), zipSync({ 'a/crd.yaml': Buffer.from(text) })];
    const wrapped = (data) =>
      Buffer.from(data)
        .toString('base64')
        .match(/.{1,64}/g);
    return {
      'a.go': `package a\nvar a = []byte("${bytesAs(gzip, escaped).toSpliced(9, 0, '" +\n\t"').join('')}")\n`,
      'b.go': `package a\nvar a = "${bytesAs(zip, escaped).join('')}"\n`,
      'c.c': `char a[] = {\n${bytesAs(gzip, (byte) => `0x${hex(byte)},`).join(' ')}\n};\n`,
      'd.py': `import a\nb = ("${wrapped(gzip).join('"\n  "')}")\n`,
      'e.sh': `base64 -d <<EOF\n${wrapped(text).join('\n')}\nEOF\n`,
      'f.yaml': `binaryData:\n  a: ${wrapped(gzipSync(createTar([{ name: 'crd.yaml', data: text }]))).join('')}\n`,
    };
  };
  assert.equal(
    await leftIn(forms(crd)),
    Object.keys(forms(crd)).map((name) => `${name}:2 error embedded-crd`),
  );
  assert.equal(await leftIn(forms(toYaml(current(XP)))), []);
  const bomb = gzipSync(Buffer.alloc(129 * 2 ** 20), { level: 1 }).toString('base64');
  assert.equal(await leftIn({ 'a.js': `a = "${bomb}"\n` }), ['a.js:1 warning embedded-crd']);
});

test('a patch that nothing uses says so, and a script is told its new path', async () => {
  const patch = `apiVersion: ${API}\nkind: CustomResourceDefinition\nmetadata: {name: gone.example.com}\n`;
  assert.equal(await leftIn({ 'kustomization.yaml': 'resources: []\n', 'a/b.yaml': patch }), [
    'a/b.yaml:1 warning patch-unused',
  ]);
  assert.equal(await leftIn({ 'a/b.yaml': patch }), ['a/b.yaml:1 error patch-blocked']);
  const cwd = scratch({ 'fix.json': '[{"op": "remove", "path": "/spec/subresources/status"}]' });
  assert.match(
    cli(['.'], { cwd }).stdout,
    /no kustomization uses this.* becomes \/spec\/versions\/N\/subresources\/status,/,
  );
});

test('test data is migrated with one warning, unless it is what was named', async () => {
  const cwd = scratch({
    'pkg/testdata/a.yaml': crd,
    'pkg/testdata/b.yaml': crd,
    'a_test.go': `package a\nvar a = \`\n${crd}\`\n`,
    'latest/a.yaml': crd,
  });
  const warnings = (path) => cli([path], { cwd }).stdout.match(/test-data-migrated.*/g);
  assert.match(warnings('.').join('\n'), /^[^\n]* in a_test\.go, pkg\/testdata\/; [^\n]*--exclude$/);
  assert.is(warnings('pkg/testdata'), null);
});

test('archived releases get the warning of test data', () => {
  const cwd = scratch({ 'releases/operator-1.2.0.yaml': crd, 'releases/operator-1.3.0.yaml': crd, 'crd.yaml': crd });
  const warnings = cli(['.'], { cwd }).stdout.match(/test-data-migrated.*/g);
  assert.is(warnings.length, 1);
  assert.match(warnings[0], 'releases/');
});

test('code that reads a moved field of a CRD is told the new path, and code that reads another kind is not', () => {
  const cwd = scratch({
    'deploy/widgets.yaml': crd,
    Makefile: "version:\n\tyq '.spec.version' deploy/widgets.yaml\n",
    'check.py': 'crd = load(path)\nschema = crd["spec"]["validation"]\n',
    'cluster.sh': "kubectl get widget a -o jsonpath='{.spec.version}'\n",
    'both.js': 'const name = crd.spec.versions?.[0].name ?? crd.spec.version;\n',
    'comment.sh': '# The CRD had .spec.version\n',
  });
  const found = cli(['.'], { cwd }).stdout.match(/.*old-field-path.*/g);
  assert.equal(found.map((line) => line.replace(/:\d+ warning .* has at/, '')).sort(), [
    'Makefile:2 .spec.versions[*].name',
    'check.py:2 .spec.versions[*].schema',
  ]);
});

test("a template in a chart's crds/ is an error, since Helm does not render it", () => {
  const cwd = scratch({
    'Chart.yaml': 'apiVersion: v2\nname: a\nversion: 1.0.0\n',
    'crds/a.yaml': `{{- if .Values.crds }}\n${crd}{{- end }}\n`,
  });
  const before = contents(cwd);
  const { status, stdout } = cli(['--write', '--no-build', '.'], { cwd });
  assert.is(status, 1);
  assert.match(stdout, /^crds\/a\.yaml\S* error .*crds\//m);
  assert.equal(contents(cwd), before);
});

test.run();
