import { existsSync, readFileSync } from 'node:fs';
import { join } from 'node:path';
import { gzipSync } from 'node:zlib';
import { createTar } from 'nanotar';
import { impactPaths, verifyPaths } from '../../src/index.ts';
import { toYaml } from '../support/crds.js';
import { committed, scratch } from '../support/files.js';
import {
  BASE,
  CHART,
  CRD,
  crdWith,
  ifServed,
  object,
  overlay,
  repositoryTests,
  validateIn,
} from '../support/gitops.js';
import { change } from '../support/installs.js';
import { binWith, errorsIn, HELM, inDirectory } from '../support/programs.js';
import { assert, suite } from '../support/suite.js';

const test = suite('charts and kustomizations are judged as they are built');

const WITH_HELM = binWith({ helm: HELM });
const NO_PROGRAMS = binWith();
const errorsOf = async (...args) => errorsIn(await validateIn(...args));
const messagesOf = ({ files }) => files.flatMap(({ findings }) => findings.map(({ message }) => message)).join('\n');

repositoryTests(test, assert, WITH_HELM);

test('what kustomize prints is what counts, and an output that is no YAML fails', async () => {
  const printing = (text) => binWith({ kustomize: `cat <<'END'\n${text}END` });
  assert.equal(await errorsOf(BASE, printing(object('size: 99'))), ['base/a.yaml:5 invalid-object']);
  assert.equal(await errorsOf(BASE, printing(`${object('size: [')}`)), ['base/kustomization.yaml not-compared']);
  assert.equal(await errorsOf(BASE, printing(`${CRD}a: [\n`)), ['base/kustomization.yaml not-compared']);
  const list = toYaml({
    apiVersion: 'v1',
    kind: 'List',
    items: [crdWith(), { apiVersion: 'example.com/v1', kind: 'Widget', metadata: { name: 'a' }, spec: {} }],
  });
  assert.equal(await errorsOf(BASE, printing(list)), ['base/a.yaml:4 invalid-object']);
});

for (const [name, kustomization] of Object.entries({
  'a remote base': 'resources: ["https://user:hunter2@example.invalid/a"]\n',
  'a chart to inflate': 'helmCharts: [{name: a, repo: "https://example.invalid"}]\n',
  'a generator plugin': 'generators: ["apiVersion: example.org/v1\\nkind: Maker\\n"]\n',
  'a file that is missing': 'resources: [gone.yaml]\n',
})) {
  test(`${name} may hold anything: it is never built, and fails unless --no-build accepts that`, async () => {
    const bin = binWith({ kustomize: 'touch "${0%/*}/called"' });
    const files = { 'crd.yaml': CRD, 'a.yaml': object('size: 1'), 'app/kustomization.yaml': kustomization };
    const report = await validateIn(files, bin);
    assert.equal([errorsIn(report), existsSync(join(bin, 'called'))], [['app/kustomization.yaml not-compared'], false]);
    assert.not.match(messagesOf(report), 'hunter2');
    assert.equal(await errorsOf(files, bin, { build: false }), []);
    assert.equal(await errorsOf(files, bin, { paths: ['a.yaml'], crds: ['.'] }), [
      'app/kustomization.yaml not-compared',
    ]);
  });
}

test('--no-build judges files as they are written, and counts the patches and templates', async () => {
  const report = await validateIn(
    { ...BASE, ...CHART, ...overlay('size: 99'), 'base/a.yaml': object('size: 11') },
    WITH_HELM,
    { build: false },
  );
  assert.equal(errorsIn(report), ['base/a.yaml:5 invalid-object']);
  const skipped = report.inputs.ignored.filter(({ reason }) => reason !== 'not-a-manifest');
  assert.equal(skipped, [
    { reason: 'patch', count: 1, paths: ['prod/patch.yaml'] },
    { reason: 'template', count: 1, paths: ['c/templates/a.yaml'] },
  ]);
});

test("a program's failure gives its cause, its place and a command, and none of its words", async () => {
  const ofHelm = await validateIn({ ...CHART, 'c/templates/b.yaml': '{{ required "" 1 }}' }, WITH_HELM);
  assert.match(
    messagesOf(ofHelm),
    /`required`, in templates\/b\.yaml:2; to see its own message, run: helm template \.\/c$/m,
  );
  const files = Object.fromEntries(
    Object.entries(BASE).map(([name, text]) => [name.replace('base', "it's $(a)"), text]),
  );
  const unknown = messagesOf(await validateIn(files, binWith({ kustomize: 'echo "Error: hunter2" >&2; exit 3' })));
  assert.match(unknown, /it exited with status 3; .* '\.\/it'\\''s \$\(a\)'$/);
  assert.not.match(unknown, 'hunter2');
});

const packaged = (text) =>
  gzipSync(
    createTar([
      { name: 's/Chart.yaml', data: 'name: s' },
      { name: 's/templates/a.yaml', data: text },
    ]),
  );
const PLAIN_CHART = { ...CHART, 'c/templates/a.yaml': object('size: 1') };
const computed = CRD.replace('maximum: 10', '{{- toYaml .Values.bounds | nindent 18 }}');

for (const [name, [files, expected]] of Object.entries({
  'a chart of plain files': [PLAIN_CHART, []],
  'a template of a built-in kind': [
    { ...PLAIN_CHART, 'c/templates/b.yaml': 'apiVersion: v1\nkind: {{ .Values.kind }}\n' },
    [],
  ],
  'a template of a custom resource': [CHART, ['c/Chart.yaml not-compared']],
  'a custom resource in the values': [
    { ...PLAIN_CHART, 'c/values.yaml': 'extra: [{apiVersion: example.com/v1}]\n' },
    ['c/Chart.yaml not-compared'],
  ],
  'a CRD that a template computes': [
    { ...PLAIN_CHART, 'c/templates/crd.yaml': computed },
    ['c/templates/crd.yaml:26 not-compared'],
  ],
  'a CRD in a helper': [
    { ...PLAIN_CHART, 'c/templates/_a.tpl': '{{ define "a" }}kind: CustomResourceDefinition{{ end }}' },
    ['c/Chart.yaml not-compared'],
  ],
  'a dependency that is missing': [
    { ...PLAIN_CHART, 'c/Chart.yaml': 'name: c\ndependencies: [{name: s}]\n' },
    ['c/Chart.yaml not-compared'],
  ],
  'a packaged subchart of built-in kinds': [
    {
      ...PLAIN_CHART,
      'c/Chart.yaml': 'name: c\ndependencies: [{name: s}]\n',
      'c/charts/s-1.tgz': packaged('kind: Secret'),
    },
    [],
  ],
  'a packaged subchart with a custom resource': [
    { ...PLAIN_CHART, 'c/charts/s-1.tgz': packaged(object('size: 1')) },
    ['c/Chart.yaml not-compared'],
  ],
  'a packaged subchart with a CRD': [
    { ...PLAIN_CHART, 'c/charts/s-1.tgz': packaged(CRD) },
    ['c/Chart.yaml not-compared'],
  ],
  'a packaged subchart that is damaged': [{ ...PLAIN_CHART, 'c/charts/s-1.tgz': 'a' }, ['c/Chart.yaml not-compared']],
  'images, beside a custom resource': [
    { ...BASE, 'base/kustomization.yaml': 'resources: [a.yaml]\nimages: [{name: a, newTag: b}]\n' },
    ['base/kustomization.yaml not-compared'],
  ],
  'a patch with a directive': [
    { ...BASE, ...overlay('$retainKeys: [size]') },
    ['prod/kustomization.yaml not-compared'],
  ],
  'an operation that does not apply': [
    {
      ...BASE,
      'base/kustomization.yaml':
        'resources: [a.yaml]\npatches: [{target: {kind: Widget}, patch: "- {op: remove, path: /spec/a}"}]\n',
    },
    ['base/kustomization.yaml not-compared'],
  ],
  'a replacement into a schema': [
    {
      'crd.yaml': CRD,
      'limits.yaml': 'apiVersion: v1\nkind: Limits\nmetadata: {name: a}\nmost: 5\n',
      'kustomization.yaml': toYaml({
        resources: ['crd.yaml', 'limits.yaml'],
        replacements: [
          {
            source: { kind: 'Limits', fieldPath: 'most' },
            targets: [
              {
                select: { kind: 'CustomResourceDefinition' },
                fieldPaths: ['spec.versions.0.schema.openAPIV3Schema.properties.spec.properties.size.maximum'],
              },
            ],
          },
        ],
      }),
    },
    ['kustomization.yaml not-compared'],
  ],
})) {
  test(`without the programs: ${name}`, async () => assert.equal(await errorsOf(files, NO_PROGRAMS), expected));
}

test('without Helm, any value that is given to a packaged subchart may switch its CRDs', async () => {
  const files = {
    ...PLAIN_CHART,
    'c/Chart.yaml': 'name: c\ndependencies: [{name: s}]\n',
    'c/charts/s-1.tgz': packaged(CRD),
    'c/values.yaml': 'a: 1\ns: {api: true}\n',
  };
  const after = async (values) =>
    errorsIn(
      await inDirectory(change(committed(scratch(files)), { 'c/values.yaml': values }), NO_PROGRAMS, () =>
        verifyPaths([], { against: 'HEAD', breaking: true }),
      ),
    );
  assert.equal(await after('a: 1\ns: {api: false}\n'), ['c/values.yaml not-compared']);
  assert.equal(await after('a: 2\ns: {api: true}\n'), []);
});

test('a chart is rendered for the release, and for a cluster that serves the known CRDs', async () => {
  const bin = binWith({ helm: 'echo "$@" > "${0%/*}/args"' });
  const files = { ...CHART, 'c/templates/b.yaml': ifServed(object('size: 1')), 'crd.yaml': CRD };
  await validateIn(files, bin, { paths: ['c'], crds: ['crd.yaml'], kubeVersion: '1.30' });
  assert.match(
    readFileSync(join(bin, 'args'), 'utf8'),
    /--kube-version=v1\.30\.0 .*--api-versions=example\.com\/v1\/Widget/,
  );
});

test('impact sees a custom resource that a chart prints only where its API is served', async () => {
  const files = {
    'live.yaml': CRD,
    'new.yaml': toYaml(crdWith({ maximum: 5 })),
    'c/Chart.yaml': CHART['c/Chart.yaml'],
    'c/templates/a.yaml': ifServed(object('size: 9')),
  };
  const report = await inDirectory(scratch(files), WITH_HELM, () =>
    impactPaths(['live.yaml', 'new.yaml'], { objects: ['c'] }),
  );
  assert.equal(errorsIn(report), ['c/templates/a.yaml:6 object-not-creatable']);
});

for (const [name, [files, cause]] of Object.entries({
  'a file that is missing is named, with its line': [
    { 'app/kustomization.yaml': 'resources:\n- gone.yaml\n' },
    'gone.yaml is missing, and app/kustomization.yaml:2 lists it',
  ],
  'what may be a secret is not': [
    { 'app/kustomization.yaml': 'resources: [../base]\nsecretGenerator:\n- {name: a, files: [a=hunter2]}\n' },
    'a file or a directory is missing, and app/kustomization.yaml:3 lists it',
  ],
  'a misspelt key gets a suggestion': [
    { 'app/kustomization.yaml': 'resources: [../base]\npatchs: []\n' },
    'did you mean patches?',
  ],
})) {
  test(name, async () => assert.match(messagesOf(await validateIn({ ...BASE, ...files }, NO_PROGRAMS)), cause));
}

test('a value that became part of its key is not shown', async () => {
  const files = { 'crd.yaml': CRD, 'a.yaml': object('{size: 1, password:hunter2}') };
  const report = await validateIn(files, NO_PROGRAMS);
  assert.match(messagesOf(report), '.spec.password:… is no field');
  assert.not.match(JSON.stringify(report), 'hunter2');
});

const LISTS = 'resources: [crd.yaml]\n';
const REMOVES = `${LISTS}patches:\n- target: {kind: CustomResourceDefinition}\n  patch: "- {op: remove, path: /spec/versions/0/schema/openAPIV3Schema/properties/spec/properties/disk}"\n`;
const LIVE = { 'old/crd.yaml': CRD, 'old/kustomization.yaml': LISTS, 'stored.yaml': object('size: 9; disk: ssd') };
const NARROWER = toYaml(crdWith({ maximum: 5 }));
const NEW_CHART = { 'new/Chart.yaml': CHART['c/Chart.yaml'], 'new/values.yaml': 'size: 5\n' };

for (const [name, [files, expected, { bin = WITH_HELM, ...options } = {}]] of Object.entries({
  'a patch removes a field': [
    { 'new/crd.yaml': CRD, 'new/kustomization.yaml': REMOVES },
    ['stored.yaml:6 object-loses-data'],
  ],
  '--no-build skips that patch': [{ 'new/crd.yaml': CRD, 'new/kustomization.yaml': REMOVES }, [], { build: false }],
  'one of two overlays removes it': [
    {
      'new/base/crd.yaml': CRD,
      'new/base/kustomization.yaml': LISTS,
      'new/a/kustomization.yaml': REMOVES.replace('crd.yaml', '../base'),
      'new/b/kustomization.yaml': 'resources: [../base]\n',
    },
    ['stored.yaml:6 object-loses-data'],
  ],
  'a copy that the kustomization does not list is not applied': [
    { 'new/crd.yaml': CRD, 'new/kustomization.yaml': LISTS, 'new/stale/crd.yaml': NARROWER },
    [],
  ],
  'the kustomization no longer lists the CRD': [
    { 'new/crd.yaml': CRD, 'new/kustomization.yaml': 'resources: []\n' },
    ['new/kustomization.yaml crd-missing'],
  ],
  'a value of a chart narrows it': [
    { ...NEW_CHART, 'new/templates/crd.yaml': CRD.replace('maximum: 10', 'maximum: {{ .Values.size }}') },
    ['stored.yaml:5 object-not-creatable'],
  ],
  'a template that is switched off is not applied': [
    {
      ...NEW_CHART,
      'new/crds/crd.yaml': CRD,
      'new/templates/crd.yaml': `{{- if .Values.on }}\n${NARROWER}{{- end }}\n`,
    },
    [],
  ],
  'nor is it without Helm': [
    {
      ...NEW_CHART,
      'new/crds/crd.yaml': CRD,
      'new/templates/crd.yaml': `{{- if .Values.on }}\n${NARROWER}{{- end }}\n`,
    },
    [],
    { bin: NO_PROGRAMS },
  ],
  'without Helm, a value that is not known fails': [
    { ...NEW_CHART, 'new/templates/crd.yaml': CRD.replace('maxLength: 3', 'pattern: "{{ randAlpha 3 }}"') },
    ['new/templates/crd.yaml:1 not-compared'],
    { bin: NO_PROGRAMS },
  ],
})) {
  test(`impact: ${name}`, async () => {
    const report = await inDirectory(scratch({ ...LIVE, ...files }), bin, () =>
      impactPaths(['old', 'new'], { objects: ['stored.yaml'], ...options }),
    );
    assert.equal(errorsIn(report), expected);
  });
}

test('a template of a subchart that is named is rendered by its parent', async () => {
  const bin = binWith({ helm: 'echo "$3" > "${0%/*}/chart"' });
  const files = {
    ...CHART,
    'c/charts/sub/Chart.yaml': CHART['c/Chart.yaml'],
    'c/charts/sub/templates/a.yaml': object('size: {{ .Values.size }}'),
    'a.yaml': object('size: 1'),
  };
  await validateIn(files, bin, { paths: ['c/charts/sub/templates/a.yaml', 'a.yaml'], crds: ['c/crds/crd.yaml'] });
  assert.match(readFileSync(join(bin, 'chart'), 'utf8'), /\/c\n$/);
});

test('a chart that moves is an update of itself, with the dependencies that git ignores', async () => {
  const helm = `[ -f "$3/charts/sub/Chart.yaml" ] || exit 1\n${HELM}`;
  const before = { ...CHART, 'c/charts/sub/Chart.yaml': CHART['c/Chart.yaml'].replace('name: c', 'name: sub') };
  const renamed = Object.entries(before).flatMap(([name, text]) => [
    [name, undefined],
    [name.replace('c/', 'd/'), text],
  ]);
  const changes = { ...Object.fromEntries(renamed), 'd/templates/a.yaml': object('disk: hdd; size: 1') };
  assert.equal(await errorsOf({ ...before, '.gitignore': 'charts\n' }, binWith({ helm }), { changes }), [
    'd/templates/a.yaml:5 invalid-object',
  ]);
});

test('impact fails an overlay that drops a CRD, though another keeps it', async () => {
  const tree = (top, prod) => ({
    [`${top}/crds/kustomization.yaml`]: LISTS,
    [`${top}/crds/crd.yaml`]: CRD,
    [`${top}/dev/kustomization.yaml`]: 'resources: [../crds]\n',
    [`${top}/prod/kustomization.yaml`]: `resources: [${prod}]\n`,
  });
  const errors = async (prod) => {
    const cwd = scratch({ ...tree('live', '../crds'), ...tree('new', prod), 'a.yaml': object('size: 1') });
    return errorsIn(await inDirectory(cwd, NO_PROGRAMS, () => impactPaths(['live', 'new'], { objects: ['a.yaml'] })));
  };
  assert.equal([await errors('../crds'), await errors('')], [[], ['new/prod/kustomization.yaml crd-missing']]);
});

test.run();
