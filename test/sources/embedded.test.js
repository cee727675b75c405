import { readFileSync } from 'node:fs';
import { join } from 'node:path';
import fc from 'fast-check';
import { migrate, migratePaths } from '../../src/index.ts';
import { beta, codes, fromYaml, toYaml } from '../support/crds.js';
import { cli, committed, scratch } from '../support/files.js';
import { fixtureTests } from '../support/fixtures.js';
import { embed, HOSTS, isInstalled } from '../support/hosts.js';
import { assert, suite } from '../support/suite.js';

const test = suite('CRDs inside other files');

const STRING = { type: 'string' };
const VERSIONS = ['v1', 'v2'].map((name) => ({ name, served: true, storage: name === 'v1' }));

function crdWith(description, group = 'INSERTED') {
  const spec = { type: 'object', description, properties: { size: { ...STRING, pattern: '^\\d+$' } } };
  return beta({ properties: { spec } }, { group, versions: VERSIONS });
}

async function migrateNamed(name, text, options) {
  const path = join(scratch({ [name]: text }), name);
  const { files } = await migratePaths([path], { write: true, ...options });
  return { ...files[0], text: readFileSync(path, 'utf8') };
}

async function assertSameAsPlain(host, plain) {
  const result = await migrateNamed(host.name, embed(host, plain));
  assert.is(result.status, 'migrated', JSON.stringify(result.findings));
  const expected = migrate(plain.replaceAll('INSERTED', 'example.com')).text;
  assert.equal(fromYaml(host.read(host.name, result.text)), fromYaml(expected));
  if (host.insertion) assert.is(result.text.split(host.insertion).length, plain.split('INSERTED').length);
  assert.is((await migrateNamed(host.name, result.text)).status, 'unchanged');
}

const TROUBLE = ['"', "'", '"""', "'''", '`', '$', '${x}', '$(x)', '%{x}', '%s', '\\', '\\n', '{', '}', '#', ': '];
const description = fc
  .array(fc.constantFrom(...TROUBLE, 'EOF', 'the EOT', '\nEOF\n', ' a ', 'b'), { minLength: 1, maxLength: 6 })
  .map((pieces) => `A ${pieces.join(' ')} z`);

for (const [title, host] of Object.entries(HOSTS).filter(([, each]) => isInstalled(each))) {
  test(`${title} reads back in its own language as the migration of the plain file`, async () => {
    // Verbs that take their value by position cannot be copied to a second version.
    const takesVerbs = /\.(go|py)$/.test(host.name);
    const property = fc.asyncProperty(description, fc.boolean(), (text, isJson) => {
      const crd = crdWith(takesVerbs ? text.replaceAll('%s', '%') : text);
      return assertSameAsPlain(host, isJson ? `${JSON.stringify(crd, undefined, 2)}\n` : toYaml(crd));
    });
    await fc.assert(property, { seed: 1, numRuns: Number(process.env.RUNS ?? (host.isSlow ? 2 : 8)) });
  });
}

fixtureTests(test, 'test/fixtures/embedded.txt', migrate);

const script = embed(HOSTS['a heredoc'], toYaml(crdWith('A size')));

test('--allow embedded-crd leaves them alone, and documentation is never edited', async () => {
  const allowed = await migrateNamed('install.sh', script, { allow: ['embedded-crd'] });
  for (const result of [allowed, await migrateNamed('README.md', script)]) {
    assert.is(result.text, script);
    assert.equal(codes(result, 'warning'), ['embedded-crd']);
  }
});

test('a CRD that code adds to, or searches, is left for a person', async () => {
  const crd = toYaml(crdWith('A size'));
  const cwd = scratch({
    'append.sh': `cat >crd.yaml <<'EOF'\n${crd}EOF\necho "  subresources: {status: {}}" >>crd.yaml\n`,
    'sed.sh': `cat <<'EOF' | sed 's/  version: v1$/  version: v2/'\n${crd}EOF\n`,
    'sum.py': `T = """${crd}"""\nT = T + "  subresources: {status: {}}"\n`,
    'template.js': `const crd = \`${crd}\`;\nconsole.log(\`\${crd}  subresources: {status: {}}\`);\n`,
  });
  const { files } = await migratePaths([cwd]);
  assert.equal(
    files.map((file) => codes(file, 'error').join()),
    Array(4).fill('embedded-crd'),
  );
});

test('--include-v1 and verify reach them', async () => {
  const { text } = await migrateNamed('install.sh', script);
  assert.is((await migrateNamed('install.sh', text, { prune: true })).text, text);
  const pruned = await migrateNamed('install.sh', text, { prune: true, includeV1: true });
  assert.ok(codes(pruned).includes('marker-removed'));

  const cwd = committed(scratch({ 'install.sh': script }));
  cli(['--write', '.'], { cwd });
  assert.match(cli(['verify', '--against', 'HEAD'], { cwd }).stdout, '1 file verified; 1 CRD compared');
  cli(['--write', '--prune', '--include-v1', '.'], { cwd });
  assert.match(cli(['verify', '--against', 'HEAD'], { cwd }).stdout, /^install\.sh:\d+:\d+ error field-pruned/);
});

test.run();
