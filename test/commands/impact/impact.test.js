import { chmodSync, readFileSync } from 'node:fs';
import { join } from 'node:path';
import { impactPaths } from '../../../src/index.ts';
import { beta, current, toYaml, widget, withSpec, XP } from '../../support/crds.js';
import { cli, scratch } from '../../support/files.js';
import { assert, suite } from '../../support/suite.js';
import { findingsOf, objectsOf, predicted, UPGRADES } from '../../support/upgrades.js';

const test = suite('impact');

const filesOf = (live, next, objects) => ({
  'live.yaml': toYaml(live),
  'next.yaml': toYaml(next),
  'objects.yaml': toYaml({ apiVersion: 'v1', kind: 'List', items: objects }),
});

function impact(live, next, objects, options) {
  const cwd = scratch(filesOf(live, next, objects));
  return impactPaths([join(cwd, 'live.yaml'), join(cwd, 'next.yaml')], {
    objects: [join(cwd, 'objects.yaml')],
    ...options,
  });
}

const found = (report) => findingsOf(report).map(({ severity, code }) => `${severity} ${code}`);
const managed = (object) => ({
  ...object,
  metadata: { ...object.metadata, managedFields: [{ apiVersion: object.apiVersion }] },
});

for (const [title, upgrade] of Object.entries(UPGRADES)) {
  test(title, async () => {
    const report = await impact(upgrade[0], upgrade[1], objectsOf(upgrade).map(managed));
    for (const [index, [, expected]] of upgrade[2].entries()) assert.equal(predicted(report, `o${index}`), expected);
    assert.not.match(JSON.stringify(report), 'secret');
    assert.is(
      report.files.some(({ status }) => status === 'blocked'),
      title !== 'a default comes',
    );
  });
}

const sized = (more, root = withSpec) =>
  current(root({ type: 'object', properties: { size: { type: 'integer', ...more } } }));
const NINE = widget({ spec: { size: 9 } });

test('an object that is invalid already is judged too, and that alone is no harm', async () => {
  assert.equal(found(await impact(sized({ maximum: 5 }), sized({ maximum: 5 }), [NINE])), [
    'warning object-invalid-already',
  ]);
  const without = current(withSpec({ type: 'object' }));
  assert.equal(found(await impact(sized({ maximum: 5 }), without, [NINE])), ['error object-loses-data']);
});

test('before ratcheting, an object cannot be edited', async () => {
  const report = await impact(sized(), sized({ maximum: 5 }), [NINE], { kubeVersion: '1.25..1.34' });
  assert.match(
    findingsOf(report).find(({ code }) => code === 'object-stuck').message,
    /\(on Kubernetes 1\.25 to 1\.29\)$/,
  );
});

test('a status that its controller can no longer write', async () => {
  const withStatus = (rules) =>
    current(
      { type: 'object', properties: { status: { type: 'object', properties: { n: { type: 'integer', ...rules } } } } },
      { subresources: { status: {} } },
    );
  const stuck = { 'x-kubernetes-validations': [{ rule: 'self > oldSelf' }] };
  assert.equal(found(await impact(withStatus(), withStatus(stuck), [widget({ status: { n: 1 } })])), [
    'error object-stuck',
  ]);
});

test('a status that is only its default gets the new one', async () => {
  const withDefault = (phase) =>
    current(
      { type: 'object', properties: { status: { type: 'object', ...XP, default: { phase } } } },
      { subresources: { status: {} } },
    );
  const objects = ['New', 'Done'].map((phase) => widget({ status: { phase } }, { name: phase.toLowerCase() }));
  const report = await impact(withDefault('New'), withDefault('Pending'), objects);
  assert.equal([predicted(report, 'new'), predicted(report, 'done')], [['object-defaulted .status.phase'], []]);
});

test('an apply that is refused comes with its remedy', async () => {
  const refusal = async (live, next) =>
    findingsOf(await impact(live, next, [NINE])).find(({ severity }) => severity === 'error');
  const live = { ...sized(), status: { storedVersions: ['v0', 'v1'] } };
  assert.match((await refusal(live, sized())).advice, /managedFields/);
  assert.match((await refusal(beta(), sized({ default: 1 }))).advice, /preserveUnknownFields: false/);
  assert.is(
    (await refusal(sized(), { ...sized(), spec: { ...sized().spec, scope: 'Cluster' } })).code,
    'update-refused',
  );
  assert.is((await refusal(sized(), sized({ type: 'int' }))).code, 'invalid-crd');
});

test('nothing is pruned until the flag of a v1beta1 CRD is cleared', async () => {
  const closed = current({ type: 'object' });
  const cleared = { ...closed, spec: { ...closed.spec, preserveUnknownFields: false } };
  assert.equal(found(await impact(beta(), closed, [NINE])), ['note pruning-off']);
  assert.equal(found(await impact(beta(), cleared, [NINE])), ['error object-loses-data']);
  assert.equal(found(await impact(beta(undefined, { preserveUnknownFields: true }), closed, [NINE])), [
    'error object-loses-data',
  ]);
});

test('what a webhook or a rule that is not modelled decides is undecided', async () => {
  const [v1] = current(XP).spec.versions;
  const conversion = {
    strategy: 'Webhook',
    webhook: { conversionReviewVersions: ['v1'], clientConfig: { url: 'https://127.0.0.1:1/' } },
  };
  const converted = current(
    XP,
    {},
    {
      conversion,
      versions: [
        { ...v1, storage: false },
        { ...v1, name: 'v2' },
      ],
    },
  );
  const ofWebhook = await impact(current(XP), converted, [NINE]);
  assert.equal([found(ofWebhook), ofWebhook.objects.undecided], [['warning webhook-decides'], 1]);
  const formatted = sized({ 'x-kubernetes-validations': [{ rule: "'%d'.format([self]) != ''" }] });
  assert.is((await impact(formatted, formatted, [NINE])).objects.undecided, 1);
});

test('no object, or one of a misspelt kind, is never a silent pass', async () => {
  assert.equal(found(await impact(sized(), sized(), [])), ['warning no-object-checked']);
  assert.equal(found(await impact(sized(), sized(), [{ ...NINE, kind: 'Widgit' }])), ['error unknown-kind']);
});

test('an export that went wrong fails, and objects of a CRD that is not applied are named', () => {
  const run = (text, next = sized()) => {
    const cwd = scratch({ ...filesOf(sized(), next, []), 'objects.yaml': text });
    return cli(['impact', 'live.yaml', 'next.yaml', '--objects', 'objects.yaml'], { cwd });
  };
  assert.equal(
    ['', 'NAME  AGE\na     3d\n', toYaml(NINE) + toYaml(NINE)].map((text) => run(text).status),
    [2, 2, 1],
  );
  const other = current(XP, {}, { group: 'example.org' });
  assert.match(run(toYaml(NINE), other).stdout, 'widgets.example.com is not among the new CRDs');
});

test('the report has the apply, then each object once, then the count', () => {
  const upgrade = UPGRADES['a field goes, and a bound comes'];
  const objects = objectsOf(upgrade);
  const cwd = scratch(
    filesOf(upgrade[0], upgrade[1], [...objects, { ...objects[2], metadata: { name: 'twin', namespace: 'a' } }]),
  );
  const { status, stdout } = cli(['impact', 'live.yaml', 'next.yaml', '--objects', 'objects.yaml'], { cwd });
  assert.is(status, 1);
  assert.match(
    stdout,
    /^Widget o2, at objects\.yaml:\d+\nWidget a\/twin, at .*\n {2}- it cannot be created again, though other edits pass: /m,
  );
  assert.match(
    stdout,
    /\n5 objects: 1 unaffected, 2 lose data, 2 cannot be created again\. Judged by Kubernetes 1\.34\.\n$/,
  );
});

/** A stand-in for kubectl, which notes its calls. `secondPage` is a shell command. */
function withCluster(secondPage, ...flags) {
  const list = (kind, items, metadata) =>
    JSON.stringify({ apiVersion: items[0].apiVersion, kind: `${kind}List`, metadata, items });
  const cwd = scratch({
    'next.yaml': toYaml(sized({ maximum: 5 })),
    crds: list('CustomResourceDefinition', [sized()]),
    first: list('Widget', [widget({ spec: { size: 1 } })], { continue: 'a/b' }),
    second: list('Widget', [NINE]),
    config: 'kind: Config\ncurrent-context: "staging"\n',
    kubectl: `#!/bin/sh\necho "$*" >> calls\ncase "$*" in *definitions*) cat crds;; *continue=a%2Fb*) ${secondPage};; *) cat first;; esac\n`,
  });
  chmodSync(join(cwd, 'kubectl'), 0o755);
  const env = { PATH: `${cwd}:/usr/bin:/bin`, KUBECONFIG: `${join(cwd, 'absent')}:${join(cwd, 'config')}` };
  const result = cli(['impact', '--cluster', 'next.yaml', ...flags], { cwd, env });
  return { ...result, calls: readFileSync(join(cwd, 'calls'), 'utf8').trim().split('\n') };
}

test('a field that only the storage version holds is lost too', async () => {
  const versions = (stored) => [
    { name: 'v1', served: true, storage: false, schema: { openAPIV3Schema: withSpec({ type: 'object' }) } },
    {
      name: 'v2',
      served: true,
      storage: true,
      schema: { openAPIV3Schema: withSpec({ type: 'object', properties: stored }) },
    },
  ];
  const [live, next] = [{ size: { type: 'integer' } }, {}].map((stored) =>
    current(XP, {}, { versions: versions(stored) }),
  );
  const stored = { ...NINE, apiVersion: 'example.com/v2' };
  const unserved = {
    ...next,
    spec: { ...next.spec, versions: next.spec.versions.map((version) => ({ ...version, served: !version.storage })) },
  };
  assert.ok(found(await impact(live, unserved, [stored])).includes('error object-loses-data'));
});

test('a new CRD cannot take a name that a live one has', async () => {
  const rival = {
    ...sized(),
    metadata: { name: 'gadgets.example.com' },
    spec: { ...sized().spec, names: { kind: 'Gadget', plural: 'gadgets', shortNames: ['widget'] } },
  };
  assert.ok(found(await impact(sized(), rival, [NINE])).includes('error name-clash'));
});

test('a cluster is read in pages, with get alone, in the context that is named', () => {
  const { status, stdout, calls } = withCluster('cat second');
  assert.equal([status, calls.length], [1, 3]);
  assert.match(stdout, 'Read from the context staging. 2 objects: 1 unaffected, 1 cannot be created again.');
  for (const call of calls) assert.match(call, /^get --raw=\/apis\/\S+limit=\d+\S* --context=staging$/);
  assert.match(withCluster('cat second', '--context', 'live').calls[0], /--context=live$/);
});

test('a page that cannot be had, or a missing kubectl, exits 2', () => {
  for (const page of ['echo "Error from server (Forbidden): no" >&2; exit 1', 'echo "<html>"', 'echo "{}"']) {
    const { status, stdout, stderr } = withCluster(page);
    assert.equal([status, stdout], [2, '']);
    assert.match(stderr, 'in the context staging');
  }
  const cwd = scratch({ 'next.yaml': toYaml(sized()) });
  const { status, stderr } = cli(['impact', '--cluster', 'next.yaml'], { cwd, env: { PATH: cwd } });
  assert.equal([status, stderr], [2, 'crd-migrate: cannot read the cluster: kubectl is not on the PATH\n']);
});

test.run();
