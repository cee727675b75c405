import { spawn, spawnSync } from 'node:child_process';
import { once } from 'node:events';
import { closeSync, existsSync, openSync, readFileSync, renameSync, writeFileSync } from 'node:fs';
import { join } from 'node:path';
import { text } from 'node:stream/consumers';
import { migrate } from '../../src/index.ts';
import { beta, codes, toYaml } from '../support/crds.js';
import { BIN, cli, committed, contents, copyOf, git, scratch } from '../support/files.js';
import { assert, suite } from '../support/suite.js';

const test = suite('the command');

const crd = toYaml({ ...beta(undefined, { subresources: { status: {} } }), status: {} });
const migrated = migrate(crd).text;
const invalid = toYaml(beta({ $ref: 'a' }));
const bulky = (index) => toYaml(beta({ description: `${index} ${'word '.repeat(40_000)}` }));

test('a file or standard input goes to standard output, and findings aside', () => {
  for (const run of [
    cli(['a.yaml'], { cwd: scratch({ 'a.yaml': crd }) }),
    cli(['-'], { input: crd }),
    cli(['-'], { input: Buffer.from(`\uFEFF${crd}`, 'utf16le') }),
  ]) {
    assert.equal([run.status, run.stdout], [0, migrated]);
    assert.match(run.stderr, /^(a\.yaml|-):14:1 note generated-field-removed [^\n]*\n$/);
  }
});

test('input with no CRD passes through, with a note', () => {
  const { status, stdout, stderr } = cli(['-'], { input: 'a: 1\n' });
  assert.equal([status, stdout, stderr], [0, 'a: 1\n', '- note no-crd there is no CRD in this input\n']);
});

test('an error leaves standard output empty', () => {
  const { status, stdout, stderr } = cli(['-'], { input: `${crd}---\n${invalid}` });
  assert.equal([status, stdout], [1, '']);
  assert.match(stderr, /-:\d+:\d+ error invalid-crd .*\$ref/);
});

test('a directory is only reported on, until --write', () => {
  const cwd = scratch({ 'a.yaml': crd });
  assert.match(cli(['.'], { cwd }).stdout, 'would migrate a.yaml');
  assert.equal(
    [['.'], ['--check', '.'], ['--check', 'a.yaml'], ['--write', '.'], ['--check', '.']].map(
      (args) => cli(args, { cwd }).status,
    ),
    [0, 1, 1, 0, 0],
  );
  assert.equal(contents(cwd), { 'a.yaml': migrated });
});

for (const [args, message] of [
  [['--nope', '.'], /unknown option/],
  [['--exact', '--prune', '.'], /exclude each other/],
  [['--check', '--write', '.'], /--check writes nothing/],
  [['--format', 'xml', '.'], /choices are text/],
  [['--allow', 'field-prunned', '.'], /did you mean field-pruned/],
  [['--transform', 'missing.js', '.'], /cannot load the transform/],
  [['--samples', 'missing.yaml', '.'], /no such file/],
  [['--write', '-'], /standard input/],
  [['missing.yaml'], /missing\.yaml error unreadable .*no such file/],
  [['verify', 'one'], /two paths/],
  [['verify', '.', '.'], /no CRD in/],
  [['verify', '--against', 'HEAD'], /not in a git work tree/],
  [['explain', 'nothing'], /no finding/],
  [[], /Usage:/],
]) {
  test(`exit 2 with a message: ${args.join(' ')}`, () => {
    const { status, stdout, stderr } = cli(args, { cwd: scratch() });
    assert.is(status, 2);
    assert.match(stdout + stderr, message);
    assert.not.match(stderr, /\n\s+at /);
  });
}

test('git applies the patch, and gets what --write writes', () => {
  const files = {
    ...contents('test/fixtures/kustomize/pruning-switched-on/before'),
    'a b/é"\n.yaml': crd.trimEnd(),
    'crlf.yaml': crd.replaceAll('\n', '\r\n'),
  };
  const [patched, written] = [committed(scratch(files)), scratch(files)];
  const patch = join(scratch(), 'change.patch');
  writeFileSync(patch, cli(['--diff', '.'], { cwd: patched }).stdout);
  git(patched, 'apply', '--whitespace=nowarn', patch);
  cli(['--write', written]);
  assert.equal(contents(patched), contents(written));
  assert.is(Object.keys(contents(written)).length, Object.keys(files).length + 1);
});

test('JSON mirrors the library', () => {
  assert.equal(JSON.parse(cli(['--format', 'json', '-'], { input: crd }).stdout), {
    version: 1,
    files: [{ path: '-', ...migrate(crd), crds: 1 }],
    inputs: { read: 1, unread: 0, ignored: [] },
    kubeVersion: '1.34',
  });
});

test('workers give the results of one process, in the same order', () => {
  const files = Object.fromEntries(
    Array.from({ length: 24 }, (_, index) => [`${index}.yaml`, index % 5 === 0 ? invalid : bulky(index)]),
  );
  const [many, one] = [1, 2].map(() =>
    scratch({ ...files, 'idle.mjs': 'export default { name: "idle", run: () => [] };' }),
  );
  const run = (cwd, ...args) => cli(['--write', '--format', 'json', ...args, '.'], { cwd }).stdout;
  assert.is(run(many), run(one, '--transform', 'idle.mjs'));
  assert.is(contents(many)['7.yaml'], migrate(files['7.yaml']).text);
});

test('the jobs of workers that die are done all the same', () => {
  const files = Object.fromEntries(Array.from({ length: 16 }, (_, index) => [`${index}.yaml`, bulky(index)]));
  const killer = `require('node:diagnostics_channel').subscribe('child_process', ({ process: child }) =>
    child.on('message', () => child.kill('SIGKILL')));`;
  const node = ['--require', join(scratch({ 'kill.cjs': killer }), 'kill.cjs')];
  const cwd = scratch(files);
  assert.match(cli(['--write', '.'], { cwd, node }).stdout, '16 files migrated');
  assert.is(contents(cwd)['15.yaml'], migrate(files['15.yaml']).text);
});

test("a user's transform that throws leaves the file whole", () => {
  const cwd = scratch({ 'a.yaml': crd, 'bad.mjs': 'export default { name: "bad", run() { throw "no luck"; } };' });
  const { status, stdout } = cli(['--write', '--transform', 'bad.mjs', 'a.yaml'], { cwd });
  assert.equal([status, contents(cwd)['a.yaml']], [2, crd]);
  assert.match(stdout, 'the transform "bad" failed: no luck');
});

test('Ctrl-C stops between files, with a message', () => {
  const cwd = scratch({
    'a.yaml': crd,
    'b.yaml': `${crd}#\n`,
    'c.yaml': `${crd}##\n`,
    'stop.mjs': 'export default { name: "stop", run: () => (process.kill(process.pid, "SIGINT"), []) };',
  });
  const { status, stderr } = cli(['--write', '--transform', 'stop.mjs', '.'], { cwd });
  assert.equal([status, Object.keys(contents(cwd)).length, contents(cwd)['c.yaml']], [130, 4, `${crd}##\n`]);
  assert.match(stderr, /^crd-migrate: interrupted/);
});

test('a reader that goes away is no crash', async () => {
  const child = spawn(process.execPath, [BIN, '-']);
  child.stdout.destroy();
  child.stdin.end(bulky(0));
  assert.equal(await Promise.all([text(child.stderr), once(child, 'exit')]), ['', [0, null]]);
});

test('a full disk gives a message, and leaves the file whole', () => {
  const cwd = scratch({ 'a.yaml': bulky(0) });
  const { status, stdout } = spawnSync(
    'sh',
    ['-c', 'trap "" XFSZ; ulimit -f 8; exec "$0" "$1" --write .', process.execPath, BIN],
    { cwd, encoding: 'utf8' },
  );
  assert.equal([status, contents(cwd)], [2, { 'a.yaml': bulky(0) }]);
  assert.match(stdout, 'write-failed not written: file too large');
  if (!existsSync('/dev/full')) return;
  const full = openSync('/dev/full', 'w');
  const printed = cli(['a.yaml'], { cwd, stdio: ['ignore', full, 'pipe'] });
  closeSync(full);
  assert.equal(
    [printed.status, printed.stderr],
    [2, 'crd-migrate: cannot write the output: no space left on device\n'],
  );
});

test('verify pairs directories by name, wherever a CRD has moved', () => {
  const before = scratch({ 'a.yaml': crd });
  assert.is(cli(['verify', before, scratch({ 'sub/b.yaml': migrated })]).status, 0);
  assert.match(cli(['verify', before, scratch()]).stdout, 'crd-missing');
});

test('verify --against passes a migration and a move, and fails a dropped subresource', () => {
  const cwd = copyOf('examples/chart');
  writeFileSync(join(cwd, 'a.yaml'), crd);
  committed(cwd);
  const check = () =>
    JSON.parse(cli(['verify', '--against', 'HEAD', '--format', 'json'], { cwd }).stdout).files.map((file) =>
      [file.path, file.status, ...codes(file, 'error')].join(' '),
    );
  assert.equal(check(), []);
  cli(['--write', '.'], { cwd });
  renameSync(join(cwd, 'a.yaml'), join(cwd, 'b.yaml'));
  const template = join(cwd, 'templates/worker-crd.yaml');
  writeFileSync(template, readFileSync(template, 'utf8').replace(/ *status: \{\}\n/, ''));
  assert.equal(check(), [
    'crds/queue.yaml verified',
    'templates/worker-crd.yaml blocked status-subresource-changed',
    'b.yaml verified',
  ]);
  assert.match(cli(['verify', '--against', 'HEAD', 'typo'], { cwd }).stderr, 'neither in the working tree');
  writeFileSync(join(cwd, 'ops.yaml'), '- {op: remove, path: /spec/versions/0/subresources}\n');
  assert.match(cli(['verify', '--against', 'HEAD'], { cwd }).stdout, 'ops.yaml warning patch-not-verified');
  assert.match(cli(['verify', '--against=--output=x'], { cwd }).stderr, 'no such revision');
});

test('a changed kustomize patch gets one warning, not one for each side', () => {
  const cwd = scratch({ 'crd.yaml': crd, 'ops.yaml': '- {op: remove, path: /spec/versions/0/subresources}\n' });
  committed(cwd);
  writeFileSync(join(cwd, 'ops.yaml'), '- {op: remove, path: /spec/versions/1/subresources}\n');
  const { files } = JSON.parse(cli(['verify', '--against', 'HEAD', '--format', 'json'], { cwd }).stdout);
  assert.equal(
    files[0].findings.map(({ code }) => code),
    ['patch-not-verified'],
  );
});

test.run();
