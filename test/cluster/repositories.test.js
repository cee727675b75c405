import { join } from 'node:path';
import { copyOf } from '../support/files.js';
import { casesIn, migrateProject, withAdviceFollowed } from '../support/projects.js';
import { assert, suite } from '../support/suite.js';
import { assertSameBuild, helmTemplate, kustomizeBuild, wouldInstall } from './builds.js';
import { tools } from './client.js';

const test = suite('what kustomize and Helm make of a migrated repository');

process.env.PATH = `${join(tools, 'new/bin')}:${process.env.PATH}`;

/** Migrates with the build check on, and compares real builds from before and after. */
async function checkProject(directory, build) {
  const before = await build('old');
  const { findings } = await migrateProject(directory, { build: true });
  assert.equal(
    findings.filter(({ severity, code }) => severity === 'error' || code === 'not-built'),
    [],
  );
  const after = await build('new');
  await assertSameBuild(before, after);
  return after.filter(({ kind }) => kind === 'CustomResourceDefinition');
}

test('the kustomize example builds, with its webhook pointing at the renamed Service', async () => {
  const directory = copyOf('examples/kustomize');
  const [crd] = await checkProject(directory, () => kustomizeBuild(join(directory, 'default')));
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
    const directory = copyOf('examples/chart');
    assert.is((await checkProject(directory, (server) => helmTemplate(directory, server, values))).length, 2);
  });
}

const PROGRAMS = {
  kustomize: kustomizeBuild,
  charts: async (directory, server) => (await helmTemplate(directory, server)).filter(({ kind }) => kind !== 'Secret'),
};

for (const [kind, build] of Object.entries(PROGRAMS)) {
  for (const { name, path, isBlocked } of casesIn(`test/fixtures/${kind}`)) {
    test(`${kind}/${name}${isBlocked ? ', once the advice is followed' : ''}`, async () => {
      const directory = isBlocked ? withAdviceFollowed(path) : copyOf(join(path, 'before'));
      // A stale patch for a v1 CRD is one that does not build until it is fixed.
      const isStale = name.endsWith('of-a-v1-crd');
      if (isStale) await migrateProject(directory);
      if (isStale) assert.ok(await wouldInstall(await build(directory)));
      else await checkProject(directory, (server) => build(directory, server));
    });
  }
}

test.run();
