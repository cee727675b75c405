import { spawnSync } from 'node:child_process';
import { rmSync, truncateSync, writeFileSync } from 'node:fs';
import { join } from 'node:path';
import { migrate, verify } from '../../src/index.ts';
import { beta, codes, current, fromYaml, INT_OR_STRING, schemaOf, toYaml, withSpec } from '../support/crds.js';
import { BIN, cli, committed, git, scratch } from '../support/files.js';
import { assert, suite } from '../support/suite.js';

const test = suite('what was not read or compared never passes');

const old = toYaml(beta({ type: 'object' }, { subresources: { status: {} } }));
const migrated = migrate(old).text;
const withoutStatus = migrated.replace(/ +subresources:\n.*\n/, '');
const bash = (script, cwd) =>
  spawnSync('bash', ['-c', script.replaceAll('crd-migrate', `node '${BIN}'`)], { cwd, encoding: 'utf8' });
const toMigrate = (cwd) =>
  Array.from(cli(['--check', '.'], { cwd }).stdout.matchAll(/^would migrate (.*)/gm), ([, path]) => path);

test('pipes are read like files', () => {
  const cwd = scratch({ old, migrated, withoutStatus });
  assert.match(bash('crd-migrate --check <(cat old) <(cat old)', cwd).stdout, '2 files to migrate');
  assert.match(bash('crd-migrate verify <(cat old) <(cat migrated)', cwd).stdout, '1 file verified; 1 CRD compared');
  assert.is(bash('crd-migrate verify <(cat old) <(cat withoutStatus)', cwd).status, 1);
  assert.match(bash('crd-migrate --write <(cat old)', cwd).stdout, 'not written: it is a pipe');
});

test('standard input is either side of a comparison, and never both', () => {
  const cwd = scratch({ old, withoutStatus });
  assert.is(cli(['verify', '-', 'withoutStatus'], { cwd, input: old }).status, 1);
  assert.is(cli(['verify', 'old', '-'], { cwd, input: withoutStatus }).status, 1);
  assert.match(cli(['verify', '-', '-'], { cwd, input: old }).stderr, 'only one of the two sides');
});

test('a CRD in a script is found however far its kind is from its apiVersion', () => {
  const [first, second, ...rest] = old.trimEnd().split('\n');
  const script = ['#!/bin/sh', "kubectl apply -f - <<< '", first, ...rest, ...Array(200).fill('  # more'), second, "'"];
  assert.match(
    cli(['--check', '.'], { cwd: scratch({ 'a.sh': script.join('\n') }) }).stdout,
    'a.sh:3:1 error embedded-crd',
  );
});

test('the files are those that git sees', () => {
  const cwd = committed(scratch({ 'tracked.yaml': old }));
  const files = { '.gitignore': 'tracked.yaml\nbuild/\nown.yaml\n', 'a/.gitignore': '!build/\n' };
  const crds = ['a/build/b.yaml', 'build/ignored.yaml', 'inner/own.yaml'].map((name) => [name, old]);
  spawnSync('cp', ['-R', `${scratch({ ...files, ...Object.fromEntries(crds) })}/.`, cwd]);
  git(join(cwd, 'inner'), 'init', '-q');
  assert.equal(toMigrate(cwd), ['a/build/b.yaml', 'inner/own.yaml', 'tracked.yaml']);
});

test('files with no sign of a CRD do not fail a run, whatever their size or name', () => {
  const cwd = scratch({ 'a.yaml': migrated, 'big.json': '[' });
  truncateSync(join(cwd, 'big.json'), 40 * 2 ** 20);
  const latin1 = Buffer.from(join(cwd, 'café.yaml'), 'latin1');
  writeFileSync(latin1, 'a: b\n');
  assert.is(cli(['--check', '.'], { cwd }).status, 0);
  writeFileSync(latin1, old);
  writeFileSync(join(cwd, 'big.json'), old);
  truncateSync(join(cwd, 'big.json'), 501 * 2 ** 20);
  assert.match(cli(['--check', '.'], { cwd }).stdout, /its name is not UTF-8[^]*big\.json error limit-exceeded/);
  rmSync(latin1);
});

for (const name of ['crd.yaml.tmpl', 'crd.in', 'crd.YAML', 'crd']) {
  test(`--against compares ${name}`, () => {
    const cwd = committed(scratch({ [name]: migrated }));
    writeFileSync(join(cwd, name), withoutStatus);
    assert.match(cli(['verify', '--against', 'HEAD'], { cwd }).stdout, /status-subresource-changed[^]*1 CRD compared/);
  });
}

test('--against fails where the old side cannot be read', () => {
  const cwd = committed(scratch({ 'a.yaml': `${migrated}a: [\n` }));
  writeFileSync(join(cwd, 'a.yaml'), withoutStatus);
  const { status, stdout } = cli(['verify', '--against', 'HEAD'], { cwd });
  assert.equal([status, /unreadable in HEAD, line \d+/.test(stdout)], [2, true]);
});

test('--against sees a file that git was told to overlook, to forget, or that came from outside the paths', () => {
  const after = (change, paths = []) => {
    const cwd = committed(scratch({ 'a.yaml': migrated }));
    writeFileSync(join(cwd, 'a.yaml'), withoutStatus);
    bash(change, cwd);
    return cli(['verify', '--against', 'HEAD', ...paths], { cwd }).stdout;
  };
  assert.match(after('git update-index --assume-unchanged a.yaml'), 'status-subresource-changed');
  assert.match(after('git rm -qf --cached a.yaml; echo a.yaml > .gitignore'), 'crd-missing');
  assert.match(after('mv a.yaml b.yaml', ['b.yaml']), 'status-subresource-changed');
});

test('a template is compared with the helpers of its own side', () => {
  const template = toYaml(current(withSpec({ type: 'integer', maximum: 1 }))).replace(
    ': 1\n',
    ': {{ include "most" . }}\n',
  );
  const helpers = (most) => `{{ define "most" }}${most}{{ end }}`;
  const cwd = committed(
    scratch({ 'Chart.yaml': 'name: a', 'templates/a.yaml': template, 'templates/_a.tpl': helpers(9) }),
  );
  writeFileSync(join(cwd, 'templates/_a.tpl'), helpers(5));
  assert.match(cli(['verify', '--against', 'HEAD'], { cwd }).stdout, 'value-refused');
});

test('a CRD that a template computes is not compared, and fails', () => {
  const computed = (name) => `${migrated}  {{- include "${name}" . | nindent 2 }}\n`;
  assert.equal(codes(verify(computed('a'), computed('b'))), ['not-compared', 'not-compared']);
});

test('of two CRDs with one name, the last counts', () => {
  assert.equal(codes(verify(migrated, `${migrated}---\n${withoutStatus}`)), ['status-subresource-changed']);
});

test('a v1 CRD with a stray v1beta1 key loses the key, and goes on pruning', () => {
  const root = { type: 'object', properties: { spec: { type: 'object' } } };
  const result = migrate(toYaml(current(root, {}, { validation: { openAPIV3Schema: { required: ['a'] } } })));
  assert.equal(fromYaml(result.text), [current(root)]);
  assert.equal(codes(result), ['half-migrated', 'ignored-key']);
});

test('a repair that has to guess says that pruning is off', () => {
  const result = migrate(toYaml(current({ properties: { spec: { type: 'object' } } })));
  assert.is(schemaOf(fromYaml(result.text)[0])['x-kubernetes-preserve-unknown-fields'], true);
  assert.equal(codes(result, 'warning'), ['pruning-off']);
});

test('between two v1 CRDs, a string that becomes int-or-string is no quantity', () => {
  const withImage = (image) => current(withSpec({ type: 'object', properties: { image } }));
  assert.equal(codes(verify(withImage({ type: 'string' }), withImage(INT_OR_STRING)), 'error'), ['value-accepted']);
});

test('ytt code is no comment', () => {
  assert.equal(codes(migrate(old.replace('  subresources:', '  #@ if/end data.values.status:\n  subresources:'))), [
    'template-blocked',
  ]);
});

test('--released excuses nothing where the release cannot be read', () => {
  const bounded = (maximum) => toYaml(current(withSpec({ type: 'integer', maximum })));
  const cwd = committed(scratch({ 'crd.yaml': `${bounded(9)}status: [\n` }));
  git(cwd, 'tag', 'v1.0.0');
  writeFileSync(join(cwd, 'crd.yaml'), bounded(9));
  writeFileSync(join(committed(cwd), 'crd.yaml'), bounded(5));
  const { status, stdout } = cli(['verify', '--breaking', '--against', 'HEAD', '--released', 'v*'], { cwd });
  assert.is(status, 1);
  assert.match(stdout, /^BREAKING .*maximum 5/m);
});

test('validate fails on files that hold no object', () => {
  const { status, stderr } = cli(['validate', '.'], { cwd: scratch({ 'values.yaml': 'a: 1\n' }) });
  assert.is(status, 2);
  assert.match(stderr, 'there is no object in .');
});

test.run();
