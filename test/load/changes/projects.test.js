import { chmodSync, existsSync } from 'node:fs';
import { join } from 'node:path';
import { verifyPaths } from '../../../src/index.ts';
import { committed, scratch } from '../../support/files.js';
import {
  change,
  errorsBothWays,
  errorsOfCheck,
  INSTALLS,
  NARROWER,
  NEED_HELM,
  WIDGETS,
} from '../../support/installs.js';
import { binWith, HELM } from '../../support/programs.js';
import { assert, suite } from '../../support/suite.js';

// The cluster suite has the same cases with the real programs.
const test = suite('the breaking-change check on what gets installed');

for (const [title, install] of Object.entries(INSTALLS)) {
  test(title, async () => assert.equal(await errorsBothWays(install, { build: false }), [install[2], install[2]]));
}

for (const [title, install] of Object.entries(NEED_HELM)) {
  test(`not compared without Helm: ${title}`, async () => {
    for (const errors of await errorsBothWays(install, { build: false }))
      assert.match(errors.join(), /^[^,]* not-compared(,[^,]* not-compared)*$/);
  });
}

const KUBEBUILDER = {
  'config/crd/bases/crd.yaml': WIDGETS,
  'config/crd/kustomization.yaml': 'resources: [bases/crd.yaml]\n',
  'config/default/kustomization.yaml': 'resources: [../crd]\n',
  'other/kustomization.yaml': 'resources: [crd.yaml]\n',
  'other/crd.yaml': WIDGETS.replaceAll('example.com', 'example.org'),
  'README.md': '',
};

/** A stand-in for kustomize, which notes the directory that it is given and then runs `body`. */
function withKustomize(body = 'exit 1') {
  const bin = scratch({ kustomize: `#!/bin/sh\necho > "${'$'}{0%/*}/called-${'$'}{3##*/}"\n${body}\n` });
  chmodSync(join(bin, 'kustomize'), 0o755);
  return {
    bin,
    wasCalledFor: (directory) => existsSync(join(bin, `called-${directory}`)),
  };
}

test('given the bases alone, it finds the kustomizations that use them', async () => {
  const patch = '[{"op": "remove", "path": "/spec/versions/0/schema/openAPIV3Schema/properties/spec/properties/size"}]';
  const cwd = change(committed(scratch(KUBEBUILDER)), {
    'config/default/kustomization.yaml': `resources: [../crd]\npatches:\n- target: {kind: CustomResourceDefinition}\n  patch: '${patch}'\n`,
    'other/crd.yaml': NARROWER.replaceAll('example.com', 'example.org'),
  });
  assert.equal(await errorsOfCheck(cwd, ['config/crd/bases'], { build: false, against: 'HEAD' }), [
    'config/default/kustomization.yaml:4 field-removed',
  ]);
});

test('only the projects that read a changed file are built', async () => {
  const calledAfter = async (files, build = true) => {
    const { bin, wasCalledFor } = withKustomize();
    await errorsOfCheck(change(committed(scratch(KUBEBUILDER)), files), [], { against: 'HEAD', build, bin });
    return ['crd', 'default', 'other'].filter(wasCalledFor);
  };
  assert.equal(await calledAfter({ 'config/crd/bases/crd.yaml': NARROWER }), ['crd', 'default']);
  assert.equal(await calledAfter({ 'config/crd/bases/crd.yaml': NARROWER }, false), []);
  assert.equal(await calledAfter({ 'README.md': 'a', 'docs/crd.yaml': 'a: 1\n' }), []);
});

const overlay = (settings = '') => `resources: [../a]\n${settings}`;
const patching = (path) =>
  `patches:\n- target: {kind: CustomResourceDefinition}\n  patch: '[{"op": "add", "path": "${path}", "value": {}}]'\n`;
for (const [name, [files, isBuilt]] of Object.entries({
  'sets a namespace': [{ 'b/kustomization.yaml': overlay('namespace: b\n') }, false],
  'annotates the CRD': [{ 'b/kustomization.yaml': overlay(patching('/metadata/annotations')) }, false],
  'patches its spec': [{ 'b/kustomization.yaml': overlay(patching('/spec/versions/0/subresources')) }, true],
  'has a patch that does not apply': [{ 'b/kustomization.yaml': overlay(patching('/metadata/no/such')) }, true],
  'sends names into its schema': [
    {
      'b/kustomization.yaml': overlay('configurations: [names.yaml]\n'),
      'b/names.yaml':
        'nameReference:\n- kind: Service\n  fieldSpecs:\n  - path: spec/versions/schema/openAPIV3Schema/default\n',
    },
    true,
  ],
})) {
  test(`an overlay that ${name} is ${isBuilt ? '' : 'not '}built beside its base`, async () => {
    const { bin, wasCalledFor } = withKustomize('cat "$3/../a/crd.yaml"');
    const cwd = committed(
      scratch({ 'a/kustomization.yaml': 'resources: [crd.yaml]\n', 'a/crd.yaml': WIDGETS, ...files }),
    );
    const errors = await errorsOfCheck(change(cwd, { 'a/crd.yaml': NARROWER }), [], { against: 'HEAD', bin });
    assert.equal([errors.length, wasCalledFor('a'), wasCalledFor('b')], [1, true, isBuilt]);
  });
}

test('an overlay that hides a change does not stand for its base', async () => {
  const hiding = `patches:\n- target: {kind: CustomResourceDefinition}\n  patch: '[{"op": "add", "path": "/metadata/labels", "value": {}}]'\n`;
  const { bin, wasCalledFor } = withKustomize('cat "$3/../a/crd.yaml"');
  const labelled = WIDGETS.replace('metadata:\n', 'metadata:\n  labels: {a: b}\n');
  const cwd = committed(
    scratch({
      '0/kustomization.yaml': overlay(hiding),
      'a/kustomization.yaml': 'resources: [crd.yaml]\n',
      'a/crd.yaml': WIDGETS,
    }),
  );
  await errorsOfCheck(change(cwd, { 'a/crd.yaml': labelled }), [], { against: 'HEAD', bin });
  assert.ok(wasCalledFor('a'));
});

test('a CRD that leaves several overlays is one removal', async () => {
  const overlays = Object.fromEntries(['b', 'c', 'd'].map((name) => [`${name}/kustomization.yaml`, overlay()]));
  const cwd = committed(
    scratch({ 'a/kustomization.yaml': 'resources: [crd.yaml]\n', 'a/crd.yaml': WIDGETS, ...overlays }),
  );
  const errors = await errorsOfCheck(change(cwd, { 'a/kustomization.yaml': 'resources: []\n' }), [], {
    against: 'HEAD',
    build: false,
  });
  assert.equal(errors, ['a/kustomization.yaml:1 crd-missing']);
});

test('a replacement that stays as it is changes no CRD', async () => {
  const replacement =
    '- source: {kind: Service}\n  targets:\n  - select: {name: widgets.example.org}\n    fieldPaths: [metadata.annotations.a]\n    options: {create: true}\n';
  const cwd = committed(
    scratch({
      'kustomization.yaml': `resources: [crd.yaml, other.yaml]\nreplacements:\n${replacement}`,
      'crd.yaml': WIDGETS,
      'other.yaml': `${WIDGETS.replaceAll('example.com', 'example.org')}---\napiVersion: v1\nkind: Service\nmetadata: {name: a}\n`,
    }),
  );
  const { files } = await verifyPaths([change(cwd, { 'crd.yaml': NARROWER })], {
    breaking: true,
    against: 'HEAD',
    build: false,
  });
  assert.equal(
    files.flatMap(({ findings }) => findings.map(({ crd }) => crd)),
    ['widgets.example.com'],
  );
});

test('a project that stops building fails', async () => {
  const { bin } = withKustomize('grep -q broken "$3/kustomization.yaml" && exit 1; cat "$3/crd.yaml"');
  const install = [
    { 'kustomization.yaml': 'resources: [crd.yaml]\n', 'crd.yaml': WIDGETS },
    { 'kustomization.yaml': 'resources: [crd.yaml] # broken\n' },
  ];
  assert.equal((await errorsBothWays(install, { bin }))[1], ['kustomization.yaml:1 not-compared']);
});

test('a remote base or a plugin is never run, and fails only where a change may reach a CRD through it', async () => {
  const remote = (ref, more = '') => `resources: [crd.yaml, "https://example.invalid/a?ref=${ref}"]\n${more}`;
  const onAny =
    'patches:\n- target: {name: gadgets.example.com}\n  patch: \'[{"op": "remove", "path": "/spec/versions/0"}]\'\n';
  const plugin = {
    'kustomization.yaml': 'resources: [crd.yaml]\ntransformers: [plugin.yaml]\n',
    'plugin.yaml': 'apiVersion: example.com/v1\nkind: Edit\nto: 1\n',
  };
  const inflating = {
    'kustomization.yaml':
      'resources: [crd.yaml]\nhelmCharts: [{name: a, repo: "https://example.invalid", version: 1.0.0}]\n',
  };
  for (const [before, changes, expected] of [
    [{ 'kustomization.yaml': remote(1) }, { 'kustomization.yaml': remote(2) }, ['kustomization.yaml:1 not-compared']],
    [
      { 'kustomization.yaml': remote(1) },
      { 'kustomization.yaml': remote(1, onAny) },
      ['kustomization.yaml:3 not-compared'],
    ],
    [{ 'kustomization.yaml': remote(1) }, { 'kustomization.yaml': remote(1, 'images: [{name: a, newTag: b}]\n') }, []],
    [{ 'kustomization.yaml': remote(1) }, { 'crd.yaml': NARROWER }, ['crd.yaml:22 value-refused']],
    [plugin, { 'plugin.yaml': plugin['plugin.yaml'].replace('to: 1', 'to: 2') }, ['plugin.yaml:1 not-compared']],
    [
      plugin,
      { 'crd.yaml': WIDGETS.replace('size:', 'name: {type: string}\n                size:') },
      ['kustomization.yaml:1 not-compared'],
    ],
    [
      inflating,
      { 'kustomization.yaml': inflating['kustomization.yaml'].replace('1.0.0', '2.0.0') },
      ['kustomization.yaml:1 not-compared'],
    ],
  ]) {
    const { bin, wasCalledFor } = withKustomize();
    const files = Object.assign({ 'crd.yaml': WIDGETS }, before);
    assert.equal(await errorsBothWays([files, changes], { bin }), [expected, expected]);
    assert.not(['before', 'after', 'tree'].some(wasCalledFor));
  }
});

test('a dependency that is not in the chart is not compared when it changes', async () => {
  const chart = (version) =>
    `apiVersion: v2\nname: a\nversion: ${version}\ndependencies: [{name: b, version: 1.0.0, repository: "https://example.invalid"}]\n`;
  const errorsAfter = async (text) =>
    (
      await errorsBothWays([{ 'Chart.yaml': chart('1.0.0'), 'crds/a.yaml': WIDGETS }, { 'Chart.yaml': text }], {
        build: false,
      })
    )[1];
  assert.equal(await errorsAfter(chart('2.0.0')), []);
  assert.equal(await errorsAfter(chart('1.0.0').replace('b, version: 1', 'b, version: 2')), [
    'Chart.yaml:1 not-compared',
  ]);
});

test('a chart that Helm renders without its CRD fails, as one that it renders with a narrower one does', async () => {
  const bin = binWith({ helm: HELM });
  const template = `{{- if .Values.on }}\n${NARROWER.replace('maximum: 5', 'maximum: {{ .Values.size }}')}{{- end }}\n`;
  const chart = { 'Chart.yaml': 'name: c\n', 'templates/a.yaml': template, 'values.yaml': '"on": true\nsize: 9\n' };
  const errorsAfter = async (values) => (await errorsBothWays([chart, { 'values.yaml': values }], { bin }))[1];
  assert.equal(await errorsAfter('"on": false\nsize: 9\n'), ['values.yaml:1 crd-missing']);
  assert.equal(await errorsAfter('"on": true\nsize: 5\n'), ['values.yaml:2 value-refused']);
});

test.run();
