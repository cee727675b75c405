// The library is plain modules. The command and the workers are one bundle. docs/figures.md says what each trick here buys.
import { isAscii } from 'node:buffer';
import { execFileSync } from 'node:child_process';
import { chmodSync, readFileSync, rmSync, writeFileSync } from 'node:fs';
import { basename } from 'node:path';
import { fileURLToPath } from 'node:url';
import { build, transform } from 'esbuild';
import { noticesFor } from './notices.js';

/** Most runs on one small file need none of these. Each is loaded when one of its names is first used. */
const LAZY_PACKAGES = ['re2js', 'yaml', 'semver', 'fflate', '@marcbachmann/cel-js'];
const LAZY_BUILTINS = ['node:child_process', 'node:net', 'node:zlib'];

const loadOnFirstUse = {
  name: 'load-on-first-use',
  setup({ onResolve, onLoad }) {
    const filter = new RegExp(`^(${[...LAZY_PACKAGES, ...LAZY_BUILTINS].join('|')})$`);
    onResolve({ filter }, ({ path }) => ({ path, namespace: 'lazy' }));
    onLoad({ filter: /^/, namespace: 'lazy' }, async ({ path }) => {
      const file = LAZY_PACKAGES.includes(path) ? `./${basename(path)}.js` : path;
      const names = Object.keys(await import(path)).filter((name) => /^\w+$/.test(name) && name !== 'default');
      const getters = names.map((name) => `get ${name}() { return loadLater('${file}').${name}; }`);
      return { contents: `module.exports = { ${getters.join()} };` };
    });
  },
};

// In Node 20 each object built by spreading has a shape of its own. js-yaml's state is one, which triples its time.
const lowerSpreads = {
  name: 'lower-spreads',
  setup({ onLoad }) {
    onLoad({ filter: /js-yaml\.mjs$/ }, async ({ path }) => {
      const { code } = await transform(readFileSync(path, 'utf8'), { supported: { 'object-rest-spread': false } });
      // esbuild's own helper copies property descriptors, which is slow where there are many small documents.
      return { contents: code.replace(/(?<=^var __spreadProps = ).*/m, 'Object.assign;') };
    });
  },
};

const keepImportOutside = {
  name: 'keep-import-outside',
  setup({ onResolve }) {
    onResolve({ filter: /\/import-module\.js$/ }, () => ({ path: './import-module.js', external: true }));
  },
};

const COMMON = {
  bundle: true,
  // Names stay, so that a stack trace can be read.
  minifyWhitespace: true,
  lineLimit: 200,
  platform: 'node',
  format: 'cjs',
  target: 'node20',
  metafile: true,
  logLevel: 'warning',
};

rmSync('dist', { recursive: true, force: true });

const tsc = fileURLToPath(new URL('bin/tsc', import.meta.resolve('typescript/package.json')));
execFileSync(process.execPath, [tsc], { stdio: 'inherit' });
for (const path of ['dist/src/cli', 'dist/package.json']) rmSync(path, { recursive: true });

const parts = await build({
  ...COMMON,
  outdir: 'dist/bin',
  entryPoints: {
    'crd-migrate': 'src/cli/launch.cts',
    'crd-migrate-worker': 'src/cli/launch.cts',
    'import-module': 'src/cli/import-module.ts',
    ...Object.fromEntries(LAZY_PACKAGES.map((name) => [basename(name), name])),
  },
});
const bundle = await build({
  ...COMMON,
  outfile: 'dist/bin/bundle.js',
  entryPoints: ['src/cli/bundle.ts'],
  plugins: [loadOnFirstUse, lowerSpreads, keepImportOutside],
  define: { 'import.meta.url': 'moduleUrl' },
  banner: {
    js: "(function (module, require, __filename) { 'use strict'; const loadLater = require, moduleUrl = require('node:url').pathToFileURL(__filename).href;",
  },
  footer: { js: '})' },
});
if (!isAscii(readFileSync('dist/bin/bundle.js')))
  throw new Error('a regular expression has a character that needs an escape');
writeFileSync('dist/bin/package.json', '{ "type": "commonjs" }\n');
const inputs = [parts, bundle].flatMap(({ metafile }) => Object.keys(metafile.inputs));
writeFileSync('dist/bin/THIRD-PARTY-NOTICES.txt', noticesFor(inputs));
chmodSync('dist/bin/crd-migrate.js', 0o755);

// The cache holds the functions that have run, so it is made from a run.
execFileSync(process.execPath, ['dist/bin/crd-migrate.js', 'examples/crontab/crd.yaml'], {
  env: { ...process.env, CRD_MIGRATE_WRITE_CODE_CACHE: '1' },
  stdio: 'ignore',
});
