import { spawnSync } from 'node:child_process';
import { existsSync, mkdirSync, readFileSync, symlinkSync, writeFileSync } from 'node:fs';
import { dirname, join, resolve } from 'node:path';
import { format } from 'prettier';
import { CODES } from '../src/report/codes.ts';
import { canBeAllowed } from '../src/report/finding.ts';
import { LIMITS } from '../src/limits.ts';
import { ASSUMPTIONS } from '../src/verify/assumptions.ts';
import * as transforms from '../transforms/index.ts';
import { current, toYaml, withSpec } from './support/crds.js';
import { BIN, cli, committed, contents, copyOf, scratch } from './support/files.js';
import { assert, suite } from './support/suite.js';

const test = suite('the manual');

const pages = {
  'README.md': readFileSync('README.md', 'utf8'),
  ...Object.fromEntries(Object.entries(contents('docs')).map(([name, text]) => [`docs/${name}`, text])),
};
const blocks = (page, language) =>
  Array.from(pages[page].matchAll(new RegExp(`^\`\`\`${language}\n([^]*?)^\`\`\``, 'gm')), ([, code]) => code);

/** A git repository with the examples, in which the command and the library are installed. */
function workplace() {
  const cwd = scratch({ '.gitignore': 'node_modules\n', 'package.json': '{"type":"module"}' });
  spawnSync('cp', ['-R', 'examples', cwd]);
  mkdirSync(join(cwd, 'node_modules/.bin'), { recursive: true });
  symlinkSync(resolve(), join(cwd, 'node_modules/crd-migrate'));
  symlinkSync(BIN, join(cwd, 'node_modules/.bin/crd-migrate'));
  committed(cwd);
  const env = { ...process.env, PATH: `${cwd}/node_modules/.bin:${process.env.PATH}` };
  return (command, input) => spawnSync('sh', ['-c', `exec 2>&1; ${command}`], { cwd, env, input, encoding: 'utf8' });
}

for (const page of Object.keys(pages)) {
  // In a console block, "$" starts a command, and the lines after it are its output, with "..." for any text.
  for (const [index, transcript] of blocks(page, 'console').entries()) {
    test(`${page}: transcript ${index + 1} prints what it shows`, () => {
      const run = workplace();
      for (const step of transcript.split(/^\$ /m).slice(1)) {
        const [command, ...shown] = step.split('\n');
        const { status, stdout } = run(command);
        const pattern = shown
          .join('\n')
          .split('...')
          .map((part) => part.replaceAll(/[^\w\s]/g, '\\$&'))
          .join('[^]*');
        if (pattern) assert.match(stdout, new RegExp(`^${pattern}$`), `${command}\n${stdout}`);
        else assert.is(status, 0, stdout);
      }
    });
  }
  for (const [index, code] of blocks(page, 'js').entries()) {
    test(`${page}: code ${index + 1} runs`, () => {
      const { status, stdout } = workplace()('node --input-type=module', code);
      assert.is(status, 0, stdout);
      for (const [, printed] of code.matchAll(/console\.log.* \/\/ (.*)/g)) assert.match(stdout, printed);
    });
  }
  test(`${page}: the source files that it names exist`, () => {
    const named = Array.from(pages[page].matchAll(/`((?:src|test|transforms)\/[\w./-]*)`/g), ([, path]) => path);
    assert.equal(
      named.filter((path) => !existsSync(path)),
      [],
    );
  });
  test(`${page}: links lead somewhere`, () => {
    const targets = Array.from(pages[page].matchAll(/\]\((?!https:|#)([^)#]+)/g), ([, target]) =>
      join(dirname(page), target),
    );
    assert.equal(
      targets.filter((target) => !existsSync(target)),
      [],
    );
    const anchorsOf = (text) =>
      Array.from(text.matchAll(/^#+ (.*)/gm), ([, title]) =>
        title
          .toLowerCase()
          .replaceAll(/[^\w -]/g, '')
          .replaceAll(' ', '-'),
      );
    for (const [, file, anchor] of pages[page].matchAll(/\]\((?!https:)([^)#]*)#([^)]+)\)/g))
      assert.ok(anchorsOf(pages[file ? join(dirname(page), file) : page]).includes(anchor), `${file}#${anchor}`);
  });
}

test("the README's before and after is the real diff", () => {
  const [shown] = blocks('README.md', 'diff');
  const side = (dropped) =>
    shown
      .replaceAll(new RegExp(`^[${dropped}].*\n`, 'gm'), '')
      .replaceAll(/^./gm, '')
      .replaceAll(/^ +/gm, '');
  const unindented = (text) => text.replaceAll(/^ +/gm, '');
  assert.is(side('+'), unindented(readFileSync('examples/crontab/crd.yaml', 'utf8')));
  assert.is(side('-'), unindented(cli(['examples/crontab/crd.yaml']).stdout));
});

test('the transforms in the manual are the examples', () => {
  const shown = ['js', 'ts'].flatMap((language) => blocks('docs/writing-transforms.md', language));
  assert.equal(
    shown,
    ['custom-transform/team-label.js', 'list-keys/migrate.ts'].map((name) => readFileSync(`examples/${name}`, 'utf8')),
  );
});

test('the settings that the manual shows do what it says', () => {
  const [exception] = blocks('docs/settings.md', 'yaml');
  const policy = blocks('docs/breaking-changes.md', 'yaml').at(-1);
  const crd = (replicas, name) =>
    toYaml(
      current(withSpec({ type: 'object', properties: { replicas: { type: 'integer', ...replicas } } }), { name }),
    ).replaceAll('widgets', 'crontabs');
  const statusOf = (settings, before, after, name = 'v1') => {
    const cwd = scratch({ 'a.yaml': crd(before, name), 'b.yaml': crd(after, name), '.crd-migrate.yaml': settings });
    return cli(['verify', '--breaking', 'a.yaml', 'b.yaml'], { cwd }).status;
  };
  assert.equal(
    [10, 5].map((maximum) => statusOf(exception, {}, { maximum })),
    [0, 1],
  );
  assert.equal(
    ['v1alpha1', 'v1'].map((name) => statusOf(policy, {}, { maximum: 5 }, name)),
    [0, 1],
  );
  assert.is(statusOf(policy, { enum: [1] }, { enum: [1, 2] }), 1);
});

test('docs/findings.md is what explain says; UPDATE_FIXTURES=1 writes it', () => {
  const sections = Object.entries(CODES).map(
    ([code, { severity, why, fix }]) =>
      `## ${code}\n\n**${severity}${canBeAllowed(code) ? '' : ', cannot be allowed'}.** ${why}\n\nWhat to do: ${fix}\n`,
  );
  const text = [pages['docs/findings.md'].split('\n## ')[0], ...sections].join('\n');
  if (process.env.UPDATE_FIXTURES) writeFileSync('docs/findings.md', text);
  assert.fixture(readFileSync('docs/findings.md', 'utf8'), text);
  assert.match(cli(['explain', 'field-pruned']).stdout, CODES['field-pruned'].why);
});

test('each code that a transform reports is explained, at that severity', () => {
  const reported = Array.from(
    Object.values(contents('transforms'))
      .join('')
      .matchAll(/'(error|warning|note)',\s+'([\w-]+)'/g),
  );
  assert.ok(reported.length > 10);
  for (const [, severity, code] of reported) assert.is(CODES[code]?.severity, severity, code);
});

test('the table in docs/transforms.md is made from the transforms; UPDATE_FIXTURES=1 writes it', async () => {
  const rows = transforms.defaultTransforms.map(
    ({ name, description, needs, link }) => `| [\`${name}\`](${link}) | ${description} | ${needs.join(', ')} |\n`,
  );
  const table = `| Name | What it does | Needs |\n| - | - | - |\n${rows.join('')}`;
  const text = await format(
    pages['docs/transforms.md'].replace(/(^\|.*\n)+/m, () => table),
    { parser: 'markdown' },
  );
  if (process.env.UPDATE_FIXTURES) writeFileSync('docs/transforms.md', text);
  assert.fixture(readFileSync('docs/transforms.md', 'utf8'), text);
});

test('the manual has the assumptions of the code, and no others', () => {
  const [, listed] = /## What a pass assumes\n\n([^]*?)\n\n/.exec(pages['docs/what-breaks.md']);
  assert.equal(
    listed.split('\n'),
    Object.values(ASSUMPTIONS).map((text) => `- ${text}`),
  );
});

test('each export, flag and limit is documented', () => {
  const helpers = Object.entries(transforms).filter(([, value]) => !transforms.defaultTransforms.includes(value));
  for (const [name] of helpers) assert.match(pages['docs/library.md'], `\`${name}`);
  for (const flag of [[], ['verify'], ['validate'], ['impact']].flatMap((command) =>
    cli([...command, '--help']).stdout.match(/--[a-z-]+/g),
  ))
    assert.match(pages['docs/command.md'], flag);
  for (const limit of Object.values(LIMITS))
    assert.match(
      pages['docs/inputs.md'],
      limit % 2 ** 20 === 0 ? `${limit / 2 ** 20} MiB` : limit.toLocaleString('en-US'),
    );
});

test('all examples migrate, in each mode, and then stay', () => {
  for (const mode of [[], ['--exact'], ['--prune']]) {
    const cwd = copyOf('examples');
    assert.equal(
      [cli([...mode, '--write', '.'], { cwd }).status, cli([...mode, '--check', '.'], { cwd }).status],
      [0, 0],
    );
  }
});

test.run();
