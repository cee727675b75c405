import { createHash } from 'node:crypto';
import { symlinkSync, writeFileSync } from 'node:fs';
import { hostname } from 'node:os';
import { join } from 'node:path';
import { migrate } from '../../src/index.ts';
import { beta, toYaml } from '../support/crds.js';
import { cli, cliLater, contents, copyOf, scratch } from '../support/files.js';
import { assert, suite } from '../support/suite.js';

const test = suite('where writes land');

const old = toYaml(beta());
const migrated = migrate(old).text;
const other = old.replaceAll('idget', 'heel');
const hashOf = (text) => createHash('sha1').update(text).digest('base64');
const journal = (...files) => JSON.stringify({ version: 1, files });

function assertRefused(cwd, args, message) {
  const before = contents(cwd);
  const { status, stdout, stderr } = cli(args, { cwd });
  assert.match(stdout + stderr, message);
  assert.is(status, 2);
  assert.equal(contents(cwd), before);
}

test('an output directory never replaces an input', () => {
  const cwd = scratch({ 'a.yaml': old, 'out/a.yaml': other });
  symlinkSync('out', join(cwd, 'link'));
  for (const args of [
    ['out', 'a.yaml', 'out/a.yaml'],
    ['link', 'a.yaml', 'out/a.yaml'],
    ['out', '.'],
  ])
    assertRefused(cwd, ['--out-dir', ...args], 'which is an input');
  assertRefused(scratch({ 'in/a.yaml': old, 'in/in/a.yaml': other }), ['--out-dir', '.', 'in'], 'which is an input');
});

test('a link does not lead a write out of the run or the output directory', () => {
  const cwd = scratch({ 'repo/keep': '', 'out/keep': '', 'outside/a.yaml': old, 'in/a.yaml': old });
  symlinkSync('../outside/a.yaml', join(cwd, 'repo/a.yaml'));
  symlinkSync('../outside/a.yaml', join(cwd, 'out/a.yaml'));
  assertRefused(cwd, ['--write', 'repo'], 'outside this run');
  assertRefused(cwd, ['--out-dir', 'out', 'in'], 'outside the output directory');
});

test('a journal does not reach outside the run', () => {
  const cwd = scratch({
    'repo/a.crd-migrate-journal': journal({ path: '../outside/a' }),
    'outside/a': 'mine',
    'outside/a.crd-migrate-new': 'theirs',
  });
  assertRefused(cwd, ['--write', 'repo'], 'outside this run');
});

test('a journal whose staged files are gone passes only if its files are finished', () => {
  for (const entry of [{}, { written: hashOf(migrated) }]) {
    const left = { 'a.yaml.crd-migrate-journal': journal({ path: 'a.yaml', expected: hashOf(old), ...entry }) };
    assertRefused(scratch({ ...left, 'a.yaml': old }), ['--write', '.'], 'its new content is gone');
    const cwd = scratch({ ...left, 'a.yaml': migrated });
    assert.is(cli(['--write', '.'], { cwd }).status, 0);
    assert.equal(contents(cwd), { 'a.yaml': migrated });
  }
});

test('a file that another run is writing is left to it, and a dead run holds nothing', () => {
  const lockedBy = (pid) => scratch({ 'a.yaml': old, 'a.yaml.crd-migrate-lock': `${pid} ${hostname()}` });
  assertRefused(lockedBy(process.pid), ['--write', '.'], 'another run is writing it');
  const cwd = lockedBy(cli(['--version']).pid);
  assert.is(cli(['--write', '.'], { cwd }).status, 0);
  assert.equal(contents(cwd), { 'a.yaml': migrated });
});

test('two runs at once do not split a unit', async () => {
  const patch = {
    apiVersion: 'apiextensions.k8s.io/v1beta1',
    kind: 'CustomResourceDefinition',
    metadata: beta().metadata,
    spec: { scope: 'Cluster' },
  };
  const overlays = Array.from({ length: 40 }, (_, index) => [
    [`overlay${index}/kustomization.yaml`, toYaml({ resources: ['../base'], patches: [{ path: 'patch.yaml' }] })],
    [`overlay${index}/patch.yaml`, toYaml(patch)],
  ]);
  const files = {
    'base/a.yaml': old,
    'base/kustomization.yaml': 'resources: [a.yaml]\n',
    ...Object.fromEntries(overlays.flat()),
  };
  const write = (cwd) => cliLater(['--no-build', '--write', '.'], { cwd });
  const alone = scratch(files);
  await write(alone);
  for (let round = 0; round < Number(process.env.RACES ?? 3); round++) {
    const cwd = scratch(files);
    const runs = await Promise.all([write(cwd), write(cwd)]);
    assert.ok(runs.some(({ status }) => status === 0));
    assert.equal(contents(cwd), contents(alone));
  }
});

test('a run that is killed at any rename is finished by the next', () => {
  const clean = copyOf('examples/kustomize');
  cli(['--no-build', '--write', clean]);
  const [before, after] = [contents('examples/kustomize'), contents(clean)];
  const killer = join(scratch(), 'kill.cjs');
  for (const renames of [0, 1, 3, 6]) {
    writeFileSync(
      killer,
      `const fs = require('fs'), { renameSync } = fs; let left = ${renames};
      fs.renameSync = (...names) => (left-- === 0 ? process.kill(process.pid, 'SIGKILL') : renameSync(...names));`,
    );
    const directory = copyOf('examples/kustomize');
    assert.is(cli(['--no-build', '--write', directory], { node: ['--require', killer] }).signal, 'SIGKILL');
    for (const name of Object.keys(before))
      assert.ok([before[name], after[name]].includes(contents(directory)[name]), name);
    assert.is.not(cli(['--check', directory]).status, 0);
    assert.is(cli(['--no-build', '--write', directory]).status, 0);
    assert.equal(contents(directory), after);
  }
});

test.run();
