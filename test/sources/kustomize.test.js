import { chmodSync } from 'node:fs';
import { join } from 'node:path';
import { migratePaths } from '../../src/index.ts';
import { beta, codes, toYaml } from '../support/crds.js';
import { contents, copyOf, scratch } from '../support/files.js';
import { migrateProject, projectTests } from '../support/projects.js';
import { assert, suite } from '../support/suite.js';

const test = suite('kustomize');

projectTests(test, 'test/fixtures/kustomize');

test('a CRD is not written without patches that lie outside the run', async () => {
  const directory = copyOf('examples/kustomize');
  const { files } = await migratePaths([join(directory, 'crd/bases')], { write: true, build: false });
  assert.equal(
    files.map((file) => codes(file, 'error')),
    [['patch-blocked']],
  );
  assert.equal(contents(directory), contents('examples/kustomize'));
});

test('a CRD is not written where one of its patches cannot be', async () => {
  const directory = copyOf('examples/kustomize');
  chmodSync(join(directory, 'crd/patches/webhook.yaml'), 0o444);
  await migratePaths([directory], { write: true, build: false });
  assert.equal(contents(directory), contents('examples/kustomize'));
});

test('what the migration changes in the content of a patch is reported, once', async () => {
  const added = { untyped: { properties: { a: { type: 'string' } } }, slip: { type: 'string', maxlenght: 1 } };
  const crd = beta({ type: 'object', properties: { own: added.untyped } });
  const patch = { ...crd, spec: { validation: { openAPIV3Schema: { properties: added } } } };
  const scope = { ...crd, spec: { scope: 'Cluster' } };
  const directory = scratch({
    'base/crd.yaml': toYaml(crd),
    'base/patch.yaml': toYaml(patch),
    'base/kustomization.yaml': toYaml({ resources: ['crd.yaml'], patches: [{ path: 'patch.yaml' }] }),
    'overlay/kustomization.yaml': toYaml({ resources: ['../base'], patches: [{ patch: toYaml(scope) }] }),
  });
  const { findings } = await migrateProject(directory, { exact: false });
  assert.equal(
    findings.map(({ path, code, field }) => [path, code, field]),
    [
      ['base/crd.yaml', 'object-type-added', '.own'],
      ['base/kustomization.yaml', 'object-type-added', '.untyped'],
      ['base/kustomization.yaml', 'ignored-key', undefined],
    ],
  );
});

test.run();
