import { spawnSync } from 'node:child_process';
import { readFileSync, symlinkSync, writeFileSync } from 'node:fs';
import { delimiter, join } from 'node:path';
import { beta, toYaml, widget, withSpec } from '../support/crds.js';
import { BIN, scratch } from '../support/files.js';
import { assert, suite } from '../support/suite.js';
import { kubeconfigFor, tools } from './client.js';
import { startStore } from './servers.js';

const test = suite('the runbook');

const RUNBOOK = Array.from(
  readFileSync('docs/live-cluster.md', 'utf8').matchAll(/^```sh\n([^]*?)^```/gm),
  ([, commands]) => commands,
);

const crdOf = (kind) => {
  const plural = `${kind.toLowerCase()}s`;
  const crd = beta(withSpec({ type: 'object', properties: { size: { type: 'integer' } } }), {
    names: { kind, plural },
  });
  delete crd.spec.validation.openAPIV3Schema['x-kubernetes-preserve-unknown-fields'];
  return toYaml({ ...crd, metadata: { name: `${plural}.example.com` } });
};
const chart = (directory) => ({
  [`${directory}/Chart.yaml`]: 'apiVersion: v2\nname: demo\nversion: 1.0.0\n',
  [`${directory}/templates/crd.yaml`]: crdOf('Widget'),
  [`${directory}/templates/settings.yaml`]: toYaml({ apiVersion: 'v1', kind: 'ConfigMap', metadata: { name: 'demo' } }),
  [`${directory}/crds/gadgets.yaml`]: crdOf('Gadget'),
});
const SPEC = { size: 3, undeclared: { deep: [1, null] } };

const cwd = scratch({ ...chart('chart'), ...chart('theirs'), 'widget.yaml': toYaml(widget({ spec: SPEC })) });
symlinkSync(BIN, join(cwd, 'crd-migrate'));

function connectTo(server) {
  writeFileSync(join(cwd, 'kubeconfig'), kubeconfigFor(server), { mode: 0o600 });
}

function attempt(commands) {
  const env = {
    PATH: [cwd, join(tools, 'new/bin'), process.env.PATH].join(delimiter),
    HOME: cwd,
    KUBECONFIG: join(cwd, 'kubeconfig'),
    CRD: 'widgets.example.com',
    RELEASE: 'demo',
    CHART: 'chart',
    THEIR_CHART: 'theirs',
  };
  return spawnSync('bash', ['-e', '-o', 'pipefail', '-c', commands], { cwd, env, encoding: 'utf8' });
}

function run(commands) {
  const { status, stdout, stderr } = attempt(commands);
  assert.is(status, 0, `${commands}\n${stderr}`);
  return stdout;
}

const storedWidget = () => JSON.parse(run('kubectl get widget sample -o json'));

test('a release made on 1.21 fails to upgrade on 1.34, is fixed, and upgrades with its objects intact', async () => {
  const startApiServer = await startStore(tools);
  const old = await startApiServer('old', '/cluster');
  connectTo(old);
  run('helm install demo chart; kubectl wait --for condition=established "crd/$CRD"; kubectl create -f widget.yaml');
  const { uid } = storedWidget().metadata;
  old.stop();
  connectTo(await startApiServer('new', '/cluster'));

  const [migrateChart, ...rest] = RUNBOOK;
  run(migrateChart);
  assert.match(attempt('helm upgrade demo chart').stderr, /unable to build kubernetes objects from current release/);
  assert.is(run('kubectl get crd "$CRD" -o jsonpath={.spec.preserveUnknownFields}'), 'true');
  for (const commands of rest) run(commands);

  assert.is(run('kubectl get widget sample --show-managed-fields -o jsonpath={.metadata.managedFields}'), '');
  assert.match(run('helm history demo'), /^3\s.*deployed/m);
  assert.is(run('kubectl get crd "$CRD" -o jsonpath={.spec.preserveUnknownFields}'), '');
  run('helm rollback demo 1');
  const { metadata, spec } = storedWidget();
  assert.equal([metadata.uid, spec], [uid, SPEC]);
});

test.run();
