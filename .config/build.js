// One bundle serves the library, the command and their worker threads. docs/figures.md says what each trick here buys.
import { execFileSync } from 'node:child_process';
import { chmodSync, readFileSync, rmSync, writeFileSync } from 'node:fs';
import { fileURLToPath } from 'node:url';
import { build, transform } from 'esbuild';

/** Most runs on one small file need none of these. Each is loaded when one of its names is first used. */
const LAZY_PACKAGES = ['re2js', 'yaml', 'semver', 'fflate'];
const LAZY_BUILTINS = ['node:child_process', 'node:net', 'node:zlib'];

const loadOnFirstUse = {
  name: 'load-on-first-use',
  setup({ onResolve, onLoad }) {
    const filter = new RegExp(`^(${[...LAZY_PACKAGES, ...LAZY_BUILTINS].join('|')})$`);
    onResolve({ filter }, ({ path }) => ({ path, namespace: 'lazy' }));
    onLoad({ filter: /^/, namespace: 'lazy' }, async ({ path }) => {
      const file = LAZY_PACKAGES.includes(path) ? `./${path}.js` : path;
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
      return { contents: code };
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
  logLevel: 'warning',
};

/** An ES module that exports what one part of the bundle does. */
async function writeEntry(path, part) {
  const { default: bundle } = await import('../dist/bin/bundle.js');
  const names = Object.keys(bundle[part]).join(', ');
  writeFileSync(path, `import bundle from '../bin/bundle.js';\n\nexport const { ${names} } = bundle.${part};\n`);
}

rmSync('dist', { recursive: true, force: true });

const tsc = fileURLToPath(new URL('bin/tsc', import.meta.resolve('typescript/package.json')));
execFileSync(process.execPath, [tsc, '--emitDeclarationOnly'], { stdio: 'inherit' });
rmSync('dist/src/cli', { recursive: true });

await build({
  ...COMMON,
  outdir: 'dist/bin',
  entryPoints: {
    'crd-migrate': 'src/cli/launch.cts',
    'import-module': 'src/files/import-module.ts',
    ...Object.fromEntries(LAZY_PACKAGES.map((name) => [name, name])),
  },
});
await build({
  ...COMMON,
  outfile: 'dist/bin/bundle.js',
  entryPoints: ['src/cli/bundle.ts'],
  plugins: [loadOnFirstUse, lowerSpreads, keepImportOutside],
  define: { 'import.meta.url': 'moduleUrl' },
  banner: {
    js: "'use strict'; const loadLater = require, moduleUrl = require('node:url').pathToFileURL(__filename).href;",
  },
});
writeFileSync('dist/bin/package.json', '{ "type": "commonjs" }\n');
writeFileSync('dist/bin/worker.js', "module.exports = require('./bundle.js').runInWorker;\n");
await writeEntry('dist/src/index.js', 'library');
await writeEntry('dist/transforms/index.js', 'transforms');
chmodSync('dist/bin/crd-migrate.js', 0o755);

// The cache holds the functions that have run, so it is made from a run.
execFileSync(process.execPath, ['dist/bin/crd-migrate.js', 'examples/crontab/crd.yaml'], {
  env: { ...process.env, CRD_MIGRATE_WRITE_CODE_CACHE: '1' },
  stdio: 'ignore',
});
