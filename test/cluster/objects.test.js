import { join } from 'node:path';
import { validate } from '../../src/index.ts';
import { toYaml } from '../support/crds.js';
import { FEATURES } from '../support/feature-cases.js';
import { scratch } from '../support/files.js';
import { CRD, OBJECTS } from '../support/object-cases.js';
import { assert, suite } from '../support/suite.js';
import { objectsOf, predicted, UPGRADES } from '../support/upgrades.js';
import { createCrd, deleteCrd, inGroup, install, kubectl, servers } from './client.js';
import { tryUpgrades } from './upgrades.js';

const test = suite('your own objects');

test("validate gives kubectl's verdict", async () => {
  const crd = inGroup(CRD, 'validate.test');
  await install(crd);
  for (const [object] of Object.values(OBJECTS)) {
    const text = toYaml(object).replace('example.com', 'validate.test');
    const create = () =>
      kubectl(servers.new, ['create', '--dry-run=server', '--validate=strict', '-f', join(scratch({ a: text }), 'a')]);
    if (validate(text, { crds: crd }).status === 'verified') create();
    else assert.throws(create, /invalid|unknown field|unable to decode|no matches for kind|apiVersion not set/);
  }
  await deleteCrd(crd);
});

test('the oldest and the current server take each feature, or do not, as the table says', async () => {
  for (const [first, crd] of FEATURES.filter(([release]) => release <= 34)) {
    const [old, current] = await Promise.all(
      [servers.old, servers.new].map((server) => createCrd(inGroup(crd, 'features.test'), { dryRun: true, server })),
    );
    assert.equal(current.body.spec?.versions, crd.spec.versions, current.body.message);
    assert.is(JSON.stringify(old.body.spec.versions).length === JSON.stringify(crd.spec.versions).length, first === 21);
  }
});

test('each prediction of impact --cluster comes true', async () => {
  const cases = Object.values(UPGRADES);
  const { report, wrong } = await tryUpgrades(
    cases.map((each) => ({ crds: each.slice(0, 2), objects: objectsOf(each) })),
  );
  assert.equal(wrong, []);
  for (const [number, [, , objects]] of cases.entries())
    for (const [index, [, expected]] of objects.entries())
      assert.equal(predicted(report, `u${number}-o${index}`), expected);
});

test.run();
