import { chmodSync } from 'node:fs';
import { join } from 'node:path';
import { migratePaths } from '../../src/index.ts';
import { codes } from '../support/crds.js';
import { contents, copyOf } from '../support/files.js';
import { projectTests } from '../support/projects.js';
import { assert, suite } from '../support/suite.js';

const test = suite('kustomize');

projectTests(test, 'test/fixtures/kustomize');

test('a CRD is not written without patches that lie outside the run', async () => {
  const folder = copyOf('examples/kustomize');
  const { files } = await migratePaths([join(folder, 'crd/bases')], { write: true, build: false });
  assert.equal(
    files.map((file) => codes(file, 'error')),
    [['patch-blocked']],
  );
  assert.equal(contents(folder), contents('examples/kustomize'));
});

test('a CRD is not written where one of its patches cannot be', async () => {
  const folder = copyOf('examples/kustomize');
  chmodSync(join(folder, 'crd/patches/webhook.yaml'), 0o444);
  await migratePaths([folder], { write: true, build: false });
  assert.equal(contents(folder), contents('examples/kustomize'));
});

test.run();
