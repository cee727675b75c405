import { execFileSync, spawnSync } from 'node:child_process';
import { cpSync, readFileSync, writeFileSync } from 'node:fs';
import { join, resolve } from 'node:path';
import { pathToFileURL } from 'node:url';
import { buildSync } from 'esbuild';
import { installFromCondaForge } from '../support/conda.js';
import { beta, toYaml } from '../support/crds.js';
import { freshClone, scratch } from '../support/files.js';
import { assert, suite } from '../support/suite.js';

const NODES = [
  process.execPath,
  ...['22', '24'].map((major) => join(installFromCondaForge(`node${major}`, [`nodejs=${major}`]), 'bin/node')),
];

const test = suite('the package, installed outside the checkout');
const run = (cwd, program, ...args) =>
  execFileSync(program, args, { cwd, encoding: 'utf8', stdio: ['ignore', 'pipe', 'pipe'] });
const tool = (name) => resolve('node_modules/.bin', name);

const TYPED = `import { migrate, migratePaths, type Allowance, type Finding, type Transform } from 'crd-migrate';
import { set } from 'crd-migrate/transforms';
const mine: Transform = { name: 'mine', run: () => [set(['metadata', 'labels', 'a'], 'b', 'why')] };
const result = migrate('', { transforms: [mine], allow: [] as Allowance[] });
export const text: string | Finding[] = result.status === 'blocked' ? result.findings : result.text;
export const paths: string[] = (await migratePaths([])).files.map((file) => file.path);
class Written implements Transform {
  name = 'written';
  *run(crd: Parameters<Transform['run']>[0]) {
    const schema = crd.spec.versions[0]?.schema.openAPIV3Schema;
    const type: string | undefined = schema?.items?.properties?.name?.type;
    yield set(['metadata', 'labels', 'a'], type ?? 'b');
  }
}
migrate('', { transforms: [new Written(), { name: 'inline', run: (crd) => [set(['a'], crd.spec.group)] }] });
// @ts-expect-error: the options are typed
migrate('', { exact: 'yes' });
`;
const BATCH =
  "import { migratePaths } from 'crd-migrate'; console.log((await migratePaths(['many'])).files.filter((file) => file.status === 'migrated').length);";

const BUNDLED = `import { migratePaths, validate } from 'crd-migrate';
const text = require('node:fs').readFileSync('examples/backups/crd.yaml', 'utf8');
migratePaths(['many']).then(({ files }) => console.log(files[0].status, validate(text).status));`;

// A worker that cannot start, as with a flag that this Node lacks, would only make the run slow.
const FAILS_IF_A_WORKER_ENDS = `require('node:diagnostics_channel').subscribe('child_process', ({ process: child }) =>
  child.on('exit', (code) => { if (child.spawnfile === process.execPath && code !== null) process.exit(3); }));`;

function checkOnEachNode(project) {
  // These have no node_modules above them.
  const bundles = ['cjs', 'esm'].map((format) => {
    const outfile = join(scratch(), `bundle.${format === 'cjs' ? 'cjs' : 'mjs'}`);
    const banner = {
      js: format === 'esm' ? "const require = (await import('node:module')).createRequire(import.meta.url);" : '',
    };
    buildSync({
      stdin: { contents: BUNDLED, resolveDir: project },
      bundle: true,
      platform: 'node',
      format,
      banner,
      outfile,
      logLevel: 'error',
    });
    return outfile;
  });
  const watcher = join(scratch({ 'watch.cjs': FAILS_IF_A_WORKER_ENDS }), 'watch.cjs');
  for (const node of NODES) {
    assert.match(run(project, node, 'node_modules/.bin/crd-migrate', 'many'), '20 files to migrate');
    assert.is(run(project, node, '--require', watcher, 'batch.js'), '20\n');
    for (const bundle of bundles) assert.is(run(project, node, bundle), 'migrated verified\n');
  }
}

function checkInstall(source) {
  const many = Array.from({ length: 20 }, (_, index) => [
    `many/${index}.yaml`,
    toYaml(beta({ description: `${index} ${'word '.repeat(40_000)}` })),
  ]);
  const project = scratch({
    'package.json': '{"type":"module"}',
    'typed.ts': TYPED,
    'batch.js': BATCH,
    ...Object.fromEntries(many),
  });
  cpSync('examples', join(project, 'examples'), { recursive: true });
  run(project, 'npm', 'install', '--prefer-offline', source);
  const command = (...args) => run(project, 'npx', '--no', '--', 'crd-migrate', ...args);
  assert.match(
    command('--transform', 'examples/custom-transform/team-label.js', 'examples/crontab/crd.yaml'),
    'team: platform',
  );
  assert.match(run(project, 'node', 'examples/library/migrate.js'), /^migrated\n/);
  // This much text starts workers, in the library and in the command.
  assert.is(run(project, 'node', 'batch.js'), '20\n');
  assert.is(run(project, 'node', '--input-type=module', '-e', BATCH), '20\n');
  checkOnEachNode(project);
  assert.match(command('--write', 'many'), '20 files migrated');
  assert.ok(run(project, 'npm', 'ls', '--all', '--parseable').trim().split('\n').length - 1 <= 25);
  assert.is(
    run(
      project,
      tool('tsc'),
      '--strict',
      '--module',
      'nodenext',
      '--target',
      'es2022',
      '--lib',
      'es2022,dom',
      '--typeRoots',
      resolve('node_modules/@types'),
      '--types',
      'node',
      'typed.ts',
      'examples/list-keys/migrate.ts',
    ),
    '',
  );
  assert.match(run(project, 'node', 'examples/list-keys/migrate.js'), /x-kubernetes-list-map-keys: \[port, protocol\]/);
}

test('from npm pack, which publint and attw accept', () => {
  const directory = scratch();
  const tarball = join(directory, run('.', 'npm', 'pack', '--silent', '--pack-destination', directory).trim());
  run('.', tool('publint'), '--strict', tarball);
  run('.', tool('attw'), '--profile', 'esm-only', tarball);
  checkInstall(tarball);
});

test('from a git URL', () => {
  checkInstall(`git+${pathToFileURL(freshClone()).href}`);
});

/** Only for the npm that the user runs: pacote sets that variable for the one that prepares a clone. */
const SLOW_DOWNLOAD = `const fs = require('node:fs');
const { open } = fs;
if (!process.env._PACOTE_NO_PREPARE_)
  fs.open = (path, ...rest) => String(path).includes('/zod/') ? setTimeout(open, 20, path, ...rest) : open(path, ...rest);`;

test('globally from a git URL, as pre-commit does it, while a dependency arrives slowly', () => {
  const prefix = scratch({ 'slow.cjs': SLOW_DOWNLOAD });
  const url = `git+${pathToFileURL(freshClone()).href}`;
  const { status, stderr } = spawnSync('npm', ['install', '--global', '--install-links', url], {
    cwd: prefix,
    encoding: 'utf8',
    env: { ...process.env, npm_config_prefix: prefix, NODE_OPTIONS: `--require ${join(prefix, 'slow.cjs')}` },
  });
  assert.is(status, 0, stderr);
  assert.not.match(stderr, 'TAR_ENTRY_ERROR');
  assert.match(run('.', join(prefix, 'bin/crd-migrate'), 'examples/crontab/crd.yaml'), 'apiextensions.k8s.io/v1\n');
});

test("the README's install gives a global command", () => {
  const [, install] = /```sh\n(npm ci[^`]*)```/.exec(readFileSync('README.md', 'utf8'));
  const [clone, prefix] = [freshClone(), scratch()];
  writeFileSync(join(clone, '.npmrc'), 'prefer-offline=true\n');
  execFileSync('sh', ['-ec', install], {
    cwd: clone,
    env: { ...process.env, npm_config_prefix: prefix },
    stdio: 'pipe',
  });
  assert.match(run('.', join(prefix, 'bin/crd-migrate'), 'examples/crontab/crd.yaml'), 'apiextensions.k8s.io/v1\n');
});

test.run();
