import { execFile } from 'node:child_process';
import { mkdirSync, mkdtempSync, readdirSync, rmSync } from 'node:fs';
import { join } from 'node:path';
import { buildSync } from 'esbuild';

/** Suites that need more than Node, and have commands of their own. */
const SEPARATE = /^(cluster|package|fixtures)[/\\]/;

/** Under node_modules, so that a compiled test finds the packages. */
const CACHE = 'node_modules/.cache';

/** Each test as one file with the source that it imports. Loading that through tsx takes most tests longer than they run. */
function compile(directory, names) {
  mkdirSync(CACHE, { recursive: true });
  const outdir = mkdtempSync(join(CACHE, 'tests-'));
  process.on('exit', () => rmSync(outdir, { recursive: true }));
  buildSync({
    entryPoints: names.map((name) => join(directory, name)),
    outbase: directory,
    outdir,
    outExtension: { '.js': '.mjs' },
    bundle: true,
    packages: 'external',
    platform: 'node',
    format: 'esm',
    sourcemap: true,
    sourcesContent: false,
  });
  return names.map((name) => ({ file: join(directory, name), compiled: join(outdir, name.replace(/js$/, 'mjs')) }));
}

function runFile({ file, compiled }) {
  const start = Date.now();
  return new Promise((resolve) => {
    execFile(process.execPath, ['--enable-source-maps', compiled], { maxBuffer: 1e8 }, (error, stdout, stderr) => {
      const { registered = 0, passed = 0, failedHooks = 0 } = JSON.parse(/^tally (.*)$/m.exec(stdout)?.[1] ?? '{}');
      const failed = registered - passed + failedHooks || Number(Boolean(error) || registered === 0);
      const remarks = stdout.match(/figure: .*/g) ?? [];
      const tally = `${passed} of ${registered}, ${Math.round((Date.now() - start) / 1000)} s`;
      console.log([`${failed ? 'FAIL' : 'ok  '} ${file} (${tally})`, ...remarks].join('\n     '));
      if (failed) console.log(stdout + stderr);
      resolve({ passed, failed });
    });
  });
}

/** Runs each test file under `directory` in a process of its own, and sets the exit code. */
export async function runTests(directory, { filter = '', parallel = 2 } = {}) {
  const names = readdirSync(directory, { recursive: true })
    .filter((name) => name.endsWith('.test.js') && !SEPARATE.test(name) && name.includes(filter))
    .toSorted();
  const queue = compile(directory, names);
  const total = { passed: 0, failed: Number(queue.length === 0) };
  if (queue.length === 0) console.log(`no test file under ${directory}`);
  const work = async () => {
    for (let file = queue.shift(); file; file = queue.shift()) {
      const { passed, failed } = await runFile(file);
      total.passed += passed;
      total.failed += failed;
    }
  };
  await Promise.all(Array.from({ length: parallel }, work));
  console.log(`${total.passed} passed, ${total.failed} failed`);
  process.exitCode = total.failed > 0 ? 1 : 0;
}
