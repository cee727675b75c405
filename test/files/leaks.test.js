import { spawn, spawnSync } from 'node:child_process';
import { once } from 'node:events';
import fs, { chmodSync, existsSync, readdirSync, readFileSync, statSync, symlinkSync } from 'node:fs';
import { syncBuiltinESMExports } from 'node:module';
import { join } from 'node:path';
import { setTimeout as sleep } from 'node:timers/promises';
import { gzipSync } from 'node:zlib';
import { migrate, migratePaths } from '../../src/index.ts';
import { beta, codes, current, toYaml, XP } from '../support/crds.js';
import { BIN, cli, committed, contents, copyOf, git, scratch } from '../support/files.js';
import { change } from '../support/installs.js';
import { assert, suite } from '../support/suite.js';

const test = suite('nothing leaks, and nothing is cut short');

const crd = toYaml(beta());
const CHART = 'apiVersion: v2\nname: a\nversion: 1.0.0\n';

function withProgram(name, script) {
  const bin = scratch({ [name]: `#!/bin/sh\n${script}\n` });
  chmodSync(join(bin, name), 0o755);
  return { ...process.env, PATH: `${bin}:${process.env.PATH}` };
}

test('output that does not fit its file exits 2', () => {
  const cwd = scratch({ 'a.yaml': toYaml(beta({ description: 'word '.repeat(2000) })) });
  const { status, stderr } = spawnSync('sh', ['-c', 'ulimit -f 1; "$0" "$1" a.yaml > out', process.execPath, BIN], {
    cwd,
    encoding: 'utf8',
  });
  assert.equal([status, stderr], [2, 'crd-migrate: cannot write the output: file too large\n']);
});

test("a build's error shows no input of a generator, no dump of an object and no value of a chart", () => {
  const ofKustomize = { 'kustomization.yaml': 'resources: [crd.yaml]\n', 'crd.yaml': crd };
  const ofHelm = { 'Chart.yaml': CHART, 'values.yaml': 'a: {b: hunter2}\n', 'crds/crd.yaml': crd };
  for (const [program, files, error] of [
    ['kustomize', ofKustomize, 'loading KV pairs: env source files: [.env]: invalid key name "hunter2"'],
    ['kustomize', ofKustomize, 'missing metadata.name in object map[data:map[a:hunter2]]'],
    ['helm', ofHelm, 'execution error: hunter2 is too short'],
  ]) {
    const { stdout } = cli(['.'], {
      cwd: scratch(files),
      env: withProgram(program, `echo 'Error: ${error}' >&2; exit 1`),
    });
    assert.match(stdout, /^(?![^]*hunter2)[^]*not-built .*the original does not build \(.+\)/);
  }
});

test('a full disk leaves no lock', () => {
  const cwd = scratch({ 'a.yaml': crd });
  const { status } = spawnSync(
    'sh',
    ['-c', 'trap "" XFSZ; ulimit -f 0; "$0" "$1" --write a.yaml', process.execPath, BIN],
    { cwd },
  );
  assert.equal([status, contents(cwd)], [2, { 'a.yaml': crd }]);
});

test('an error of the parser shows no value', () => {
  for (const value of ['*hunter2', '!hunter2!a b', '!hunter2{', '&hunter2.a b'])
    assert.match(JSON.stringify(migrate(`${crd}a: ${value}\n`).findings), /^(?!.*hunter2).*unreadable/);
});

test('a result in --out-dir has the mode of its original', () => {
  const cwd = scratch({ 'in/a.yaml': crd, 'in/b.yaml': crd, 'out/b.yaml': '' });
  for (const name of ['a', 'b']) chmodSync(join(cwd, `in/${name}.yaml`), 0o600);
  cli(['--out-dir', 'out', 'in'], { cwd });
  assert.equal(
    ['a', 'b'].map((name) => statSync(join(cwd, `out/${name}.yaml`)).mode & 0o777),
    [0o600, 0o600],
  );
});

test('a hang-up during a build leaves no copy of the project, and no program running', async () => {
  const files = { 'kustomization.yaml': 'resources: [crd.yaml]\n', 'crd.yaml': toYaml(current(XP)) };
  for (const args of [['.'], ['verify', '--against', 'HEAD']]) {
    const cwd = change(committed(scratch(files)), { 'crd.yaml': crd });
    const [TMPDIR, started] = [scratch(), join(scratch(), 'started')];
    const env = {
      ...withProgram('kustomize', `echo $$ > "${started}.new"; mv "${started}.new" "${started}"; exec sleep 50`),
      TMPDIR,
    };
    const child = spawn(process.execPath, [BIN, ...args], { cwd, env, stdio: 'ignore' });
    const ended = once(child, 'exit');
    while (!existsSync(started) && child.exitCode === null) await sleep(20);
    child.kill('SIGHUP');
    assert.equal([(await ended)[0], readdirSync(TMPDIR)], [129, []]);
    const isRunning = () =>
      /^[^Z]/.test(
        spawnSync('ps', ['-o', 'stat=', '-p', readFileSync(started, 'utf8').trim()], {
          encoding: 'utf8',
        }).stdout.trim(),
      );
    for (let attempt = 0; attempt < 100 && isRunning(); attempt++) await sleep(20);
    assert.not(isRunning());
  }
});

test('a unit that is written in part says so, and the next run finishes it', async () => {
  const [directory, expected] = [copyOf('examples/kustomize'), copyOf('examples/kustomize')];
  const write = (path) => migratePaths([path], { write: true, build: false });
  const { renameSync } = fs;
  let renames = 0;
  fs.renameSync = (...args) => (++renames === 4 ? renameSync(join(directory, 'absent'), args[1]) : renameSync(...args));
  syncBuiltinESMExports();
  const { files } = await write(directory).finally(() => {
    fs.renameSync = renameSync;
    syncBuiltinESMExports();
  });
  const failure = files.flatMap(({ findings }) => findings).find(({ code }) => code === 'write-failed');
  const written = files.filter(({ status }) => status === 'migrated').map(({ path }) => path);
  assert.is(written.length, 2);
  assert.match(
    failure.message,
    `${written.join(', ')} of its unit were written, and the next run with --write finishes`,
  );
  await Promise.all([write(directory), write(expected)]);
  assert.equal(contents(directory), contents(expected));
});

test('a chart may have links to itself', () => {
  const cwd = scratch({ 'Chart.yaml': CHART, 'templates/crd.yaml': crd });
  for (const name of ['a', 'b', 'templates/c', 'templates/d']) symlinkSync('.', join(cwd, name));
  assert.is(cli(['--write', '.'], { cwd, timeout: 60_000 }).status, 0);
});

test('a stored release that unpacks to too much is over the limit', () => {
  const release = gzipSync(Buffer.alloc(33 * 2 ** 20), { level: 1 }).toString('base64');
  const stored = { apiVersion: 'v1', kind: 'ConfigMap', metadata: { labels: { owner: 'helm' } }, data: { release } };
  assert.equal(codes(migrate(JSON.stringify(stored))), ['limit-exceeded']);
});

test('a large diff has only what changed, and applies', () => {
  const properties = Object.fromEntries(Array.from({ length: 700 }, (_, index) => [`f${index}`, { type: 'string' }]));
  const other = (name) =>
    toYaml({ apiVersion: 'v1', kind: 'ConfigMap', metadata: { name }, data: { untouched: name, a: 1, b: 2, c: 3 } });
  const text = [other('a'), toYaml(beta({ properties })), other('b'), toYaml(beta({ properties })), other('c')]
    .join('---\n')
    .trimEnd();
  const cwd = committed(scratch({ 'a.yaml': text }));
  const { stdout } = cli(['--diff', 'a.yaml'], { cwd });
  assert.not.match(stdout, /^[-+].*(untouched|ConfigMap)/m);
  git(change(cwd, { patch: stdout }), 'apply', 'patch');
  assert.is(readFileSync(join(cwd, 'a.yaml'), 'utf8'), migrate(text).text);
});

test('JSON that mixes tabs and spaces is indented by depth where it moves', () => {
  const schema = { properties: { spec: { type: 'object' }, size: { type: 'integer' } } };
  const mixed = JSON.stringify(beta(schema), undefined, 2).replaceAll(/^( {4})+/gm, (indent) =>
    '\t'.repeat(indent.length / 4),
  );
  const moved = /^([ \t]*)"versions"[^]*?^\1\]/m.exec(migrate(mixed).text)[0].replaceAll('\t', '    ');
  const { versions } = JSON.parse(`{${moved}}`);
  assert.match(JSON.stringify({ spec: { versions } }, undefined, 2), moved);
});

test('an include may print the first of the labels', async () => {
  for (const space of [' ', '']) {
    const labels = `  labels:${space}{{- include "labels" . | nindent 4 }}\n    tier: a\n`;
    const cwd = scratch({
      'Chart.yaml': CHART,
      'templates/crd.yaml': crd.replace('metadata:\n', `metadata:\n${labels}`),
    });
    await migratePaths([cwd], { write: true, build: false });
    assert.is(contents(cwd)['templates/crd.yaml'], migrate(crd).text.replace('metadata:\n', `metadata:\n${labels}`));
  }
});

test.run();
