import { execFileSync } from 'node:child_process';
import { chmodSync, readFileSync, rmSync, writeFileSync } from 'node:fs';
import { fileURLToPath } from 'node:url';
import { build, transform } from 'esbuild';

/** Most runs on one small file need none of these, and loading them would take a third of the time. */
const LAZY_PACKAGES = ['re2js', 'yaml'];
const LAZY_BUILTINS = ['node:child_process', 'node:crypto', 'node:net'];

const loadOnFirstUse = {
  name: 'load-on-first-use',
  setup({ onResolve, onLoad }) {
    onResolve({ filter: new RegExp(`^(${[...LAZY_PACKAGES, ...LAZY_BUILTINS].join('|')})$`) }, ({ path }) => ({
      path,
      namespace: 'lazy',
    }));
    onLoad({ filter: /^/, namespace: 'lazy' }, async ({ path }) => {
      const file = LAZY_PACKAGES.includes(path) ? `./${path}.js` : path;
      const names = Object.keys(await import(path)).filter((name) => /^\w+$/.test(name) && name !== 'default');
      return {
        contents: `module.exports = { ${names.map((name) => `get ${name}() { return loadLater('${file}').${name}; }`).join()} };`,
      };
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

rmSync('dist', { recursive: true, force: true });

// The library: one ES module for each source file, with declarations.
const tsc = fileURLToPath(new URL('bin/tsc', import.meta.resolve('typescript/package.json')));
execFileSync(process.execPath, [tsc], { stdio: 'inherit' });
for (const unused of ['dist/src/cli', 'dist/package.json']) rmSync(unused, { recursive: true });

// The command: bundled as CommonJS, which starts fastest.
const bundle = {
  outdir: 'dist/bin',
  bundle: true,
  minify: true,
  platform: 'node',
  format: 'cjs',
  target: 'node20',
  logLevel: 'warning',
};
await build({ ...bundle, entryPoints: Object.fromEntries(LAZY_PACKAGES.map((name) => [name, name])) });
await build({
  ...bundle,
  entryPoints: { 'crd-migrate': 'src/cli/main.ts', worker: 'src/run/worker.ts' },
  external: ['tinypool', 'globby'],
  plugins: [loadOnFirstUse, lowerSpreads],
  define: { 'import.meta.url': 'moduleUrl' },
  banner: {
    js: "'use strict'; const loadLater = require, moduleUrl = require('node:url').pathToFileURL(__filename).href;",
  },
});
writeFileSync('dist/bin/package.json', '{ "type": "commonjs" }\n');
chmodSync('dist/bin/crd-migrate.js', 0o755);
