import { execFile } from 'node:child_process';
import { readdirSync } from 'node:fs';
import { join } from 'node:path';

/** Suites that need more than Node, and have commands of their own. */
const SEPARATE = /^(cluster|package|fixtures)[/\\]/;

function runFile(file) {
  const start = Date.now();
  return new Promise((resolve) => {
    execFile(process.execPath, ['--import', 'tsx', file], { maxBuffer: 1e8 }, (error, stdout, stderr) => {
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

/** Runs each test file under `folder` in a process of its own, and sets the exit code. */
export async function runTests(folder, { filter = '', parallel = 2 } = {}) {
  const queue = readdirSync(folder, { recursive: true })
    .filter((name) => name.endsWith('.test.js') && !SEPARATE.test(name) && name.includes(filter))
    .toSorted()
    .map((name) => join(folder, name));
  const total = { passed: 0, failed: Number(queue.length === 0) };
  if (queue.length === 0) console.log(`no test file under ${folder}`);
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
