import { chmodSync, lstatSync, mkdirSync, readFileSync, statSync, symlinkSync, writeFileSync } from 'node:fs';
import { join, relative } from 'node:path';
import { migrate, migratePaths } from '../../src/index.ts';
import { beta, codes, toYaml, widget } from '../support/crds.js';
import { contents, git, scratch } from '../support/files.js';
import { assert, suite } from '../support/suite.js';

const test = suite('files and folders');

const crd = toYaml(beta({ description: 'Größe ✓', properties: { spec: { properties: { a: { type: 'string' } } } } }));
const migrated = migrate(crd).text;

async function outcomes(folder, options, paths = [folder]) {
  const { files } = await migratePaths(paths, options);
  return Object.fromEntries(
    files.map((file) => [relative(folder, file.path), [file.status, ...codes(file, 'error')].join(' ')]),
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
  const folder = scratch({
    '.gitignore': '/build/\n*.gen.yaml\n',
    'deep/.gitignore': '!keep.gen.yaml\n',
    'broken.yaml': 'a: [',
    'logo.png': Buffer.from([0x89, 0, 0xff]),
    ...Object.fromEntries([...skipped, ...found].map((name) => [name, crd])),
  });
  symlinkSync(scratch({ 'a.yaml': crd }), join(folder, 'linked'));
  assert.equal(Object.keys(await outcomes(folder, { exclude: ['old'] })), found);
  git(folder, 'init', '-q');
  assert.equal(Object.keys(await outcomes(folder, { exclude: ['old'] })), found);
  assert.equal(Object.keys(await outcomes(folder, {}, [join(folder, 'deep')])), ['deep/keep.gen.yaml']);
  assert.is(readFileSync(join(folder, 'z.yaml.in'), 'utf8'), crd);
});

test('writing keeps the mode and links, and a broken file stops only itself', async () => {
  const folder = scratch({ 'a.yaml': `${crd}  b: [\n`, 'real/c.yaml': crd });
  chmodSync(join(folder, 'real/c.yaml'), 0o750);
  symlinkSync('real/c.yaml', join(folder, 'b.yaml'));
  assert.equal(await outcomes(folder, { write: true }), { 'a.yaml': 'blocked unreadable', 'b.yaml': 'migrated' });
  assert.equal(contents(folder), { 'a.yaml': `${crd}  b: [\n`, 'real/c.yaml': migrated });
  assert.ok(lstatSync(join(folder, 'b.yaml')).isSymbolicLink());
  assert.is(statSync(join(folder, 'real/c.yaml')).mode & 0o777, 0o750);
});

test('an output folder gets every CRD, and is not read back', async () => {
  const originals = { 'a/crd.yaml': crd, 'b/crd.yaml': migrated, 'other.yaml': 'a: 1\n' };
  const folder = scratch(originals);
  for (let run = 0; run < 2; run++) await migratePaths([folder], { outDir: join(folder, 'out') });
  assert.equal(contents(folder), { ...originals, 'out/a/crd.yaml': migrated, 'out/b/crd.yaml': migrated });
  await assert.rejects(migratePaths([folder], { outDir: folder }), /that of the originals/);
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
    const folder = scratch({ 'my crd.yaml': save(crd) });
    await migratePaths([folder], { write: true });
    assert.ok(readFileSync(join(folder, 'my crd.yaml')).equals(Buffer.from(save(migrated))));
  });
}

test('bytes that do not decode are refused with their line', async () => {
  const bytes = Buffer.from(`# ok\n# Größe\n${toYaml(beta())}`, 'latin1');
  const folder = scratch({ 'a.yaml': bytes });
  const [{ findings }] = (await migratePaths([folder], { write: true })).files;
  assert.equal([findings[0].code, findings[0].line], ['unreadable', 2]);
  assert.ok(readFileSync(join(folder, 'a.yaml')).equals(bytes));
});

test('custom resources in the tree are samples', async () => {
  const folder = scratch({
    'crd.yaml': crd,
    'use/one.yaml': toYaml(widget({ spec: 'text' }), widget({ spec: { a: 1 } })),
  });
  const [{ findings }] = (await migratePaths([folder], { write: true })).files;
  assert.equal(findings, []);
  assert.is(contents(folder)['crd.yaml'], migrate(crd, { exact: true }).text);
});

test('named samples that cannot be read stop the run', async () => {
  const folder = scratch({ 'crd.yaml': crd, 'samples.yaml': 'a: 1\nb: [\n' });
  await assert.rejects(
    migratePaths([join(folder, 'crd.yaml')], { samplePaths: [join(folder, 'samples.yaml')] }),
    /samples\.yaml:2/,
  );
});

test('a read-only file, a file that changes, and a place that cannot be written', async () => {
  const folder = scratch({ 'a.yaml': crd, 'b.yaml': `${crd}# b\n`, 'c.yaml': `${crd}# c\n` });
  chmodSync(join(folder, 'a.yaml'), 0o444);
  mkdirSync(join(folder, 'c.yaml.crd-migrate-new/in-the-way'), { recursive: true });
  let runs = 0;
  const meddler = {
    name: 'meddler',
    run: () => (++runs === 2 ? (writeFileSync(join(folder, 'b.yaml'), 'theirs'), []) : []),
  };
  const { files } = await migratePaths([folder], { write: true, transforms: [meddler] });
  assert.equal(
    files.map((file) => codes(file, 'error').join()),
    ['write-failed', 'write-failed', 'write-failed'],
  );
  assert.match(files[0].findings.at(-1).message, 'read-only');
  assert.match(files[1].findings.at(-1).message, 'changed during the run');
  assert.equal(contents(folder), { 'a.yaml': crd, 'b.yaml': 'theirs', 'c.yaml': `${crd}# c\n` });
});

test('a signal stops the run between two files', async () => {
  const folder = scratch({ 'a.yaml': crd, 'b.yaml': `${crd}# b\n` });
  const stop = new AbortController();
  await assert.rejects(
    migratePaths([folder], { write: true, signal: stop.signal, onProgress: () => stop.abort() }),
    /abort/i,
  );
  assert.equal(contents(folder), { 'a.yaml': migrated, 'b.yaml': `${crd}# b\n` });
});

test.run();
