import { showPatch, progressLine } from '../../../src/cli/terminal.ts';
import { beta, current, toYaml, XP } from '../../support/crds.js';
import { cli, scratch } from '../../support/files.js';
import { assert, suite } from '../../support/suite.js';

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
  assert.not.match(report('markdown').replaceAll(/(`+)(?!`).*?(?<!`)\1(?!`)/g, ''), /<img|\[a\]|@all|`/);
  assert.match(
    report('github'),
    /^::warning file=%3A%3Awarning[^:,]*,line=1,col=\d+,title=ignored-key::removed .*%250A/m,
  );
  assert.match(JSON.parse(report('json')).files[0].findings[0].message, FORGERY);
});

test('--check marks each pending file for GitHub', () => {
  assert.match(report('github'), /^::error file=.*needs migrating/m);
});

test('GitHub gets errors before reminders, and one of each kind first', () => {
  const invalid = toYaml(beta({ properties: { a: { $ref: 'a' }, b: { $ref: 'b' } } }));
  const cwd = scratch({
    'a.yaml': toYaml(beta()),
    'b.yaml': invalid,
    'c.go': 'x := v1beta1.CustomResourceDefinition{}',
  });
  const { stdout } = cli(['--check', '--format', 'github', '.'], { cwd });
  const titles = Array.from(stdout.matchAll(/^::error .*?title=([\w-]+)/gm), ([, title]) => title);
  assert.equal(titles, ['invalid-crd', 'embedded-crd', 'invalid-crd', 'crd-migrate']);
});

function compare(before, after, ...flags) {
  const cwd = scratch({ 'a.yaml': toYaml(before), 'b.yaml': toYaml(after) });
  return cli(['verify', 'a.yaml', 'b.yaml', ...flags], { cwd }).stdout;
}

const OBJECT = { type: 'object' };

test('the gravest consequence comes first, wherever its line is', () => {
  const names = { kind: 'Widget', plural: 'widgets' };
  const { names: _names, ...rest } = current(OBJECT).spec;
  const after = { ...current(OBJECT), spec: { ...rest, names } };
  const before = current({ ...OBJECT, ...XP }, {}, { names: { ...names, shortNames: ['w'] } });
  assert.match(compare(before, after), /^\S+ error names-changed[^]* error field-pruned/);
});

test('advice fits the direction of a change, and an allowed finding gives none', () => {
  const subresources = { status: {} };
  const [plain, withStatus] = [current(OBJECT), current(OBJECT, { subresources })];
  const old = beta(OBJECT, { subresources, preserveUnknownFields: false });
  assert.match(compare(old, plain), 'fix: In v1, put `subresources.status`');
  assert.match(compare(withStatus, plain), 'fix: Undo the change');
  assert.match(compare(plain, withStatus), 'fix: If that is meant');
  for (const format of ['text', 'markdown']) {
    const allowed = compare(current({ ...OBJECT, ...XP }), plain, '--allow', 'field-pruned', '--format', format);
    assert.match(allowed, 'field-pruned');
    assert.not.match(allowed, 'Declare the field');
  }
});

test('a run mentions once that the pruning flag stays true', () => {
  const cwd = scratch({ 'a.yaml': toYaml(beta()), 'b.yaml': toYaml(beta()) });
  assert.is(cli(['.'], { cwd }).stdout.match(/preserveUnknownFields stays true/g).length, 1);
  assert.not.match(cli(['--pin-pruning', '.'], { cwd }).stdout, 'preserveUnknownFields');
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

test('an error shows its counterexample and what to do', () => {
  const { stdout } = cli(['verify', 'examples/crontab/crd.yaml', 'examples/crontab/by-hand.yaml']);
  assert.match(
    stdout,
    /counterexample: \{"apiVersion":"example.com\/v1".*\n {2}before: stored as written\n {2}after: stored without \.spec\.undeclared\n {2}fix: /,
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
