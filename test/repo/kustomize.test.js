import { chmodSync, writeFileSync } from 'node:fs';
import { join, relative } from 'node:path';
import { migrate, migratePaths } from '../../src/index.ts';
import { codes, fromYaml, toYaml } from '../support/crds.js';
import { cli, contents, copyOf, scratch } from '../support/files.js';
import { base, KUSTOMIZE_CASES, mergePatch, project, withOperations } from '../support/kustomize-cases.js';
import { assert, suite } from '../support/suite.js';

const test = suite('kustomize');

async function written(files) {
  const folder = scratch(files);
  const result = await migratePaths([folder], { exact: true, write: true });
  const errors = result.files.flatMap((file) =>
    codes(file, 'error').map((code) => `${relative(folder, file.path)} ${code}`),
  );
  return { folder, errors, after: contents(folder) };
}

for (const [name, files] of Object.entries(KUSTOMIZE_CASES)) {
  test(`${name}: nothing stale is left, and a second run has nothing to say`, async () => {
    const { folder, errors, after } = await written(files);
    assert.equal(errors, []);
    assert.not.match(Object.values(after).join(''), /(\/|version: )v1beta1|validation|webhookClientConfig|JSONPath/);
    assert.is(Object.values(after).join('').includes('# mine'), Object.values(files).join('').includes('# mine'));
    assert.equal(
      (await migratePaths([folder])).files.filter(
        ({ status, findings }) => status !== 'unchanged' || findings.length > 0,
      ),
      [],
    );
  });
}

test('an operation on the schema becomes one for each version, with a migrated value', async () => {
  const { after } = await written(KUSTOMIZE_CASES['a schema operation']);
  const operations = fromYaml(after['ops.yaml'])[0];
  assert.equal(
    operations.map(({ path }) => path),
    [0, 1].map((index) => `/spec/versions/${index}/schema/openAPIV3Schema/properties/spec/properties/extra`),
  );
  assert.is(operations[1].value.properties.a['x-kubernetes-preserve-unknown-fields'], true);
});

test('a strategic-merge patch of only a schema becomes a JSON 6902 patch in its own file', async () => {
  const { after } = await written(KUSTOMIZE_CASES['a schema by strategic merge']);
  assert.equal(Object.keys(after), ['crd.yaml', 'kustomization.yaml', 'schema.yaml']);
  assert.is(fromYaml(after['schema.yaml'])[0].length, 2);
  assert.equal(Object.keys(fromYaml(after['kustomization.yaml'])[0]), ['resources', 'patches']);
});

test('an inline patch stays a block', async () => {
  const { after } = await written(KUSTOMIZE_CASES['inline patches']);
  assert.match(after['kustomization.yaml'], '    patch: |\n      - op: add\n        path: /spec/versions/0/');
});

test('patches that are commented out are rewritten too', async () => {
  const files = {
    ...withOperations({ op: 'add', path: '/spec/subresources', value: { status: {} } }),
    'merge.yaml': mergePatch({ subresources: { status: {} } }),
  };
  const { errors, after } = await written({
    ...files,
    'kustomization.yaml': 'resources:\n- crd.yaml\n#patches:\n#- path: ops.yaml\n#- path: merge.yaml\n',
  });
  assert.equal(errors, []);
  assert.match(after['ops.yaml'], '/spec/versions/1/subresources');
  assert.equal(fromYaml(after['merge.yaml'])[0].spec.versions[1].subresources, { status: {} });
});

test('stale patches of a CRD that is v1 already are finished', async () => {
  const { errors, after } = await written({
    ...KUSTOMIZE_CASES['inline patches'],
    'crd.yaml': migrate(base, { exact: true }).text,
  });
  assert.equal(errors, []);
  assert.equal(after, (await written(KUSTOMIZE_CASES['inline patches'])).after);
});

test('a patch whose CRD is elsewhere is reported and left', async () => {
  const files = {
    'kustomization.yaml': toYaml({ resources: ['../elsewhere'], patchesStrategicMerge: ['a.yaml'] }),
    'a.yaml': mergePatch({ conversion: { strategy: 'None' } }),
  };
  const { errors, after } = await written(files);
  assert.equal(errors, ['a.yaml patch-blocked']);
  assert.equal(after, files);
});

test('a CRD is not written without patches that lie outside the run', async () => {
  const folder = copyOf('examples/kustomize');
  const { files } = await migratePaths([join(folder, 'crd/bases')], { write: true });
  assert.equal(
    files.map((file) => codes(file, 'error')),
    [['patch-blocked']],
  );
  assert.equal(contents(folder), contents('examples/kustomize'));
});

test('a CRD and its patches are written together or not at all', async () => {
  const files = withOperations({ op: 'remove', path: '/spec/validation/openAPIV3Schema/nothing' });
  const { errors, after } = await written(files);
  assert.equal(errors, ['crd.yaml unit-blocked', 'kustomization.yaml unit-blocked', 'ops.yaml patch-blocked']);
  assert.equal(after, files);

  const folder = copyOf('examples/kustomize');
  chmodSync(join(folder, 'crd/patches/webhook.yaml'), 0o444);
  await migratePaths([folder], { write: true });
  assert.equal(contents(folder), contents('examples/kustomize'));
});

test('a target that asks for v1beta1 and may mean other objects too is blocked', async () => {
  const files = project({
    patches: [
      { target: { version: 'v1beta1' }, patch: toYaml([{ op: 'add', path: '/metadata/labels', value: { a: 'b' } }]) },
    ],
  });
  const { errors, after } = await written(files);
  assert.equal(errors, ['crd.yaml unit-blocked', 'kustomization.yaml patch-blocked']);
  assert.equal(after, files);
});

test('a patch that makes the CRD invalid blocks it', async () => {
  const { errors } = await written(
    project({ patchesStrategicMerge: ['a.yaml'] }, { 'a.yaml': mergePatch({ conversion: { strategy: 'Webhook' } }) }),
  );
  assert.ok(errors.includes('kustomization.yaml invalid-crd'));
});

test('a run that is killed at any rename is finished by the next', () => {
  const clean = copyOf('examples/kustomize');
  cli(['--write', clean]);
  const [before, after] = [contents('examples/kustomize'), contents(clean)];
  const killer = join(scratch(), 'kill.cjs');
  for (const renames of [0, 1, 3, 6]) {
    writeFileSync(
      killer,
      `const fs = require('fs'), { renameSync } = fs; let left = ${renames};
      fs.renameSync = (...names) => (left-- === 0 ? process.kill(process.pid, 'SIGKILL') : renameSync(...names));`,
    );
    const folder = copyOf('examples/kustomize');
    assert.is(cli(['--write', folder], { node: ['--require', killer] }).signal, 'SIGKILL');
    for (const name of Object.keys(before))
      assert.ok([before[name], after[name]].includes(contents(folder)[name]), name);
    assert.is.not(cli(['--check', folder]).status, 0);
    assert.is(cli(['--write', folder]).status, 0);
    assert.equal(contents(folder), after);
  }
});

test.run();
