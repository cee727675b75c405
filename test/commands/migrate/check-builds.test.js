import { chmodSync, existsSync, readFileSync, symlinkSync } from 'node:fs';
import { join } from 'node:path';
import { beta, codes, toYaml } from '../../support/crds.js';
import { cli, contents, scratch } from '../../support/files.js';
import { assert, suite } from '../../support/suite.js';

// The programs here are stand-ins, which record their calls. The cluster suite has the real ones.
const test = suite('the build check');

const old = toYaml(beta());
const project = (kustomization = {}, files = {}) => ({
  'crd.yaml': old,
  'kustomization.yaml': toYaml({ resources: ['crd.yaml'], ...kustomization }),
  ...files,
});
const chart = { 'Chart.yaml': 'apiVersion: v2\nname: a\nversion: 1.0.0\n', 'crd.yaml': old };

/** `body` has the CRD's text in `crd`, and returns what to print after it. */
function runWith(program, files, body = '', args = []) {
  const script = `#!${process.execPath}
    const fs = require('fs'), args = process.argv.slice(2), directory = args.find((arg) => arg.startsWith('/'));
    fs.appendFileSync(__dirname + '/calls', JSON.stringify({ args, kubeconfig: process.env.KUBECONFIG }) + '\\n');
    const crd = fs.readFileSync(directory + '/crd.yaml', 'utf8'), isOld = crd.includes('v1beta1');
    const other = (value) => '---\\nkind: Secret\\nmetadata: {name: a}\\ndata: {key: "' + value + '"}\\n';
    console.log(crd + ((() => { ${body} })() ?? ''));`;
  const bin = scratch({ [program]: script });
  chmodSync(join(bin, program), 0o755);
  const cwd = scratch(files);
  const { status, stdout } = cli(['--write', '--format', 'json', ...args, '.'], {
    cwd,
    env: { PATH: bin, KUBECONFIG: 'mine' },
  });
  const calls = existsSync(join(bin, 'calls')) ? readFileSync(join(bin, 'calls'), 'utf8').trim().split('\n') : [];
  const findings = JSON.parse(stdout).files.flatMap((file) => file.findings);
  return { status, findings, cwd, calls: calls.map((call) => JSON.parse(call)) };
}

test('a project is built before and after, on a copy, with no cluster', () => {
  for (const [program, command] of [
    ['kustomize', 'build'],
    ['kubectl', 'kustomize'],
  ]) {
    const { status, findings, calls, cwd } = runWith(program, project());
    assert.equal([status, findings], [0, []]);
    assert.equal(
      calls.map(({ args, kubeconfig }) => [args[0], kubeconfig]),
      [
        [command, '/dev/null'],
        [command, '/dev/null'],
      ],
    );
    assert.not.match(JSON.stringify(calls), new RegExp(`"${cwd}|--enable`));
  }
});

test('a path stays one argument, whatever is in it', () => {
  const name = '-a $(b); "c"';
  const files = Object.entries(project()).map(([file, text]) => [`${name}/${file}`, text]);
  const { status, calls } = runWith('kustomize', Object.fromEntries(files));
  assert.equal([status, calls[0].args.at(-1).endsWith(`/${name}`)], [0, true]);
});

test('another object that differs blocks the unit, and its value is not shown', () => {
  const { status, findings, cwd } = runWith('kustomize', project(), 'return other(isOld ? "first" : "second")');
  assert.equal([status, codes({ findings })], [1, ['build-differs']]);
  assert.match(findings[0].message, /Secret a differs in \.data\.key$/);
  assert.equal(contents(cwd), project());
});

test('a project that shares a file with a blocked one is checked again, with the changes that it still gets', () => {
  const other = toYaml(beta(undefined, { group: 'other.example.com' }));
  const files = {
    'shared/crd.yaml': old,
    'shared/kustomization.yaml': toYaml({ resources: ['crd.yaml'] }),
    'both/crd.yaml': other,
    'both/kustomization.yaml': toYaml({ resources: ['crd.yaml', '../shared'] }),
  };
  // The first differs once it is migrated, and the second where only one of its two files is.
  const body = `const isSharedOld = fs.readFileSync(directory + '/../shared/crd.yaml', 'utf8').includes('v1beta1');
    return other(directory.endsWith('shared') ? isOld : isOld === isSharedOld)`;
  const { status, cwd } = runWith('kustomize', files, body);
  assert.equal([status, contents(cwd)], [1, files]);
});

test('a value that a chart makes up at random is no difference', () => {
  assert.equal(runWith('helm', chart, 'return other(Math.random())').findings, []);
  assert.equal(codes(runWith('helm', chart, 'return other(isOld)')), ['build-differs']);
});

test('a result that does not build is blocked, and an original that does not is noted', () => {
  assert.equal(codes(runWith('kustomize', project(), 'if (!isOld) process.exit(1)')), ['build-differs']);
  const { status, findings } = runWith(
    'kustomize',
    project(),
    'console.error("Error: cycle detected"); process.exit(1)',
  );
  assert.equal([status, codes({ findings })], [0, ['not-built']]);
  assert.match(findings[0].message, 'it includes itself; to see its own message, run: kustomize build');
});

test('a missing program is noted once, and --no-build runs and notes nothing', () => {
  const two = Object.entries(project()).flatMap(([file, text]) => [
    [`a/${file}`, text],
    [`b/${file}`, text],
  ]);
  assert.equal(codes(runWith('helm', Object.fromEntries(two))), ['not-built']);
  const { findings, calls } = runWith('kustomize', project(), '', ['--no-build']);
  assert.equal([findings, calls], [[], []]);
});

const URL = 'https://example.invalid/a';
const inBase = (kustomization) => [
  { resources: ['crd.yaml', 'base'] },
  { 'base/kustomization.yaml': toYaml(kustomization) },
];
const builtIn = (config) => toYaml({ apiVersion: 'builtin', metadata: { name: 'a' }, ...config });

for (const [name, [kustomization, files]] of Object.entries({
  'a remote base': [{ resources: ['crd.yaml', URL] }],
  'a repository with no scheme': inBase({ Bases: ['example.invalid/org/repo//path'] }),
  'a repository over ssh': inBase({ components: ['git@example.invalid:org/repo'] }),
  'a remote patch': inBase({ patches: [{ path: URL }] }),
  'a remote file for a generator': inBase({ configMapGenerator: [{ name: 'a', files: [`key=${URL}`] }] }),
  'a remote schema': inBase({ openapi: { path: URL } }),
  'a remote file in a transformer': inBase({ transformers: [builtIn({ kind: 'PatchTransformer', path: URL })] }),
  'a chart to inflate': inBase({ helmCharts: [{ name: 'a', repo: URL }] }),
  'a plugin': inBase({
    generators: [toYaml({ apiVersion: 'example.com/v1', kind: 'Maker', metadata: { name: 'a' } })],
  }),
  'a key that is not known': inBase({ futureSources: [URL] }),
})) {
  test(`a kustomization with ${name} is never built`, () => {
    const { findings, calls } = runWith('kustomize', project(kustomization, files));
    assert.equal([calls, codes({ findings })], [[], ['not-built']]);
  });
}

test('a program in the project itself is not run', () => {
  const cwd = scratch(project());
  symlinkSync('/bin/false', join(cwd, 'kustomize'));
  assert.match(cli(['.'], { cwd, env: { PATH: '.' } }).stdout, 'neither kustomize nor kubectl is on the PATH');
});

test.run();
