import { readFileSync } from 'node:fs';
import { join } from 'node:path';
import { impactPaths } from '../../../src/index.ts';
import { current, toYaml, widget, withSpec } from '../../support/crds.js';
import { scratch } from '../../support/files.js';
import { binWith, inDirectory } from '../../support/programs.js';
import { assert, suite } from '../../support/suite.js';
import { findingsOf } from '../../support/upgrades.js';

const test = suite('impact --cluster');

const sized = (more) => current(withSpec({ type: 'object', properties: { size: { type: 'integer', ...more } } }));
const list = (kind, items, metadata) =>
  JSON.stringify({ apiVersion: 'example.com/v1', kind: `${kind}List`, metadata, items });
const [SMALL, LARGE] = [1, 9].map((size) => widget({ spec: { size } }, { name: `w${size}` }));

const KUBECTL = `printf '%s\\n' "$*" >> calls
case "$*" in
  *current-context*) . ./context;;
  *'config view'*) cat server;;
  */version*) cat version;;
  *definitions*) cat crds;;
  *continue=a%2Fb*) . ./second;;
  *) cat first;;
esac`;
const bin = binWith({ kubectl: KUBECTL });

/** `second` and `context` are shell commands. */
async function onCluster(files = {}, options = {}) {
  const cwd = scratch({
    'next.yaml': toYaml(sized({ maximum: 5 })),
    context: 'echo staging',
    server: 'https://127.0.0.1:1\n',
    version: '{"major": "1", "minor": "34"}',
    crds: list('CustomResourceDefinition', [sized()]),
    first: list('Widget', [SMALL], { continue: 'a/b' }),
    second: `echo '${list('Widget', [LARGE])}'`,
    ...files,
  });
  const report = await inDirectory(cwd, bin, () => impactPaths(['next.yaml'], { cluster: true, ...options }));
  return { ...report, calls: readFileSync(join(cwd, 'calls'), 'utf8').trim().split('\n') };
}

test('it reads in pages, with get alone, in the context that kubectl or the user names', async () => {
  const { objects, context, calls } = await onCluster();
  assert.equal([objects.unaffected, objects.cannotBeCreated, context], [1, 1, 'staging']);
  for (const call of calls.slice(2))
    assert.match(call, /^get --raw=\/(version|apis\/\S+limit=\d+\S*) --context=staging$/);
  for (const call of (await onCluster({}, { context: 'live' })).calls) assert.match(call, /--context=live$/);
  const inPod = await onCluster({ context: 'echo "error: current-context is not set" >&2; exit 1' });
  assert.equal([inPod.context, inPod.objects.cannotBeCreated], ['', 1]);
});

test("it judges by the API server's release, unless --kube-version names another", async () => {
  const judged = async (version, options) => {
    const { kubeVersion, objects } = await onCluster({ version: JSON.stringify(version) }, options);
    return [kubeVersion, objects.cannotBeEdited];
  };
  assert.equal(await judged({ major: '1', minor: '29+' }), ['1.29', 1]);
  assert.equal(await judged({ major: '', minor: '', gitVersion: 'v1.29.4' }), ['1.29', 1]);
  assert.equal(await judged({ major: '1', minor: '34', emulationMinor: '32' }), ['1.32', 0]);
  assert.equal(await judged({ major: '1', minor: '29' }, { kubeVersion: '1.30' }), ['1.30', 0]);
});

test("the path of the API server's URL goes into each request", async () => {
  const { calls } = await onCluster({ server: 'https://127.0.0.1:1/k8s/clusters/a/\ninner' });
  assert.is(
    calls[2],
    'get --raw=/k8s/clusters/a/version --context=staging --server=https://127.0.0.1:1 --tls-server-name=inner',
  );
});

test('a CRD that is not installed is named, and cannot take a name of any CRD of the cluster', async () => {
  const rival = {
    ...sized(),
    metadata: { name: 'gadgets.example.com' },
    spec: { ...sized().spec, names: { kind: 'Gadget', plural: 'gadgets', shortNames: ['widget'] } },
  };
  const report = await onCluster({ 'next.yaml': toYaml(rival) });
  assert.equal(
    findingsOf(report).map(({ code }) => code),
    ['crd-added', 'name-clash'],
  );
});

for (const [name, [files, cause]] of Object.entries({
  'a page that is forbidden': [
    { second: 'echo "Error from server (Forbidden): hunter2" >&2; exit 1' },
    /^(?!.*hunter2).*in the context staging: .*Forbidden/,
  ],
  'a page that is no JSON': [{ second: 'echo "<html>"' }, /no JSON/],
  'a page that is no list': [{ second: 'echo "{}"' }, /no list of Widget/],
  'an item of another kind': [
    { second: `echo '${list('Widget', [{ ...LARGE, kind: 'Status' }])}'` },
    /no list of Widget/,
  ],
  'an item without a name': [{ second: `echo '${list('Widget', [7])}'` }, /no list of Widget/],
  'a token that is no string': [{ second: `echo '${list('Widget', [LARGE], { continue: 1 })}'` }, /no list of Widget/],
  'a token that repeats': [{ second: `echo '${list('Widget', [], { continue: 'a/b' })}'` }, /repeats/],
  'an item that repeats': [{ second: `echo '${list('Widget', [SMALL])}'` }, /repeats/],
  'a version that is none': [{ version: '{}' }, /names no release/],
  'a kubeconfig that cannot be read': [
    { context: 'echo "error loading config file" >&2; exit 1' },
    /kubeconfig cannot be read/,
  ],
})) {
  test(`${name} stops the run`, () => assert.rejects(onCluster(files), cause));
}

test('so does a missing kubectl', () =>
  assert.rejects(
    inDirectory(scratch(), binWith(), () => impactPaths(['a'], { cluster: true })),
    /kubectl is not on the PATH/,
  ));

test.run();
