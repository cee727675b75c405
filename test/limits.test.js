import { migrate, migrateCrd, verify } from '../src/index.ts';
import { beta, codes, schemaOf, toYaml, widget, XP } from './support/crds.js';
import { cli, scratch } from './support/files.js';
import { assert, suite } from './support/suite.js';

const test = suite('hostile files');

const repeated = (count, make) => Array.from({ length: count }, (_, index) => make(index));
const head = toYaml(beta());
const pairs = repeated(24, (index) => ({
  type: 'object',
  required: [`a${index}`, `b${23 - index}`],
  properties: { [`a${index}`]: { type: 'string' } },
}));
// Go compiles this one, and re2js does not.
const hugePattern = { type: 'string', pattern: '[a-z]{1000}'.repeat(2000) };

const HOSTILE = {
  'aliases.yaml': `${head}x0: &x0 []\n${repeated(30, (index) => `x${index + 1}: &x${index + 1} [*x${index}, *x${index}, *x${index}]\n`).join('')}`,
  'deep.yaml': `${head}x: ${'['.repeat(100_000)}${']'.repeat(100_000)}\n`,
  'deep-block.yaml': `${head}x:\n${'- '.repeat(5000)}1\n`,
  'guards.yaml': `${'{{- if .Values.a }}\n'.repeat(5000)}${head}${'{{- end }}\n'.repeat(5000)}`,
  'documents.yaml': head + '---\na: 1\n'.repeat(30_000),
  'branches.yaml': toYaml(beta({ properties: { spec: { anyOf: repeated(2001, (index) => ({ minimum: index })) } } })),
  'items.yaml': `${head}x: [${'1,'.repeat(3_000_000)}]\n`,
  'pattern.yaml': toYaml(beta({ properties: { spec: hugePattern } })),
  'versions.yaml': toYaml(
    beta({}, { versions: repeated(101, (index) => ({ name: `v${index}`, served: true, storage: index === 0 })) }),
  ),
};

test('each is rejected within a 512 MB heap, and the batch goes on', () => {
  const { status, stdout } = cli(['--format', 'json', '.'], {
    cwd: scratch({ ...HOSTILE, 'z.yaml': head }),
    node: ['--max-old-space-size=512'],
  });
  const outcomes = JSON.parse(stdout).files.map((file) => [file.path, file.status, ...codes(file, 'error')].join(' '));
  assert.equal(outcomes, [
    ...Object.keys(HOSTILE)
      .toSorted()
      .map((name) => `${name} blocked limit-exceeded`),
    'z.yaml migrated',
  ]);
  assert.is(status, 2);
});

test('a oneOf with many branches that share their fields gets a verdict', () => {
  const properties = Object.fromEntries(repeated(24, (index) => [`b${index}`, {}]));
  assert.is(migrateCrd(beta({ properties: { spec: { oneOf: pairs, properties } } })).status, 'migrated');
});

test('a pattern that is too large to compile is not taken for a dead rule by the verifier', () => {
  const withSpec = (spec) => beta({ properties: { spec } });
  const result = verify(withSpec(hugePattern), migrateCrd(withSpec({ type: 'string' })).crd);
  assert.equal(codes(result, 'error'), ['limit-exceeded']);
});

test('a list as long as the limits allow gets its verdict within a 512 MB heap', () => {
  const cwd = scratch({ 'old.yaml': toYaml(beta({ example: 'LIST' })).replace('LIST', `[${'1,'.repeat(990_000)}1]`) });
  const options = { cwd, node: ['--max-old-space-size=512'] };
  assert.match(cli(['old.yaml'], options).stderr, 'larger than the 1.5 MiB that etcd takes');
  assert.is(cli(['verify', '--breaking', 'old.yaml', 'old.yaml'], options).status, 0);
});

test('many required fields all get their finding, and the first ones a counterexample', () => {
  const properties = Object.fromEntries(repeated(600, (index) => [`p${index}`, { properties: { a: {} } }]));
  const { findings } = migrateCrd(beta({ required: Object.keys(properties), properties }));
  assert.is(findings.length, 600);
  assert.ok(findings[0].witness);
  assert.ok(findings.filter(({ witness }) => witness).length < 100);
});

test('a sample that JSON cannot hold gives a finding', () => {
  const cyclic = widget({});
  cyclic.spec = cyclic;
  const list = { kind: 'List', items: [cyclic] };
  list.items.push(list);
  for (const [sample, cause] of [
    [widget({ spec: { size: 1n } }), /BigInt/],
    [cyclic, /holds itself/],
    [list, /holds itself/],
  ]) {
    for (const { status, findings } of [
      migrate(head, { samples: [sample] }),
      verify(head, migrate(head).text, { samples: [sample] }),
    ]) {
      assert.is(status, 'blocked');
      assert.match(findings[0].message, cause);
    }
  }
  assert.match(migrateCrd(beta({ maximum: 1n })).findings[0].message, /BigInt/);
});

test('a thousand honest uses of an anchor pass', () => {
  const uses = repeated(1000, (index) => `        p${index}: *text\n`).join('');
  assert.is(
    migrate(
      `${head}  validation:\n    openAPIV3Schema:\n      properties:\n        first: &text {type: string}\n${uses}`,
    ).status,
    'migrated',
  );
});

test('properties named like those of every object are ordinary', () => {
  const names = ['__proto__', 'constructor', 'prototype', 'toString', '__wrapped__'];
  const properties = (schema) => JSON.stringify(Object.fromEntries(names.map((name) => [name, schema])));
  const crd = beta({ required: names, properties: JSON.parse(properties({ type: 'object' })) });
  assert.is(JSON.stringify(schemaOf(migrateCrd(crd).crd).properties), properties({ type: 'object', ...XP }));
  assert.is(migrate(JSON.stringify(crd)).text.includes(properties({ type: 'object', ...XP })), true);
  const pruned = migrateCrd(crd, { skip: ['preserve-unknown-fields'] }).findings.filter(({ witness }) => witness);
  assert.ok(names.every((name) => pruned.some(({ field }) => field === `.${name}`)));
  assert.equal(Object.keys(Object.prototype), []);
});

test.run();
