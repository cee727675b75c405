import { spawnSync } from 'node:child_process';
import { resolve } from 'node:path';
import { scratch } from './support/files.js';
import { assert, suite } from './support/suite.js';

const test = suite('the test runner');

function run(body) {
  const head = `import { assert, suite } from '${resolve('test/support/suite.js')}';\nconst test = suite('a');\n`;
  const directory = scratch({ 'package.json': '{"type":"module"}', ...(body && { 'a.test.js': head + body }) });
  const { status, stdout } = spawnSync(process.execPath, ['test/run.js', directory], { encoding: 'utf8' });
  return [status, stdout.trimEnd().split('\n').at(-1)];
}

test('a passing file passes', () => {
  assert.equal(run("test('a', () => {}); test.run();"), [0, '1 passed, 0 failed']);
});

for (const [hole, body] of Object.entries({
  'no file': '',
  'a forgotten run()': "test('a', () => {});",
  'a hook that throws': "test.after(() => { throw new Error('a'); }); test('a', () => {}); test.run();",
  'a thrown string': "test('a', () => { throw 'a'; }); test.run();",
  only: "test.only('a', () => {}); test.run();",
  'a message that is not checked': "test('a', () => assert.throws(() => JSON.parse('{'), 'other')); test.run();",
})) {
  test(`${hole} fails the run`, () => {
    const [status, summary] = run(body);
    assert.is(status, 1);
    assert.match(summary, /^\d passed, 1 failed$/);
  });
}

test.run();
