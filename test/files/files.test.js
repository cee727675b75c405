import { chmodSync, lstatSync, mkdirSync, readFileSync, statSync, symlinkSync, writeFileSync } from 'node:fs';
import { join, relative } from 'node:path';
import { migrate, migratePaths } from '../../src/index.ts';
import { beta, codes, toYaml, widget } from '../support/crds.js';
import { contents, git, scratch } from '../support/files.js';
import { assert, suite } from '../support/suite.js';

const test = suite('files and directories');

const crd = toYaml(beta({ description: 'Größe ✓', properties: { spec: { properties: { a: { type: 'string' } } } } }));
const migrated = migrate(crd).text;

async function outcomes(directory, options, paths = [directory]) {
  const { files } = await migratePaths(paths, options);
  return Object.fromEntries(
    files.map((file) => [relative(directory, file.path), [file.status, ...codes(file, 'error')].join(' ')]),
  );
}

test('CRDs are found by content, outside what is ignored', async () => {
  const skipped = [
    'build/a.yaml',
    'deep/a.gen.yaml',
    'node_modules/a.yaml',
    'deep/vendor/a.yaml',
    '.git/a.yaml',
    'old/a.yaml',
  ];
  const found = ['.hidden/a.yml', 'deep/keep.gen.yaml', 'no extension', 'z.yaml.in'];
  const directory = scratch({
    '.gitignore': '/build/\n*.gen.yaml\n',
    'deep/.gitignore': '!keep.gen.yaml\n',
    'broken.yaml': 'a: [',
    'logo.png': Buffer.from([0x89, 0, 0xff]),
    ...Object.fromEntries([...skipped, ...found].map((name) => [name, crd])),
  });
  symlinkSync(scratch({ 'a.yaml': crd }), join(directory, 'linked'));
  assert.equal(Object.keys(await outcomes(directory, { exclude: ['old'] })), found);
  git(directory, 'init', '-q');
  assert.equal(Object.keys(await outcomes(directory, { exclude: ['old'] })), found);
  assert.equal(Object.keys(await outcomes(directory, {}, [join(directory, 'deep')])), ['deep/keep.gen.yaml']);
  assert.is(readFileSync(join(directory, 'z.yaml.in'), 'utf8'), crd);
});

test('writing keeps the mode and links, and a broken file stops only itself', async () => {
  const directory = scratch({ 'a.yaml': `${crd}  b: [\n`, 'real/c.yaml': crd });
  chmodSync(join(directory, 'real/c.yaml'), 0o750);
  symlinkSync('real/c.yaml', join(directory, 'b.yaml'));
  assert.equal(await outcomes(directory, { write: true }), { 'a.yaml': 'blocked unreadable', 'b.yaml': 'migrated' });
  assert.equal(contents(directory), { 'a.yaml': `${crd}  b: [\n`, 'real/c.yaml': migrated });
  assert.ok(lstatSync(join(directory, 'b.yaml')).isSymbolicLink());
  assert.is(statSync(join(directory, 'real/c.yaml')).mode & 0o777, 0o750);
});

test('an output directory gets every CRD, and is not read back', async () => {
  const originals = { 'a/crd.yaml': crd, 'b/crd.yaml': migrated, 'other.yaml': 'a: 1\n' };
  const directory = scratch(originals);
  for (let run = 0; run < 2; run++) await migratePaths([directory], { outDir: join(directory, 'out') });
  assert.equal(contents(directory), { ...originals, 'out/a/crd.yaml': migrated, 'out/b/crd.yaml': migrated });
  await assert.rejects(migratePaths([directory], { outDir: directory }), /that of the originals/);
});

const utf16 = (text) => Buffer.from(`\uFEFF${text.replaceAll('\n', '\r\n')}`, 'utf16le');
for (const [name, save] of Object.entries({
  CRLF: (text) => text.replaceAll('\n', '\r\n'),
  'a BOM': (text) => `\uFEFF${text}`,
  'UTF-16LE': utf16,
  'UTF-16BE': (text) => utf16(text).swap16(),
  'no final newline': (text) => text.trimEnd(),
  'markers and empty documents': (text) => `---\n---\n${text}...\n---\n`,
})) {
  test(`a file saved with ${name} is written back in the same way`, async () => {
    const directory = scratch({ 'my crd.yaml': save(crd) });
    await migratePaths([directory], { write: true });
    assert.ok(readFileSync(join(directory, 'my crd.yaml')).equals(Buffer.from(save(migrated))));
  });
}

test('bytes that do not decode are rejected with their line', async () => {
  const bytes = Buffer.from(`# ok\n# Größe\n${toYaml(beta())}`, 'latin1');
  const directory = scratch({ 'a.yaml': bytes });
  const [{ findings }] = (await migratePaths([directory], { write: true })).files;
  assert.equal([findings[0].code, findings[0].line], ['unreadable', 2]);
  assert.ok(readFileSync(join(directory, 'a.yaml')).equals(bytes));
});

test('custom resources in the tree are samples', async () => {
  const directory = scratch({
    'crd.yaml': crd,
    'use/one.yaml': toYaml(widget({ spec: 'text' }), widget({ spec: { a: 1 } })),
  });
  const [{ findings }] = (await migratePaths([directory], { write: true })).files;
  assert.equal(findings, []);
  assert.is(contents(directory)['crd.yaml'], migrate(crd, { exact: true }).text);
});

test('named samples that cannot be read stop the run', async () => {
  const directory = scratch({ 'crd.yaml': crd, 'samples.yaml': 'a: 1\nb: [\n' });
  await assert.rejects(
    migratePaths([join(directory, 'crd.yaml')], { samplePaths: [join(directory, 'samples.yaml')] }),
    /samples\.yaml:2/,
  );
});

test('a read-only file, a file that changes, and a place that cannot be written', async () => {
  const directory = scratch({ 'a.yaml': crd, 'b.yaml': `${crd}# b\n`, 'c.yaml': `${crd}# c\n` });
  chmodSync(join(directory, 'a.yaml'), 0o444);
  mkdirSync(join(directory, 'c.yaml.crd-migrate-new/in-the-way'), { recursive: true });
  let runs = 0;
  const meddler = {
    name: 'meddler',
    run: () => (++runs === 2 ? (writeFileSync(join(directory, 'b.yaml'), 'theirs'), []) : []),
  };
  const { files } = await migratePaths([directory], { write: true, transforms: [meddler] });
  assert.equal(
    files.map((file) => codes(file, 'error').join()),
    ['write-failed', 'write-failed', 'write-failed'],
  );
  assert.match(files[0].findings.at(-1).message, 'read-only');
  assert.match(files[1].findings.at(-1).message, 'changed during the run');
  assert.equal(contents(directory), { 'a.yaml': crd, 'b.yaml': 'theirs', 'c.yaml': `${crd}# c\n` });
});

test('a signal stops the run between two files', async () => {
  const directory = scratch({ 'a.yaml': crd, 'b.yaml': `${crd}# b\n` });
  const stop = new AbortController();
  await assert.rejects(
    migratePaths([directory], { write: true, signal: stop.signal, onProgress: () => stop.abort() }),
    /abort/i,
  );
  assert.equal(contents(directory), { 'a.yaml': migrated, 'b.yaml': `${crd}# b\n` });
});

test.run();
