import { symlinkSync, truncateSync, writeFileSync } from 'node:fs';
import { join } from 'node:path';
import { Readable } from 'node:stream';
import { gzipSync } from 'node:zlib';
import { runValidation } from '../../src/commands/validate/validate-paths.ts';
import { impactPaths, migratePaths, validate, validatePaths, verifyPaths } from '../../src/index.ts';
import { Collector } from '../../src/report/collector.ts';
import { beta, codes, toYaml } from '../support/crds.js';
import { committed, contents, scratch } from '../support/files.js';
import { CRD, crdWith, object, validateIn } from '../support/gitops.js';
import { change } from '../support/installs.js';
import { binWith, errorsIn, inDirectory } from '../support/programs.js';
import { assert, suite } from '../support/suite.js';

const test = suite('every file is read, ignored for a reason, or fails the run');

const bin = binWith();
const GOOD = object('size: 1');
const BIG = object('size: 9', 'b');
const SECRET = 'apiVersion: v1\nkind: Secret\nmetadata: {name: a}\n';
const widget = (size, index) => ({
  apiVersion: 'example.com/v1',
  kind: 'Widget',
  metadata: { name: `w${index}` },
  spec: { size },
});
const LIST = toYaml({ apiVersion: 'v1', items: [widget(9, 0)], kind: 'List' });

test('the account has every file once', async () => {
  const cwd = scratch({
    'crd.yaml': CRD,
    'a.yaml': GOOD,
    'cut.json': '{"apiVersion": "v1",',
    'values.yaml': 'a: 1\n',
    'README.md': '',
    '.gitignore': 'b.yaml\n',
    'b.yaml': '',
    'c.yaml': '',
    'vendor/a.yaml': '',
  });
  symlinkSync('nowhere', join(cwd, 'link.yaml'));
  const { inputs } = await inDirectory(cwd, bin, () => validatePaths(['.'], { exclude: ['c.yaml'] }));
  assert.equal(
    [inputs.read, inputs.unread, inputs.ignored.map(({ reason, paths }) => `${reason}: ${paths.toSorted().join(' ')}`)],
    [
      2,
      1,
      [
        'excluded: c.yaml',
        'git-ignored: b.yaml',
        'vendored: vendor',
        'symlink: link.yaml',
        'not-a-manifest: .gitignore README.md values.yaml',
      ],
    ],
  );
});

test('a file that a command forgets fails the run', () => {
  const collector = new Collector();
  collector.account.found('a.yaml');
  assert.equal(errorsIn(collector.toReport((findings) => findings)), ['a.yaml unreadable']);
});

for (const [name, [files, expected]] of Object.entries({
  'YAML that is no manifest': [{ 'b.yaml': 'a: [\n' }, []],
  'a manifest of a built-in kind that is no YAML': [{ 'b.yaml': `${SECRET}a: [\n` }, ['b.yaml:4 unreadable']],
  'a template of a built-in kind': [{ 'b.yaml': `${SECRET}{{ a }}: [\n`, 'b.yaml.j2': `${SECRET}a: {{ a }}\n` }, []],
  'a template of a custom resource': [{ 'b.yaml.j2': object('size: {{ a }}') }, ['b.yaml.j2 not-compared']],
  'one whose name does not say so': [{ 'b.yaml': object('size: {{ a }}') }, ['b.yaml:5 not-compared']],
  'a slip in a custom resource that has braces in a string': [
    { 'b.yaml': object('disk: "{{ a }}"; size: [') },
    ['b.yaml:6 unreadable'],
  ],
  'a list that is cut off before its kind': [{ 'b.yaml': LIST.replace('kind: List\n', '') }, ['b.yaml:1 unreadable']],
  'a CRD that is cut off': [{ 'b.yaml': CRD.slice(0, CRD.indexOf('  names')) }, ['b.yaml:5 invalid-crd']],
  'a patch for a CRD, under a kustomization': [
    { 'k/b.yaml': CRD.slice(0, CRD.indexOf('  names')), 'k/kustomization.yaml': 'resources: []\n' },
    [],
  ],
  'a CRD inside another object': [
    { 'b.yaml': toYaml({ apiVersion: 'v1', kind: 'Work', spec: { crd: crdWith() } }) },
    ['b.yaml:5 not-compared'],
  ],
  'a CRD in a script': [
    { 'b.sh': `kubectl apply -f - <<'END'\n${CRD.replace('type: integer', 'type: int')}END\n` },
    ['b.sh:26 invalid-crd'],
  ],
  'a custom resource in a ConfigMap': [
    { 'b.yaml': toYaml({ apiVersion: 'v1', kind: 'ConfigMap', data: { a: object('size: 99') } }) },
    ['b.yaml:9 invalid-object'],
  ],
})) {
  test(`validate, in a directory with ${name}`, async () => {
    assert.equal(
      [...new Set(errorsIn(await validateIn({ 'crd.yaml': CRD, 'a.yaml': GOOD, ...files }, bin)))].slice(-1),
      expected,
    );
  });
}

const SIDES = { 'live.yaml': CRD, 'new.yaml': toYaml(crdWith({ maximum: 5 })), 'd/a.yaml': GOOD };
const impactOn = (cwd, options) =>
  inDirectory(cwd, bin, () => impactPaths(['live.yaml', 'new.yaml'], { objects: ['d'], ...options }));

for (const [name, [files, expected]] of Object.entries({
  'is named otherwise': [{ 'd/b.yaml.bak': BIG }, 'd/b.yaml.bak:5 object-not-creatable'],
  'is ignored by git': [{ 'd/b.yaml': BIG, 'd/.gitignore': 'b.yaml\n' }, 'd/b.yaml:5 object-not-creatable'],
  'is under vendor/': [{ 'd/vendor/b.yaml': BIG }, 'd/vendor/b.yaml:5 object-not-creatable'],
  'is empty': [{ 'd/b.yaml': '# Nothing.\n' }, 'd/b.yaml unreadable'],
  'is compressed': [{ 'd/b.yaml.gz': gzipSync(BIG) }, 'd/b.yaml.gz unreadable'],
  'is a table': [{ 'd/b.txt': 'NAME AGE\n' }, 'd/b.txt:1 unreadable'],
  'is cut off': [{ 'd/b.yaml': LIST.replace('kind: List\n', '') }, 'd/b.yaml:1 unreadable'],
  'is a first page': [
    { 'd/b.yaml': 'apiVersion: v1\nkind: List\nitems: []\nmetadata: {continue: a}\n' },
    'd/b.yaml:4 unreadable',
  ],
})) {
  test(`among objects or samples, a file counts that ${name}`, async () => {
    const cwd = scratch({ ...SIDES, ...files });
    assert.equal(errorsIn(await impactOn(cwd)), [expected]);
    const ofSamples = inDirectory(cwd, bin, () => verifyPaths(['live.yaml', 'new.yaml'], { samplePaths: ['d'] }));
    if (expected.endsWith('unreadable')) await assert.rejects(ofSamples, /cannot use the samples in d\/b/);
    else assert.is((await ofSamples).samples, 2);
  });
}

test('among objects, a symlink is followed once, and one that leads nowhere fails', async () => {
  const cwd = scratch({ ...SIDES, 'elsewhere/b.yaml': BIG });
  for (const [target, name] of [
    ['../elsewhere', 'more'],
    ['.', 'self'],
    ['nowhere', 'gone.yaml'],
  ])
    symlinkSync(target, join(cwd, 'd', name));
  assert.equal(errorsIn(await impactOn(cwd)), ['d/gone.yaml unreadable', 'd/more/b.yaml:5 object-not-creatable']);
});

test('objects that are excluded from the run itself still count, unless they are excluded one by one', async () => {
  const cwd = scratch({ ...SIDES, 'd/b.yaml': BIG, 'd/README.md': '' });
  assert.equal(errorsIn(await impactOn(cwd, { exclude: ['/d', '*.md'] })), ['d/b.yaml:5 object-not-creatable']);
});

test('a long list is read in parts, with the same result and the same lines', () => {
  const items = Array.from({ length: 120 }, (_, index) => ({
    ...widget(index % 59 === 1 ? 99 : 1, index),
    metadata: { name: `w${index}`, annotations: { a: '"items": [{'.repeat(900) } },
  }));
  const typed = {
    apiVersion: 'example.com/v1',
    items: items.map(({ metadata, spec }) => ({ metadata, spec })),
    kind: 'WidgetList',
  };
  const block = `apiVersion: v1\nitems:\n${items.map((item) => `- ${JSON.stringify(item)}\n`).join('')}kind: List\n`;
  for (const text of [block, block.replaceAll('\n- ', '\n  - '), JSON.stringify(typed, undefined, 1)]) {
    const { findings, validated } = validate(text, { crds: CRD });
    const lines = text.split('\n');
    assert.equal(
      [validated.objects, findings.map(({ line }) => lines[line - 1].includes('99'))],
      [120, [true, true, true]],
    );
    for (const damaged of [
      text.slice(0, -20),
      text.replace(/kind: List\n$|"kind": "WidgetList"/, (kind) =>
        text === block || kind.endsWith('\n')
          ? `${kind}metadata: {continue: a}\n`
          : `${kind}, "metadata": {"continue": "a"}`,
      ),
    ])
      assert.ok(codes(validate(damaged, { crds: CRD })).includes('unreadable'));
  }
});

test('among the CRDs to judge by, one that is cut off before its kind fails', async () => {
  const files = { 'crds/a.yaml': CRD, 'crds/b.yaml': CRD.slice(0, CRD.indexOf('Definition')), 'a.yaml': GOOD };
  assert.match(errorsIn(await validateIn(files, bin, { paths: ['a.yaml'], crds: ['crds'] })).join(), 'crds/b.yaml');
});

test('a file that was found and cannot be read fails, beside one that passes', async () => {
  const cwd = scratch({ 'crd.yaml': CRD, 'a.yaml': GOOD, 'b.yaml': CRD });
  truncateSync(join(cwd, 'b.yaml'), 600 * 2 ** 20);
  assert.match(errorsIn(await inDirectory(cwd, bin, () => validatePaths(['.']))).join(), /^b.yaml.* limit-exceeded$/);
});

test('impact judges by each new copy of a CRD', async () => {
  const narrow = toYaml(crdWith({ maximum: 5 }));
  for (const [a, b] of [
    [CRD, narrow],
    [narrow, CRD],
  ]) {
    const cwd = scratch({ 'live.yaml': CRD, 'new/a/crd.yaml': a, 'new/b/crd.yaml': b, 'big.yaml': BIG });
    const report = await inDirectory(cwd, bin, () => impactPaths(['live.yaml', 'new'], { objects: ['big.yaml'] }));
    assert.match(errorsIn(report).join(), 'object-not-creatable');
  }
});

test('a pattern leaves out no file whose name differs in case', async () => {
  const files = { 'crd.yaml': CRD, 'a.yaml': GOOD, 'Big.yaml': object('size: 99', 'b') };
  const expected = ['Big.yaml:5 invalid-object'];
  assert.equal(errorsIn(await validateIn({ ...files, '.gitignore': 'big.yaml\n' }, bin)), expected);
  assert.equal(errorsIn(await validateIn(files, bin, { exclude: ['big.yaml'] })), expected);
});

test('a custom resource with no apiVersion fails, though a built-in kind has the same name', async () => {
  const files = { 'crd.yaml': CRD.replace('kind: Widget', 'kind: Service'), 'a.yaml': 'kind: Service\n' };
  assert.equal(errorsIn(await validateIn(files, bin)), ['a.yaml:1 unknown-kind']);
});

test('a run that checked nothing fails', async () => {
  const cwd = committed(scratch({ 'crd.yaml': CRD, 'app/a.yaml': SECRET, 'objects.yaml': GOOD }));
  await inDirectory(cwd, bin, async () => {
    assert.equal(errorsIn(await validatePaths(['app'], { crds: ['crd.yaml'] })), [' no-object-checked']);
    assert.equal(errorsIn(await impactPaths(['crd.yaml', 'crd.yaml'], { objects: ['app'] })), [
      'app no-object-checked',
    ]);
    assert.equal(errorsIn(await verifyPaths(['crd.yaml', 'crd.yaml'], { samplePaths: ['app'] })), [
      'app no-object-checked',
    ]);
    assert.equal(errorsIn(await verifyPaths([], { against: 'HEAD', samplePaths: ['app'] })), ['app no-object-checked']);
    await assert.rejects(verifyPaths(['app'], { against: 'HEAD' }), /no CRD was found in app/);
    await assert.rejects(verifyPaths(['app', 'app']), /there is no CRD in app/);
    await assert.rejects(impactPaths(['crd.yaml', 'app']), /there is no CRD in app/);
    await assert.rejects(impactPaths(['app', 'crd.yaml']), /there is no CRD in app/);
    await assert.rejects(validatePaths(['objects.yaml'], { crds: ['app'] }), /there is no CRD in app/);
    await assert.rejects(validatePaths([scratch()]), /there is no object in/);
    await assert.rejects(migratePaths([scratch()]), /there is no file in/);
    assert.equal(errorsIn(await runValidation(['crd.yaml', '-'], {}, Readable.from([]))), ['- unreadable']);
  });
});

test('a CRD that did not change is no failure, and nor are its samples', async () => {
  const cwd = committed(
    scratch({ 'crd.yaml': CRD, 'objects.yaml': GOOD, 'app/kustomization.yaml': 'resources: [../crd.yaml]\n' }),
  );
  for (const paths of [[], ['app']]) {
    const report = await inDirectory(cwd, bin, () =>
      verifyPaths(paths, { against: 'HEAD', samplePaths: ['objects.yaml'] }),
    );
    assert.equal([errorsIn(report), report.compared], [[], 0]);
  }
});

test('nothing is written while the samples match no CRD', async () => {
  const files = {
    'a.yaml': toYaml(beta(undefined, { group: 'example.org' })),
    'objects.json': JSON.stringify(widget(1, 0)),
  };
  const cwd = scratch(files);
  const migrate = (options) =>
    inDirectory(cwd, bin, () =>
      migratePaths(['.'], { write: true, prune: true, samplePaths: ['objects.json'], ...options }),
    );
  assert.equal(
    [errorsIn(await migrate()), contents(cwd)],
    [['a.yaml unit-blocked', 'objects.json no-object-checked'], files],
  );
  assert.is(
    (await migrate({ write: false, allow: ['no-object-checked'] })).files.find(({ path }) => path === 'a.yaml').status,
    'migrated',
  );
  writeFileSync(join(cwd, 'b.yaml'), toYaml(beta()));
  assert.equal(
    (await migrate()).files.map(({ status }) => status),
    ['migrated', 'migrated'],
  );
});

test('copies of one CRD count once', async () => {
  const cwd = change(committed(scratch({ 'a/crd.yaml': CRD, 'b/crd.yaml': CRD })), {
    'a/crd.yaml': `${CRD}\n`,
    'b/crd.yaml': `${CRD}\n`,
  });
  const [verified, validated] = await inDirectory(cwd, bin, () =>
    Promise.all([verifyPaths([], { against: 'HEAD' }), validatePaths(['.'], { kubeVersion: '1.30..1.33' })]),
  );
  assert.equal(
    [verified.compared, verified.kubeVersion, validated.validated.crds, validated.kubeVersion],
    [1, '1.34', 1, '1.30..1.33'],
  );
});

test.run();
