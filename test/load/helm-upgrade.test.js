import { gzipSync } from 'node:zlib';
import { createTar } from 'nanotar';
import { impactPaths, verifyPaths } from '../../src/index.ts';
import { switchingOnCrds } from '../../src/load/helm-upgrade/scenarios.ts';
import { ClusterGuards } from '../../src/sources/helm/read/cluster-guards.ts';
import { changesIn, CHART_UPGRADES, chartFiles, chartOf, RENDERED_UPGRADES } from '../support/chart-upgrades.js';
import { scratch } from '../support/files.js';
import { WIDGETS } from '../support/installs.js';
import { binWith, errorsIn, inDirectory } from '../support/programs.js';
import { assert, suite } from '../support/suite.js';

// The cluster suite has the same cases with Helm 3 and 4, and real upgrades.
const test = suite('what helm upgrade does to a CRD');

const NO_HELM = binWith();
/** It knows a guard around a whole template that asks for an install or for an API, and takes any other to hold. */
const HELM = binWith({
  helm: `cd "$3"
for file in $(find . -path '*crds/*.yaml' -o -path '*templates/*.yaml' | cut -c3-); do
  case "$*" in *--is-upgrade*) grep -q 'if .Release.IsInstall' "$file" && continue; grep -q fail "$file" && exit 1;; esac
  case "$*" in *example.com/v1/Widget*) grep -q 'not (.Capabilities' "$file" && continue;; esac
  case $file in crds/*) name=$file;; *) name=top/$file;; esac
  printf -- '---\\n# Source: %s\\n' "$name"; sed '/^{{- /d' "$file"
done`,
});

const verify = (files, bin) =>
  inDirectory(scratch(files), bin, () => verifyPaths(['before', 'after'], { breaking: true }));
const impact = (files, bin) => inDirectory(scratch(files), bin, () => impactPaths(['before', 'after']));

for (const [name, [before, after, expected, withoutHelm = expected]] of Object.entries(CHART_UPGRADES)) {
  test(name, async () => {
    // Where only Helm can tell whether a CRD is printed, the values are not compared either.
    const ofHazards = changesIn(await verify(chartFiles(before, after), NO_HELM)).filter(
      (change) => !change.startsWith('content:'),
    );
    assert.equal(ofHazards, withoutHelm);
    if (after.isOn !== false) assert.equal(changesIn(await verify(chartFiles(before, after), HELM)), expected);
  });
}

test('a custom resource fails the upgrade if its version is new in crds/', async () => {
  const [before, after, expected] = RENDERED_UPGRADES['a custom resource needs a version that is new in crds/'];
  assert.equal(changesIn(await verify(chartFiles(before, after), HELM)), expected);
  assert.equal(changesIn(await verify(chartFiles(before, { ...after, versions: ['v1'] }), HELM)), []);

  const other = WIDGETS.replaceAll('example.com', 'example.org');
  const twoGroups = { ...chartFiles(before, after), 'before/crds/other.yaml': other, 'after/crds/other.yaml': other };
  assert.equal(changesIn(await verify(twoGroups, HELM)), expected);
});

test('a hazard that the old chart had is a warning, and fails impact', async () => {
  const files = chartFiles({ guard: 'install only' }, { guard: 'install only', extra: 'lookup beside it' });
  const report = await verify(files, HELM);
  assert.equal([changesIn(report), changesIn(report, 'warning')], [[], ['CRD: left out of an upgrade']]);
  assert.equal(changesIn(await impact(files, HELM)), ['CRD: left out of an upgrade']);
  assert.equal(changesIn(await impact(chartFiles({ place: 'crds' }, {}), NO_HELM)), ['helm: not owned by the release']);
  assert.equal(changesIn(await impact(chartFiles({}, { guard: 'value' }), HELM)), []);
});

test('a kept CRD that is switched off fails, since new users no longer get it', async () => {
  const kept = { guard: 'value', keep: true };
  assert.equal(changesIn(await verify(chartFiles(kept, { ...kept, isOn: false }), NO_HELM)), ['CRD: removed']);
});

test('a hazard that only the next upgrade meets is a warning', async () => {
  const report = await verify(chartFiles({ keep: true }, { guard: 'install only' }), HELM);
  assert.equal([changesIn(report), changesIn(report, 'warning')], [[], ['CRD: left out of an upgrade']]);
});

test('a chart that renders for an install and not for an upgrade fails', async () => {
  const files = {
    ...chartFiles({}, {}),
    'after/templates/a.yaml': '{{- if .Release.IsUpgrade }}{{ fail "no" }}{{ end }}\n',
  };
  for (const run of [verify, impact])
    assert.match(JSON.stringify(await run(files, HELM)), /"error","message":"[^"]*`helm upgrade` fails/);
});

test('a lookup is found in a helper that prints the CRD, in the values, and in a packaged subchart', async () => {
  const guardOf = (files) =>
    new ClusterGuards(
      Object.entries(files).map(([name, text]) => ({ path: `/c/${name}`, text })),
      /\blookup\b/,
    ).guardOf('templates/crd.yaml', 'widgets');
  for (const route of ['in a helper', 'around a helper']) {
    assert.equal(guardOf(chartOf({ guard: 'unless found', route })), { line: 1 });
    assert.is(guardOf(chartOf({ guard: 'value', route, extra: 'lookup in a label' })), undefined);
  }
  const { 'templates/crd.yaml': text } = chartOf({});
  assert.ok(
    guardOf({
      'values.yaml': 'a: "{{ lookup 1 2 3 4 }}"',
      'templates/crd.yaml': `{{- if tpl .Values.a . }}\n${text}{{- end }}`,
    }),
  );

  const packaged = (shape) =>
    gzipSync(createTar(Object.entries(chartOf(shape)).map(([name, data]) => ({ name: `sub/${name}`, data }))));
  const bin = binWith({
    helm: `echo '# Source: top/charts/sub/templates/crd.yaml'; tar xzOf "$3/charts/sub.tgz" sub/templates/crd.yaml | sed '/^{{- /d'`,
  });
  const files = {
    ...chartFiles({ place: 'nowhere' }, { place: 'nowhere' }),
    'before/charts/sub.tgz': packaged({}),
    'after/charts/sub.tgz': packaged({ guard: 'unless found' }),
  };
  assert.equal(changesIn(await verify(files, bin)), ['helm: depends on the cluster']);
});

test('without Helm, impact takes a condition on the release for the release that it judges by', async () => {
  const chart = 'apiVersion: v2\nname: top\nversion: 1.0.0\n';
  const guard = '{{- if semverCompare "<1.36-0" .Capabilities.KubeVersion.Version }}';
  const cwd = scratch({
    'before/Chart.yaml': chart,
    'before/templates/crd.yaml': WIDGETS,
    'after/Chart.yaml': chart,
    'after/templates/crd.yaml': `${guard}\n${WIDGETS}{{- end }}\n`,
    'after/crds/other.yaml': WIDGETS.replaceAll('example.com', 'example.org'),
  });
  const errorsOn = async (kubeVersion) =>
    errorsIn(await inDirectory(cwd, NO_HELM, () => impactPaths(['before', 'after'], { kubeVersion })));
  assert.equal(await errorsOn('1.35'), []);
  assert.match((await errorsOn('1.36')).join(), 'crd-missing');
});

test('the value that switches on the CRD of a subchart is under its alias', () => {
  const files = Object.entries({
    'Chart.yaml': 'name: top\ndependencies: [{name: other}, {name: sub, alias: apis}]\n',
    'charts/sub/Chart.yaml': 'name: sub\n',
    'charts/sub/templates/crd.yaml': `{{- if .Values.install }}\n${WIDGETS}{{- end }}\n`,
  }).map(([name, text]) => ({ path: `/c/${name}`, text }));
  assert.equal(switchingOnCrds(files), [{ overrides: [{ path: ['apis', 'install'], value: true }] }]);
});

test.run();
