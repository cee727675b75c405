import { readdirSync, rmSync, symlinkSync, writeFileSync } from 'node:fs';
import { join } from 'node:path';
import { beta, current, toYaml, widget, withSpec } from '../../support/crds.js';
import { cli, committed, scratch } from '../../support/files.js';
import { change } from '../../support/installs.js';
import { binWith, HELM } from '../../support/programs.js';
import { assert, suite } from '../../support/suite.js';

const test = suite('a change is seen, however it reaches a CRD or a custom resource');

const sized = (size, extra) =>
  toYaml(current(withSpec({ type: 'object', properties: { size: { type: 'integer', ...size } } }), {}, extra));
const [WIDE, NARROW] = [9, 5].map((maximum) => sized({ maximum }));
const MAXIMUM = '/spec/versions/0/schema/openAPIV3Schema/properties/spec/properties/size/maximum';
const CHART = 'apiVersion: v2\nname: c\nversion: 1.0.0\n';

const under = (directory, files) =>
  Object.fromEntries(Object.entries(files).map(([name, text]) => [`${directory}/${name}`, text]));

function errorsOf(cwd, args, programs = {}) {
  const { stdout } = cli([...args, '--format', 'json'], { cwd, env: { PATH: binWith(programs) } });
  const findings = JSON.parse(stdout).files.flatMap((file) => file.findings);
  return [...new Set(findings.filter(({ severity }) => severity === 'error').map(({ code }) => code))];
}
const sinceCommit = (cwd, ...paths) => errorsOf(cwd, ['verify', '--breaking', '--against', 'HEAD', ...paths]);

test('in the second of two paths', () => {
  const cwd = committed(scratch({ 'a/crd.yaml': sized({}, { group: 'example.org' }), 'b/crd.yaml': WIDE }));
  rmSync(join(cwd, 'b/crd.yaml'));
  assert.equal(sinceCommit(cwd, 'a', 'b'), ['crd-missing']);
});

test('through a kustomization above the two directories that are compared', () => {
  const side = (value) => ({
    'bases/crd.yaml': WIDE,
    'bases/patch.yaml': toYaml([{ op: 'replace', path: MAXIMUM, value }]),
    'kustomization.yaml': toYaml({
      resources: ['bases/crd.yaml'],
      patches: [{ path: 'bases/patch.yaml', target: { kind: 'CustomResourceDefinition' } }],
    }),
  });
  const cwd = scratch({ ...under('old', side(9)), ...under('new', side(5)) });
  assert.equal(errorsOf(cwd, ['verify', '--breaking', 'old/bases', 'new/bases']), ['value-refused']);
});

test("through a chart's values, where only its template is named", () => {
  const cwd = committed(
    scratch({
      'Chart.yaml': CHART,
      'values.yaml': 'size: 9\n',
      'templates/another.yaml': sized({}, { group: 'example.org' }),
      'templates/crd.yaml': WIDE.replace('maximum: 9', 'maximum: {{ .Values.size }}'),
    }),
  );
  writeFileSync(join(cwd, 'values.yaml'), 'size: 5\n');
  const args = ['verify', '--breaking', '--against', 'HEAD', 'templates/crd.yaml'];
  assert.equal(errorsOf(cwd, args, { helm: HELM }), ['value-refused']);
});

test('in a template that is named by a link from outside its chart', () => {
  const template = WIDE.replace('maximum: 9', '{{- include "bound" . | nindent 18 }}');
  const cwd = scratch({
    'c/Chart.yaml': CHART,
    'c/templates/_bound.tpl': '{{- define "bound" }}maximum: 9{{- end }}\n',
    'c/templates/crd.yaml': template,
  });
  symlinkSync('c/templates/crd.yaml', join(cwd, 'link.yaml'));
  writeFileSync(join(committed(cwd), 'c/templates/_bound.tpl'), '{{- define "bound" }}maximum: 5{{- end }}\n');
  assert.ok(sinceCommit(cwd, '--no-build', 'link.yaml').length > 0);
});

test('in the file behind a link', () => {
  const cwd = scratch({ 'real/crd.yaml': WIDE });
  symlinkSync('real/crd.yaml', join(cwd, 'link.yaml'));
  committed(cwd);
  writeFileSync(join(cwd, 'real/crd.yaml'), `${WIDE}# A comment.\n`);
  assert.equal(sinceCommit(cwd, '.'), []);
  writeFileSync(join(cwd, 'real/crd.yaml'), NARROW);
  assert.equal(sinceCommit(cwd, 'link.yaml'), ['value-refused']);
});

const IMMUTABLE = sized({ 'x-kubernetes-validations': [{ rule: 'self == oldSelf' }] });
const ofSize = (size) => toYaml(widget({ spec: { size } }));

test('an update of a custom resource behind a link, whether the file or the link has changed', () => {
  for (const edit of [
    (cwd) => writeFileSync(join(cwd, 'store/one.yaml'), ofSize(2)),
    (cwd) => {
      rmSync(join(cwd, 'link.yaml'));
      symlinkSync('store/two.yaml', join(cwd, 'link.yaml'));
    },
  ]) {
    const cwd = scratch({ 'crd.yaml': IMMUTABLE, 'store/one.yaml': ofSize(1), 'store/two.yaml': ofSize(2) });
    symlinkSync('store/one.yaml', join(cwd, 'link.yaml'));
    edit(committed(cwd));
    assert.equal(errorsOf(cwd, ['validate', '--against', 'HEAD', 'crd.yaml', 'link.yaml']), ['invalid-object']);
  }
});

test('a Flux Kustomization in a file named kustomization.yaml is a custom resource', () => {
  const cwd = scratch({ 'crd.yaml': NARROW, 'app/kustomization.yaml': ofSize(7) });
  assert.equal(errorsOf(cwd, ['validate', '.']), ['invalid-object']);
});

test('a base is judged as itself where the overlay that repairs it is excluded', () => {
  const cwd = scratch({
    'crd.yaml': NARROW,
    'base/widget.yaml': ofSize(7),
    'base/kustomization.yaml': 'resources: [widget.yaml]\n',
    'overlay/kustomization.yaml': toYaml({ resources: ['../base'], patches: [{ patch: ofSize(1) }] }),
  });
  assert.equal(errorsOf(cwd, ['validate', '.']), []);
  assert.equal(errorsOf(cwd, ['validate', '--exclude', 'overlay/kustomization.yaml', '.']), ['invalid-object']);
});

test('a patch that only an excluded kustomization uses does not repair a custom resource', () => {
  const cwd = scratch({
    'crd.yaml': NARROW,
    'app/widget.yaml': ofSize(7),
    'app/patch.yaml': ofSize(1),
    'kustomization.yaml': toYaml({ resources: ['app/widget.yaml'], patches: [{ path: 'app/patch.yaml' }] }),
  });
  const errors = (...flags) => errorsOf(cwd, ['validate', '--crds', 'crd.yaml', ...flags, 'app']);
  assert.equal([errors(), errors('--exclude', 'kustomization.yaml')], [[], ['invalid-object']]);
});

test('a migration is checked by a build: what differs there, or is still v1beta1, blocks it', () => {
  const old = toYaml(beta());
  const files = { 'crd.yaml': old, 'kustomization.yaml': 'resources: [crd.yaml]\n' };
  const printing = (text) => ({ kustomize: `cat <<'END'\n${text}END` });
  assert.equal(errorsOf(scratch(files), ['--write', '.'], printing(old)), ['build-differs']);
});

test('an enum that refers to a renamed object follows it without kustomize too', () => {
  const path = 'spec/versions/schema/openAPIV3Schema/properties/spec/enum';
  const cwd = committed(
    scratch({
      'crd.yaml': toYaml(current(withSpec({ type: 'string', enum: ['green'] }))),
      'service.yaml': toYaml({ apiVersion: 'v1', kind: 'Service', metadata: { name: 'green' } }),
      'names.yaml': toYaml({ nameReference: [{ kind: 'Service', fieldSpecs: [{ path }] }] }),
      'kustomization.yaml': 'resources: [crd.yaml, service.yaml]\nnamePrefix: a-\nconfigurations: [names.yaml]\n',
    }),
  );
  writeFileSync(join(cwd, 'service.yaml'), toYaml({ apiVersion: 'v1', kind: 'Service', metadata: { name: 'red' } }));
  assert.equal(sinceCommit(cwd, '--no-build', '.'), ['value-refused']);
});

test('a var that is filled into an enum is not compared without kustomize, if its source has changed', () => {
  const path = 'spec/versions/schema/openAPIV3Schema/properties/spec/enum';
  const colours = (colour) =>
    toYaml({ apiVersion: 'v1', kind: 'ConfigMap', metadata: { name: 'a' }, data: { colour } });
  const objref = { apiVersion: 'v1', kind: 'ConfigMap', name: 'a' };
  const cwd = committed(
    scratch({
      'crd.yaml': toYaml(current(withSpec({ type: 'string', enum: ['$(COLOUR)'] }))),
      'map.yaml': colours('green'),
      'other.yaml': toYaml({ apiVersion: 'v1', kind: 'Service', metadata: { name: 'b' } }),
      'vars.yaml': toYaml({ varReference: [{ kind: 'CustomResourceDefinition', path }] }),
      'kustomization.yaml': toYaml({
        resources: ['crd.yaml', 'map.yaml', 'other.yaml'],
        configurations: ['vars.yaml'],
        vars: [{ name: 'COLOUR', objref, fieldref: { fieldpath: 'data.colour' } }],
      }),
    }),
  );
  writeFileSync(join(cwd, 'other.yaml'), toYaml({ apiVersion: 'v1', kind: 'Service', metadata: { name: 'c' } }));
  assert.equal(sinceCommit(cwd, '.'), []);
  writeFileSync(join(cwd, 'map.yaml'), colours('red'));
  assert.equal(sinceCommit(cwd, '.'), ['not-compared']);
});

test('values that are no YAML fail as that, and delete no CRD', () => {
  const template = `{{- if .Values.crds }}\n${WIDE}{{- end }}\n`;
  const cwd = committed(
    scratch({ 'Chart.yaml': CHART, 'values.yaml': 'crds: true\n', 'templates/crd.yaml': template }),
  );
  writeFileSync(join(cwd, 'values.yaml'), 'crds: true\nimage: [oops\n');
  assert.equal(sinceCommit(cwd, '.'), ['unreadable']);
});

test('the revision gets the dependencies that git ignores, unless the chart now lists others', () => {
  const listing = (version) => `${CHART}dependencies: [{name: sub, version: ${version}}]\n`;
  const helm = `[ -f "$3/charts/sub/Chart.yaml" ] || exit 1\n${HELM}`;
  const cwd = committed(
    scratch({
      '.gitignore': 'charts\n',
      'Chart.yaml': listing('1.0.0'),
      'charts/sub/Chart.yaml': CHART.replace('name: c', 'name: sub'),
      'values.yaml': 'size: 9\n',
      'templates/crd.yaml': sized({ maximum: 777 }).replace('777', '{{ .Values.size }}'),
    }),
  );
  const errors = () => errorsOf(cwd, ['verify', '--breaking', '--against', 'HEAD'], { helm });
  writeFileSync(join(cwd, 'values.yaml'), 'size: 9\ntag: b\n');
  assert.equal(errors(), []);
  writeFileSync(join(cwd, 'Chart.yaml'), listing('2.0.0'));
  assert.equal(errors(), ['not-compared']);
});

test('a dependency that is in the repository is taken from the revision', () => {
  const listing = (version) =>
    `${CHART}dependencies: [{name: sub, version: ${version}, repository: "file://../sub"}]\n`;
  const sub = CHART.replace('name: c', 'name: sub');
  const files = { 'Chart.yaml': listing('1.0.0'), 'charts/sub/Chart.yaml': sub, 'templates/crd.yaml': WIDE };
  const cwd = committed(scratch({ '.gitignore': 'charts\n', 'sub/Chart.yaml': sub, ...under('c', files) }));
  writeFileSync(join(cwd, 'c/Chart.yaml'), listing('2.0.0'));
  const helm = `[ -f "$3/charts/sub/Chart.yaml" ] || exit 1\n${HELM}`;
  assert.equal(errorsOf(cwd, ['verify', '--breaking', '--against', 'HEAD'], { helm }), []);
});

test('Helm compares a computed CRD that a value switches on', () => {
  const template = `{{- if .Values.on }}\n${sized({ maximum: 777 }).replace('777', '{{ .Values.size }}')}{{- end }}\n`;
  const cwd = committed(scratch({ 'Chart.yaml': CHART, 'size.txt': 'size: 9\n', 'templates/crd.yaml': template }));
  // Only the render shows the change, as with a file that a template reads.
  const helm = HELM.replace("//p' values.yaml", "//p' size.txt");
  writeFileSync(join(cwd, 'size.txt'), 'size: 5\n');
  assert.equal(errorsOf(cwd, ['verify', '--breaking', '--against', 'HEAD'], { helm }), ['value-refused']);
});

test('a chart that asks for the release of Kubernetes is rendered for each', () => {
  const cwd = committed(scratch({ 'Chart.yaml': CHART, 'templates/crd.yaml': WIDE }));
  const guard = '{{- if semverCompare "<1.36-0" .Capabilities.KubeVersion.Version }}';
  writeFileSync(join(cwd, 'templates/crd.yaml'), `${guard}\n${WIDE}{{- end }}\n`);
  const helm = `case "$*" in *v1.3[67].*) grep -q semverCompare "$3/templates/crd.yaml" && exit;; esac\n${HELM}`;
  const errors = (...flags) => errorsOf(cwd, ['verify', '--breaking', '--against', 'HEAD', ...flags], { helm });
  assert.equal([errors(), errors('--kube-version', '1.34..1.35')], [['crd-missing'], []]);
});

test('a dependency in the repository that narrows under the same version is seen, and nothing is written beside it', () => {
  const chart = `${CHART}dependencies: [{name: sub, version: 1.0.0, repository: "file://../sub"}]\n`;
  const sub = (crd) => ({ 'Chart.yaml': CHART.replace('name: c', 'name: sub'), 'templates/crd.yaml': crd });
  const files = { '.gitignore': 'charts\n', 'c/Chart.yaml': chart, ...under('sub', sub(WIDE)) };
  const edits = { 'c/values.yaml': 'a: 1\n', ...under('sub', sub(NARROW)), ...under('c/charts/sub', sub(NARROW)) };
  const helm = `echo '# Source: c/charts/sub/templates/crd.yaml'; cat "$3/charts/sub/templates/crd.yaml"`;
  const errors = (cwd) => errorsOf(cwd, ['verify', '--breaking', '--against', 'HEAD', 'c'], { helm });
  assert.equal(errors(change(committed(scratch(files)), edits)), ['value-refused']);

  const [linked, elsewhere] = [
    scratch({ ...files, '.gitignore': '*.lock\n', 'c/templates/crd.yaml': WIDE }),
    scratch(),
  ];
  symlinkSync(elsewhere, join(linked, 'c/charts'));
  errors(change(committed(linked), { 'c/values.yaml': 'a: 1\n', 'c/Chart.lock': 'a: 1\n' }));
  assert.equal(readdirSync(elsewhere), []);
});

test('a chart that no longer renders for whoever has switched its CRD on fails', () => {
  const cwd = committed(
    scratch({ 'Chart.yaml': CHART, 'templates/crd.yaml': `{{- if .Values.on }}\n${WIDE}{{- end }}\n` }),
  );
  const helm = `case "$*" in *--set=on=true*) [ -f "$3/values.yaml" ] && exit 1;; esac\n${HELM}`;
  change(cwd, { 'values.yaml': 'a: 1\n' });
  assert.equal(errorsOf(cwd, ['verify', '--breaking', '--against', 'HEAD'], { helm }), ['update-refused']);
});

test('validate fails a chart that does not render as an upgrade, unless the chart says so itself', () => {
  const template = `{{- if .Release.IsUpgrade }}\n${ofSize(1)}{{- end }}\n`;
  const cwd = scratch({ 'Chart.yaml': CHART, 'crds/crd.yaml': WIDE, 'templates/a.yaml': template });
  const errors = (cause) =>
    errorsOf(cwd, ['validate', '.'], {
      helm: `case "$*" in *--is-upgrade*) echo "${cause}" >&2; exit 1;; esac\n${HELM}`,
    });
  assert.equal([errors('YAML parse error on a'), errors('execution error at a')], [['not-compared'], []]);
});

test('in a chart that has moved into the path that is named', () => {
  const chart = (path) => ({ 'Chart.yaml': CHART, [path]: WIDE });
  const cwd = committed(scratch(under('old', chart('templates/crd.yaml'))));
  rmSync(join(cwd, 'old'), { recursive: true });
  assert.equal(sinceCommit(change(cwd, under('new', chart('crds/crd.yaml'))), 'new'), ['crd-missing']);
});

test('in the metadata that a second overlay gives a CRD', () => {
  const overlay = (labels) => toYaml({ resources: ['../base'], commonLabels: labels });
  const base = under('base', { 'crd.yaml': WIDE, 'kustomization.yaml': 'resources: [crd.yaml]\n' });
  const overlays = (a, b) => ({ 'a/kustomization.yaml': overlay(a), 'b/kustomization.yaml': overlay(b) });
  const cwd = committed(scratch({ ...base, ...overlays({ team: 'a' }, { team: 'b' }) }));
  assert.equal(sinceCommit(change(cwd, overlays({ team: 'c' }, { team: 'no label' }))), ['invalid-crd']);
});

test('in a helper that decides on one of two CRDs', () => {
  const helper = (word) => `{{- define "on" }}{{ "${word}" | b64dec }}{{ end }}\n`;
  const cwd = committed(
    scratch({
      'Chart.yaml': CHART,
      'templates/_helpers.tpl': helper('YQ=='),
      'templates/another.yaml': sized({}, { group: 'example.org' }),
      'templates/crd.yaml': `{{- if include "on" . }}\n${WIDE}{{- end }}\n`,
    }),
  );
  assert.equal(sinceCommit(change(cwd, { 'templates/_helpers.tpl': helper('') })), ['not-compared']);
});

test('through a plugin that a kustomization gains, so that only its old state is built', () => {
  const cwd = committed(scratch({ 'kustomization.yaml': 'resources: [crd.yaml]\n', 'crd.yaml': WIDE }));
  change(cwd, {
    'kustomization.yaml': 'resources: [crd.yaml]\ntransformers: [plugin.yaml]\n',
    'plugin.yaml': 'apiVersion: example.org/v1\nkind: Edit\n',
  });
  const args = ['verify', '--breaking', '--against', 'HEAD'];
  assert.equal(errorsOf(cwd, args, { kustomize: 'cat "$3/crd.yaml"' }), ['not-compared']);
});

test('through a kustomization above the named path that stops listing a CRD', () => {
  const files = { 'bases/crd.yaml': WIDE, 'bases/another.yaml': sized({}, { group: 'example.org' }) };
  const cwd = committed(scratch({ ...files, 'kustomization.yaml': toYaml({ resources: Object.keys(files) }) }));
  change(cwd, { 'kustomization.yaml': 'resources: [bases/another.yaml]\n' });
  assert.equal(sinceCommit(cwd, 'bases'), ['crd-missing']);
});

test('through a patch that is deleted and still listed', () => {
  const patches = [{ path: 'patch.yaml', target: { kind: 'CustomResourceDefinition' } }];
  const cwd = committed(
    scratch({
      'kustomization.yaml': toYaml({ resources: ['crd.yaml'], patches }),
      'crd.yaml': NARROW,
      'patch.yaml': toYaml([{ op: 'replace', path: MAXIMUM, value: 9 }]),
    }),
  );
  rmSync(join(cwd, 'patch.yaml'));
  assert.ok(sinceCommit(cwd).includes('value-refused'));
});

test('in a new CRD whose name clashes with one in an unchanged file of two groups', () => {
  const cwd = committed(scratch({ 'all.yaml': `${sized({}, { group: 'example.org' })}---\n${WIDE}` }));
  assert.equal(sinceCommit(change(cwd, { 'new.yaml': WIDE.replaceAll('widgets', 'gadgets') })), ['name-clash']);
});

test('through a kustomization that is deleted together with its CRD', () => {
  const gone = under('gone', { 'kustomization.yaml': 'resources: [crd.yaml]\n', 'crd.yaml': WIDE });
  const cwd = committed(scratch({ ...gone, 'another.yaml': sized({}, { group: 'example.org' }) }));
  rmSync(join(cwd, 'gone'), { recursive: true });
  assert.equal(sinceCommit(cwd), ['crd-missing']);
});

test.run();
