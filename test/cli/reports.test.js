import { showPatch, progressLine } from '../../src/cli/terminal.ts';
import { beta, toYaml } from '../support/crds.js';
import { cli, scratch } from '../support/files.js';
import { assert, suite } from '../support/suite.js';

const test = suite('reports');

const FORGERY = 'x\n::error::forged\r\u001B[2J\u2028 <img src=x> [a](b) @all `|%0A';
const forged = scratch({
  [`::warning::${FORGERY.replaceAll('/', '')}.yaml`]: JSON.stringify(beta({ [FORGERY]: 1 })).replace(
    '\u2028',
    '\\u2028',
  ),
});
const report = (format) => cli(['--check', '--format', format, '.'], { cwd: forged }).stdout;

test('names and paths cannot forge a line in any format', () => {
  for (const format of ['text', 'github', 'markdown']) {
    assert.match(report(format), 'forged');
    assert.not.match(report(format), /^::error::|^::warning::|[^\P{Cc}\n]|\u2028/mu);
  }
  assert.not.match(report('markdown'), /<img|\[a\]|@all/);
  assert.match(
    report('github'),
    /^::warning file=%3A%3Awarning[^:,]*,line=1,col=\d+,title=ignored-key::removed .*%250A/m,
  );
  assert.match(JSON.parse(report('json')).files[0].findings[0].message, FORGERY);
});

test('--check marks each pending file for GitHub', () => {
  assert.match(report('github'), /^::error file=.*needs migrating/);
});

test('many findings of one kind make one entry, and --verbose lists them', () => {
  const properties = Object.fromEntries(
    Array.from({ length: 300 }, (_, index) => [`p${index}`, { type: 'string', readOnly: true }]),
  );
  const input = toYaml(beta({ properties }));
  assert.match(
    cli(['-'], { input }).stderr,
    /^(-:\d+:\d+ warning ignored-key .*\n){3} {2}and 297 more of this kind.*\n$/,
  );
  assert.is(cli(['--verbose', '-'], { input }).stderr.match(/ignored-key/g).length, 300);
});

test('an error shows its witness and what to do', () => {
  const { stdout } = cli(['verify', 'examples/crontab/crd.yaml', 'examples/crontab/by-hand.yaml']);
  assert.match(
    stdout,
    /witness: \{"apiVersion":"example.com\/v1".*\n {2}before: stored as written\n {2}after: stored without \.spec\.undeclared\n {2}fix: /,
  );
});

test('a patch is coloured and made harmless on a terminal only', () => {
  const patch = '+a\u001B[2J\n-b\n';
  assert.is(showPatch(patch, { isTTY: false }), patch);
  assert.is(
    showPatch(patch, { isTTY: true, hasColors: () => true }),
    '\u001B[32m+a\\u001b[2J\u001B[39m\n\u001B[31m-b\u001B[39m\n',
  );
});

test('progress shows on a terminal only, and is wiped', () => {
  const shown = [true, false].map((isTTY) => {
    const writes = [];
    const progress = progressLine({ isTTY, write: (text) => writes.push(text) }, 0);
    progress.update('1 of 2 files');
    progress.clear();
    return writes.join('');
  });
  assert.equal(shown, ['\r1 of 2 files\u001B[K\r\u001B[K', '']);
});

test.run();
