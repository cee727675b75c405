import { atCost, OLDER_COSTS } from '../support/cost-cases.js';
import { assert, suite } from '../support/suite.js';
import { objectsOf, UPGRADES } from '../support/upgrades.js';
import { createCrd, inGroup, servers, tools } from './client.js';
import { installServer, startStore } from './servers.js';
import { tryUpgrades } from './upgrades.js';

const test = suite('older releases');

for (const release of ['1.25.3', '1.29.4', '1.32.3']) {
  const minor = release.split('.')[1];

  test(`on ${release}, each prediction of impact --cluster comes true with no flag, and rules cost what the table says`, async () => {
    installServer(release);
    const startApiServer = await startStore(tools);
    servers.new = await startApiServer(release, '/registry');
    const cases = Object.values(UPGRADES).map((each) => ({ crds: each.slice(0, 2), objects: objectsOf(each) }));
    const { report, wrong } = await tryUpgrades(cases);
    assert.equal([report.kubeVersion, wrong], [`1.${minor}`, []]);
    console.log(`figure: ${release}: ${JSON.stringify(report.objects)}`);

    for (const [rule, { [minor]: cost }] of Object.entries(OLDER_COSTS).filter(([, costs]) => minor in costs)) {
      const isAdmitted = async (more) =>
        (await createCrd(inGroup(atCost(rule, cost, more), 'costs.test'), { dryRun: true })).ok;
      assert.equal([await isAdmitted(0), await isAdmitted(1)], [cost > 0, false], rule);
    }
    servers.new.stop();
  });
}

test.run();
