import { spawnSync } from 'node:child_process';
import { cpSync, mkdirSync, readFileSync, symlinkSync } from 'node:fs';
import { join, resolve } from 'node:path';
import * as library from '../../src/index.ts';
import * as transforms from '../../transforms/index.ts';
import { cli, committed, copyOf, scratch } from '../support/files.js';
import { assert, suite } from '../support/suite.js';

// Everything here passed on 908c0b6 or 2812ef6. Add to it with each release, and take nothing away.
const test = suite('what is released keeps working');

const released = JSON.parse(readFileSync('test/fixtures/released/names.json', 'utf8'));
const missing = (wanted, present) => wanted.filter((name) => !present.includes(name));

test('exports and transform names', () => {
  assert.equal(missing(released.library, Object.keys(library)), []);
  assert.equal(missing(released.transformExports, Object.keys(transforms)), []);
  assert.is(library.migrate('', { skip: released.transforms }).status, 'unchanged');
});

test('finding codes, and which of them can be allowed', () => {
  assert.equal(missing(released.codes, cli(['explain']).stdout.split(/\s+/)), []);
  assert.is(library.migrate('', { allow: released.allowableCodes }).status, 'unchanged');
});

test('a typed program compiles and runs', () => {
  const cwd = scratch({ 'package.json': '{"type":"module"}' });
  cpSync('test/fixtures/released/program.ts', join(cwd, 'program.ts'));
  cpSync('examples/crontab', join(cwd, 'crontab'), { recursive: true });
  mkdirSync(join(cwd, 'node_modules'));
  symlinkSync(resolve(), join(cwd, 'node_modules/crd-migrate'));
  const flags = ['--strict', '--module', 'nodenext', '--target', 'es2022', '--lib', 'es2022,dom'];
  const compiled = spawnSync(resolve('node_modules/.bin/tsc'), [...flags, 'program.ts'], { cwd, encoding: 'utf8' });
  assert.equal([compiled.status, compiled.stdout], [0, '']);
  const { stdout, stderr } = spawnSync(process.execPath, ['program.js'], { cwd, encoding: 'utf8' });
  assert.is(stderr, '');
  assert.equal(JSON.parse(stdout), {
    statuses: ['migrated', 'migrated', 'verified', 'migrated', 'verified'],
    metadata: { name: 'widgets.example.com', labels: { c: 'prune' } },
    severities: ['warning'],
    witness: true,
    hasDiff: true,
    hasProgress: true,
    operations: ['move', 'set', 'set', 'set'],
    hasSteps: true,
  });
});

const SHARED = '--samples crontab/objects.yaml --allow field-kept --exclude chart --verbose';
const V1 = /apiextensions\.k8s\.io\/v1\n/;

for (const [line, status, output] of [
  ['crontab/crd.yaml', 0, V1],
  ['-', 0, V1],
  ['--version', 0, /^\d+\.\d+\.\d+\n$/],
  ['--help', 0, /^Usage: /],
  ['--check crontab', 1, /crontab\/crd\.yaml/],
  ['--diff crontab', 0, /^diff --git a\/crontab\/crd\.yaml/],
  [`--exact ${SHARED} --write .`, 0, /migrated/],
  ['--prune --quantity image --pin-pruning --skip api-approval --out-dir out crontab', 0, /migrated/],
  ['--transform idle.mjs --format text crontab/crd.yaml', 0, V1],
  ['--check --format github crontab', 1, /^::error file=crontab\/crd\.yaml/],
  ['--format markdown crontab', 0, /^## crd-migrate/],
  ['--skip preserve-unknown-fields crontab/crd.yaml', 1, /^$/],
  ['missing.yaml', 2, /unreadable/],
  [`verify --exact ${SHARED} crontab/crd.yaml crontab/by-hand.yaml`, 1, /status-subresource-changed/],
  ['verify --prune --format markdown crontab/by-hand.yaml crontab/by-hand.yaml', 0, /verified/],
  ['verify --against HEAD crontab', 0, /No CRD changed/],
  ['explain field-pruned', 0, /^field-pruned \(error\)/],
]) {
  test(`crd-migrate ${line}`, () => {
    const cwd = copyOf('examples');
    cpSync(scratch({ 'idle.mjs': 'export default { name: "idle", run: () => [] };' }), cwd, { recursive: true });
    const run = cli(line.split(' '), { cwd: committed(cwd), input: readFileSync('examples/crontab/crd.yaml') });
    assert.is(run.status, status, run.stderr);
    assert.match(run.stdout, output);
  });
}

test('JSON fields', () => {
  const run = (...args) => JSON.parse(cli([...args, '--format', 'json'], { cwd: 'examples/crontab' }).stdout);
  const { version, files } = run('verify', 'crd.yaml', 'by-hand.yaml');
  const pruned = files[0].findings.find(({ code }) => code === 'field-pruned');
  assert.equal([version, files[0].path, files[0].status], [1, 'by-hand.yaml', 'blocked']);
  const fields = 'code severity message line column crd version field witness outcome'.split(' ');
  assert.equal(missing(fields, Object.keys(pruned)), []);
  assert.match(run('crd.yaml').files[0].text, V1);
  assert.match(run('--diff', 'crd.yaml').files[0].diff, /^diff --git/);
});

test.run();
