import { execFile } from 'node:child_process';
import { join } from 'node:path';
import { setTimeout as sleep } from 'node:timers/promises';
import pLimit from 'p-limit';
import { verifyPaths } from '../../src/index.ts';
import { changesIn, CHART_UPGRADES, chartFiles, GUARDS, RENDERED_UPGRADES, ROUTES } from '../support/chart-upgrades.js';
import { diceFor } from '../support/dice.js';
import { scratch } from '../support/files.js';
import { inDirectory } from '../support/programs.js';
import { assert, suite } from '../support/suite.js';
import { kubeconfigFor, request, servers, tools } from './client.js';
import { installHelm4 } from './servers.js';

// It never generates several CRDs, a packaged or aliased subchart, `tpl`, `.Files`, or values that the user sets.
const test = suite('chart changes, through a real helm install and helm upgrade');

const SEED = Number(process.env.SEED ?? 1);
const PROJECTS = Number(process.env.PROJECTS ?? 10);
const CRDS = '/apis/apiextensions.k8s.io/v1/customresourcedefinitions';
installHelm4();
const BINS = { 'Helm 3': join(tools, 'new/bin'), 'Helm 4': join(tools, 'helm4/bin') };

const verify = (cwd, bin) => inDirectory(cwd, bin, () => verifyPaths(['before', 'after'], { breaking: true }));

for (const [version, bin] of Object.entries(BINS)) {
  test(`the table, as ${version} renders it`, async () => {
    for (const [name, [before, after, expected]] of Object.entries({ ...CHART_UPGRADES, ...RENDERED_UPGRADES }))
      assert.equal(changesIn(await verify(scratch(chartFiles(before, after)), bin)), expected, name);
  });
}

function shapeOf({ pick }) {
  const sometimes = (...some) => pick(undefined, undefined, undefined, pick(...some));
  return {
    place: pick('templates', 'templates', 'templates', 'crds'),
    guard: pick('none', 'value', pick(...Object.keys(GUARDS))),
    route: pick(...Object.keys(ROUTES)),
    hook: pick(
      undefined,
      sometimes('pre-install', 'post-install', 'pre-install,pre-upgrade', 'post-install,post-upgrade'),
    ),
    keep: pick(false, false, true),
    inSubchart: pick(false, false, true),
    extra: sometimes('lookup in a label', 'lookup beside it'),
  };
}

/** A chart, and the same with one or two things changed. */
function changeOf(dice, group) {
  const before = { ...shapeOf(dice), group };
  const other = {
    ...shapeOf(dice),
    place: dice.pick('templates', 'templates', 'crds', 'crds', 'nowhere'),
    guard: dice.pick(...Object.keys(GUARDS)),
    extra: dice.pick('lookup in a label', 'lookup beside it', 'custom resource'),
    isOn: false,
    versions: ['v1', 'v2'],
  };
  const keys = [dice.pick('guard', 'guard', 'place', 'hook', ...Object.keys(other)), dice.pick(...Object.keys(other))];
  return [before, { ...before, ...Object.fromEntries(keys.map((key) => [key, other[key]])) }];
}

/** Undefined where the first chart does not install the CRD. */
async function harmOf(bin, cwd, release, crd) {
  const home = scratch({ config: kubeconfigFor(servers.new) });
  const env = { HOME: home, KUBECONFIG: join(home, 'config') };
  const helm = (...args) =>
    new Promise((done) => execFile(join(bin, 'helm'), args, { cwd, env }, (error) => done(!error)));
  const uid = async () => {
    const { metadata } = (await request(servers.new, 'GET', `${CRDS}/${crd}`)).body;
    return metadata?.deletionTimestamp ? undefined : metadata?.uid;
  };
  const installed = (await helm('install', release, 'before', '--timeout=60s')) && (await uid());
  // Discovery follows a moment later.
  if (installed) await sleep(1500);
  const isUpgraded = installed && (await helm('upgrade', release, 'after', '--timeout=60s'));
  const harm = !isUpgraded ? 'the upgrade fails' : (await uid()) === installed ? '' : 'the CRD is deleted';
  await request(servers.new, 'DELETE', `${CRDS}/${crd}`);
  return installed ? harm : undefined;
}

for (const [index, [version, bin]] of Object.entries(BINS).entries()) {
  test(`with ${version}, no generated change that harms a CRD passes`, async () => {
    const dice = diceFor(SEED + index);
    const cases = [];
    for (let number = 0; cases.length < PROJECTS; number++) {
      const group = `h${index}-${number}.upgrades.test`;
      const shapes = changeOf(dice, group);
      const files = chartFiles(...shapes);
      const isChanged = Object.keys(files).some(
        (name) => files[name] !== files[name.replace(/^\w+/, (side) => (side === 'after' ? 'before' : 'after'))],
      );
      if (isChanged)
        cases.push({ shapes, cwd: scratch(files), release: `h${index}-${number}`, crd: `widgets.${group}` });
    }
    const limit = pLimit(4);
    const harms = await Promise.all(cases.map(({ cwd, release, crd }) => limit(harmOf, bin, cwd, release, crd)));

    const tally = { harmful: 0, warnedOfAsOld: 0, harmless: 0, harmlessFailed: 0, notInstalled: 0 };
    const passed = [];
    for (const [number, { cwd, shapes }] of cases.entries()) {
      const harm = harms[number];
      tally[harm === undefined ? 'notInstalled' : harm ? 'harmful' : 'harmless']++;
      if (harm === undefined) continue;
      const findings = (await verify(cwd, bin)).files.flatMap((file) => file.findings);
      const errors = findings.filter(({ severity }) => severity === 'error');
      const isOld = findings.some(({ message }) => message.startsWith('as with the old chart'));
      if (!harm && errors.length > 0) tally.harmlessFailed++;
      if (!harm && errors.length > 0 && process.env.VERBOSE)
        console.log(`figure: ${errors[0].change}: ${JSON.stringify(shapes)}`);
      if (harm && errors.length === 0 && isOld) tally.warnedOfAsOld++;
      else if (harm && errors.length === 0) passed.push({ harm, shapes });
    }
    console.log(`figure: ${version}: ${JSON.stringify(tally)}`);
    assert.equal(passed, []);
  });
}

test.run();
