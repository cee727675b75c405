import { execFileSync } from 'node:child_process';
import { rmSync } from 'node:fs';
import { fileURLToPath } from 'node:url';
import { build } from 'esbuild';

rmSync('dist', { recursive: true, force: true });

// The library: one module for each source file, with declarations.
const tsc = fileURLToPath(new URL('bin/tsc', import.meta.resolve('typescript/package.json')));
execFileSync(process.execPath, [tsc], { stdio: 'inherit' });
for (const unused of ['dist/src/cli', 'dist/package.json']) rmSync(unused, { recursive: true });

// The command: bundled, since loading a few hundred modules would take most of a short run.
await build({
  entryPoints: { 'crd-migrate': 'src/cli/main.ts', worker: 'src/repo/worker.ts' },
  outdir: 'dist/bin',
  bundle: true,
  splitting: true,
  minify: true,
  platform: 'node',
  format: 'esm',
  target: 'node20',
  external: ['tinypool'],
  banner: {
    js: "import { createRequire as makeRequire } from 'node:module'; const require = makeRequire(import.meta.url);",
  },
  logLevel: 'warning',
});
