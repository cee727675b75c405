import { verify } from '../../src/index.ts';
import { beta, codes, current, toYaml, widget, withSpec } from '../support/crds.js';
import { cli, scratch } from '../support/files.js';
import { assert, suite } from '../support/suite.js';

const test = suite('--samples');

const TEXT = { type: 'string' };
const specOf = (properties, more) => withSpec({ type: 'object', properties: { token: TEXT, ...properties }, ...more });
const BEFORE = current(specOf({ size: { type: 'integer' }, note: TEXT }));
const AFTER = current(specOf({ size: { type: 'integer', maximum: 5 } }, { required: ['name'] }));
const MINE = widget({
  spec: { size: 9, note: 'a', token: 'secret' },
  metadata: { name: 'a', namespace: 'b', annotations: { a: 'secret' } },
});
const ofSamples = ({ findings }) => findings.filter(({ object }) => object);

test('every fault of a sample is given, with its field and none of its values', () => {
  const findings = ofSamples(verify(BEFORE, AFTER, { samples: [MINE] }));
  assert.equal(
    findings.map(({ code, field, witness }) => [code, field, witness]),
    [
      ['sample-refused', '.spec', undefined],
      ['sample-refused', '.spec.size', undefined],
      ['sample-data-lost', '.spec.note', undefined],
    ],
  );
});

test('a sample that was invalid before can still lose data', () => {
  const before = current(specOf({ size: { type: 'integer', maximum: 5 }, note: TEXT }));
  const after = current(specOf({ size: { type: 'integer', maximum: 5 } }));
  assert.equal(codes({ findings: ofSamples(verify(before, after, { samples: [MINE] })) }), [
    'sample-invalid',
    'sample-data-lost',
  ]);
});

test('a sample that holds itself is rejected', () => {
  const spec = {};
  spec.self = spec;
  assert.equal(codes(verify(BEFORE, BEFORE, { samples: [widget({ spec })] })), ['limit-exceeded']);
});

const cwd = scratch({
  'old.yaml': toYaml(beta()),
  'before.yaml': toYaml(BEFORE),
  'after.yaml': toYaml(AFTER),
  'samples/mine.yaml': toYaml(MINE),
  'samples/broken.yaml': 'a: [',
  'empty.yaml': 'apiVersion: v1\nkind: List\nitems: []\n',
  'misspelt.yaml': toYaml({ ...MINE, kind: 'Widgit' }),
});

test('no format shows another field', () => {
  for (const format of ['text', 'json', 'markdown', 'sarif']) {
    const args = [
      'verify',
      '--breaking',
      'before.yaml',
      'after.yaml',
      '--samples',
      'samples/mine.yaml',
      '--format',
      format,
    ];
    assert.match(cli(args, { cwd }).stdout, /^(?![^]*secret)[^]*b\/a/);
  }
});

test('it counts those that were checked, says when there is none, and leaves out what is excluded', () => {
  for (const command of [
    ['verify', 'before.yaml', 'before.yaml'],
    ['--diff', 'old.yaml'],
  ]) {
    const output = (...flags) => cli([...command, '--samples', ...flags], { cwd }).output.join('');
    assert.match(output('samples', '--exclude', 'broken.yaml'), '1 sample checked');
    for (const path of ['empty.yaml', 'misspelt.yaml'])
      assert.match(output(path), /no custom resource was checked[^]*0 samples checked/);
  }
});

test('a cluster that rejects the CRD prunes nothing', () => {
  const live = { ...BEFORE, spec: { ...BEFORE.spec, preserveUnknownFields: true } };
  const found = codes(verify(live, current(specOf({ size: { type: 'integer', default: 1 } }))));
  assert.equal([found.includes('update-refused'), found.includes('field-pruned')], [true, false]);
});

test('a sample that is in the tree too counts once, and the others there still count', () => {
  const directory = scratch({
    'crd.yaml': toYaml(beta(specOf({}))),
    'named.yaml': toYaml(widget({ spec: { token: 'a' } })),
    'other.yaml': toYaml(widget({ spec: { token: 'b' } })),
  });
  assert.match(cli(['--prune', '--samples', 'named.yaml', '.'], { cwd: directory }).stdout, 'samples checked: 2');
});

test('the samples of a v1 CRD that needs no edit are not called unchecked', () => {
  const directory = scratch({ 'crd.yaml': toYaml(BEFORE), 'mine.yaml': toYaml(MINE) });
  const { stdout } = cli(['--infer', '--include-v1', '--check', '--samples', 'mine.yaml', 'crd.yaml'], {
    cwd: directory,
  });
  assert.match(stdout, '1 sample checked');
  assert.not.match(stdout, 'no-object-checked');
});

test.run();
