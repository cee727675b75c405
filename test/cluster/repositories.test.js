import { join } from 'node:path';
import { migratePaths, verify } from '../../src/index.ts';
import { fromYaml } from '../support/crds.js';
import { copyOf, scratch } from '../support/files.js';
import { KUSTOMIZE_CASES } from '../support/kustomize-cases.js';
import { assert, suite } from '../support/suite.js';
import { createCrd, run } from './client.js';

const test = suite('what kustomize and Helm make of a migrated repository');
const isCrd = ({ kind }) => kind === 'CustomResourceDefinition';

/** Renders before and after the migration, and requires the same objects and CRDs that the new server takes. */
async function checkRendering(folder, render) {
  const before = fromYaml(render());
  const { files } = await migratePaths([folder], { exact: true, write: true });
  assert.equal(
    files.filter(({ status }) => status === 'blocked'),
    [],
  );
  const after = fromYaml(render());
  assert.equal(
    after.filter((object) => !isCrd(object)),
    before.filter((object) => !isCrd(object)),
  );
  assert.equal(
    verify(before, after, { exact: true }).findings.filter(({ code }) => code !== 'ignored-key'),
    [],
  );
  for (const crd of after.filter(isCrd)) {
    const { ok, body } = await createCrd(crd, { dryRun: true });
    assert.ok(ok, body.message);
  }
  return after.filter(isCrd);
}

test('the kustomize example builds, with its webhook pointing at the renamed Service', async () => {
  const folder = copyOf('examples/kustomize');
  const [crd] = await checkRendering(folder, () => run('kustomize', ['build', join(folder, 'default')]));
  assert.equal(crd.spec.conversion.webhook.clientConfig.service, {
    namespace: 'backup-system',
    name: 'backup-converter',
    path: '/convert',
  });
  assert.equal(
    crd.spec.versions.map(({ schema }) => schema.openAPIV3Schema.properties.spec.properties.keep.minimum),
    [1, 1],
  );
});

for (const values of ['workerCrd.keep=true', 'workerCrd.keep=false,workerCrd.scope=Cluster']) {
  test(`the Helm example renders with ${values}`, async () => {
    const folder = copyOf('examples/chart');
    assert.is(
      (await checkRendering(folder, () => run('helm', ['template', 'demo', folder, '--include-crds', '--set', values])))
        .length,
      2,
    );
  });
}

for (const [name, files] of Object.entries(KUSTOMIZE_CASES)) {
  test(`kustomize builds the same CRD with ${name}`, async () => {
    const folder = scratch(files);
    assert.is((await checkRendering(folder, () => run('kustomize', ['build', folder]))).length, 1);
  });
}

test.run();
