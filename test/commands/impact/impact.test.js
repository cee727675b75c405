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
      upgrade[2].some(([, expected]) => expected.some((each) => !each.startsWith('object-defaulted'))),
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
  assert.equal([predicted(report, 'new'), predicted(report, 'done')], [['default-may-change .status'], []]);
});

test('an apply that is rejected comes with its remedy', async () => {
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
  const formatted = sized({ 'x-kubernetes-validations': [{ rule: "'%e'.format([double(self)]) != ''" }] });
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
    /\n5 custom resources: 1 unaffected, 2 lose data, 2 cannot be created again\. Judged by Kubernetes 1\.34\.\n$/,
  );
});

test('an export without managedFields is undecided where a version goes', async () => {
  const [v1] = sized().spec.versions;
  const live = current(XP, {}, { versions: [v1, { ...v1, name: 'v0', storage: false }] });
  const report = await impact(live, sized(), [NINE]);
  assert.equal([found(report), report.objects.undecided], [['error not-provable'], 1]);
  assert.match(findingsOf(report)[0].message, '--show-managed-fields');
  assert.equal(
    [found(await impact(live, sized(), [managed(NINE)])), found(await impact(live, live, [NINE]))],
    [[], []],
  );
});

test('a value that may come from a default changes with it, unless a manager wrote it', async () => {
  const ofPorts = (protocol) =>
    current(
      withSpec({
        type: 'array',
        'x-kubernetes-list-type': 'map',
        'x-kubernetes-list-map-keys': ['port'],
        items: {
          type: 'object',
          required: ['port'],
          properties: { port: { type: 'integer' }, protocol: { type: 'string', default: protocol } },
        },
      }),
    );
  const object = widget({ spec: ['TCP', 'TCP', 'SCTP'].map((protocol, port) => ({ port, protocol })) });
  object.metadata.managedFields = [
    {
      apiVersion: object.apiVersion,
      fieldsV1: { 'f:spec': { 'k:{"port":0}': { 'f:protocol': {} }, 'k:{"port":1}': {} } },
    },
  ];
  const messages = async (next) =>
    findingsOf(await impact(ofPorts('TCP'), ofPorts(next), [object])).map(({ message }) => message);
  assert.equal(await messages('UDP'), [
    'Widget sample: .spec[1].protocol may come from the default, and then changes from "TCP" to "UDP"',
  ]);
  assert.match((await messages(undefined))[0], /and then goes$/);
  assert.equal(await messages('TCP'), []);
});

test('the lines about defaults are grouped, after the losses', () => {
  const ofItems = (properties) => current(withSpec({ type: 'array', items: { type: 'object', properties } }));
  const objects = [1, 2, 3].map((count) =>
    widget({ spec: Array.from({ length: count }, () => (count === 3 ? { a: 1 } : {})) }, { name: `o${count}` }),
  );
  const cwd = scratch(
    filesOf(ofItems({ a: { type: 'integer' } }), ofItems({ b: { type: 'integer', default: 1 } }), objects),
  );
  assert.match(
    cli(['impact', 'live.yaml', 'next.yaml', '--objects', 'objects.yaml'], { cwd }).stdout,
    /^Widget o3.*(\n {2}- it loses.*){3}\nIn Widget o1 and 2 more: \.spec\[\*\]\.b appears, with the default 1 \(object-defaulted\)\n\n/,
  );
});

test('a write to the status is ratcheted from 1.33 on', async () => {
  const upgrade = UPGRADES['a status is narrowed, and its controller leaves it alone'];
  const on = async (kubeVersion) => found(await impact(upgrade[0], upgrade[1], objectsOf(upgrade), { kubeVersion }));
  assert.equal([await on('1.32'), await on('1.33')], [['error object-stuck'], []]);
});

test('a conversion webhook is rejected while the cluster has the flag of a v1beta1 CRD', async () => {
  const conversion = {
    strategy: 'Webhook',
    webhook: { conversionReviewVersions: ['v1'], clientConfig: { url: 'https://127.0.0.1:1/' } },
  };
  const errorsWith = async (spec) =>
    found(await impact(beta(), current({ type: 'object', ...XP }, {}, { conversion, ...spec }), [NINE])).filter(
      (each) => each.startsWith('error'),
    );
  assert.equal(
    [await errorsWith({}), await errorsWith({ preserveUnknownFields: false })],
    [['error update-refused'], []],
  );
});

test.run();
