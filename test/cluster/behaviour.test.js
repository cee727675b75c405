import { isDeepStrictEqual } from 'node:util';
import { migrate, migrateCrd, verify } from '../../src/index.ts';
import { beta, current, fromYaml, schemaOf, toYaml, widget, withSpec, XP } from '../support/crds.js';
import { ADMISSION_CASES, OBJECT_CASES, REFUSED } from '../support/model-cases.js';
import { contentOf } from '../support/outcomes.js';
import { SCALARS } from '../support/scalars.js';
import { assert, suite } from '../support/suite.js';
import { collection, createCrd, inGroup, install, kubectl, request, servers, tryObject } from './client.js';

const test = suite('migrated CRDs on real servers');

const replicas = { type: 'object', properties: { replicas: { type: 'integer' } } };
const scale = { specReplicasPath: '.spec.replicas', statusReplicasPath: '.status.replicas' };
const rich = { size: 1, note: null, tuning: { cache: { ttl: 5 } }, extra: [{ deep: true }] };
const declared = (note) =>
  withSpec({ type: 'object', properties: { size: { type: 'integer' }, note, tuning: { type: 'object' } } });

const originals = Object.fromEntries(
  Object.entries({
    scaled: beta({ properties: { spec: replicas, status: replicas } }, { subresources: { status: {}, scale } }),
    quota: beta({
      properties: { spec: { properties: { hard: { type: 'object', additionalProperties: { type: 'string' } } } } },
    }),
    bare: beta(),
    stored: beta({ properties: declared({}).properties }),
  }).map(([name, crd]) => [name, inGroup(crd, `${name}.behaviour.test`)]),
);
const migrated = Object.fromEntries(Object.entries(originals).map(([name, crd]) => [name, migrateCrd(crd).crd]));
const byHand = inGroup(current(declared(XP)), 'stored.behaviour.test');
const modelCrds = OBJECT_CASES.map(([schema], index) => inGroup(current(withSpec(schema)), `m${index}.behaviour.test`));
const objectOf = (crd, fields) => widget(fields, { apiVersion: `${crd.spec.group}/v1` });

test.before(() =>
  install(migrated.scaled, migrated.quota, migrated.bare, originals.quota, originals.stored, byHand, ...modelCrds),
);

test('a CRD with a status subresource gets its root type, and scaling works', async () => {
  assert.is(schemaOf(migrated.scaled).type, 'object');
  const path = collection(migrated.scaled, 'v1');
  assert.ok((await request(servers.new, 'POST', path, objectOf(migrated.scaled, { spec: { replicas: 1 } }))).ok);
  kubectl(servers.new, ['scale', '--replicas=3', 'widgets.scaled.behaviour.test/sample']);
  assert.is((await request(servers.new, 'GET', `${path}/sample`)).body.spec.replicas, 3);
});

test('an integer quantity is accepted', async () => {
  const object = objectOf(migrated.quota, { spec: { hard: { 'services.loadbalancers': 2, memory: '1Gi' } } });
  assert.is(await tryObject(originals.quota, object), undefined);
  assert.equal((await tryObject(migrated.quota, object)).spec, object.spec);
});

test('a CRD with no schema keeps nested data', async () => {
  assert.equal((await tryObject(migrated.bare, objectOf(migrated.bare, { spec: rich }))).spec, rich);
});

test('every counterexample shows its difference', async () => {
  const counterexamples = verify(originals.stored, byHand).findings.map(({ witness }) => witness);
  assert.ok(counterexamples.length > 2);
  for (const witness of counterexamples) {
    assert.not.ok(
      isDeepStrictEqual(
        contentOf(await tryObject(originals.stored, witness)),
        contentOf(await tryObject(byHand, witness)),
      ),
      JSON.stringify(witness),
    );
  }
});

test('applying the result over the v1beta1 CRD on 1.21 leaves stored objects intact', async () => {
  const path = collection(originals.stored, 'v1');
  kubectl(servers.old, ['apply', '--validate=false', '-f', '-'], toYaml(originals.stored));
  const { body: created } = await request(servers.old, 'POST', path, objectOf(originals.stored, { spec: rich }));
  // The second run also switches the cluster's own pruning on, which would hide a missing marker otherwise.
  for (const pinPruning of [false, true]) {
    kubectl(servers.old, ['apply', '-f', '-'], migrate(toYaml(originals.stored), { pinPruning }).text);
    const { body: live } = await request(
      servers.old,
      'GET',
      `/apis/apiextensions.k8s.io/v1/customresourcedefinitions/${originals.stored.metadata.name}`,
    );
    assert.is(live.spec.preserveUnknownFields, pinPruning ? undefined : true);
    await install();
    const { body: read } = await request(servers.old, 'GET', `${path}/sample`);
    assert.equal(read, created);
    assert.equal((await request(servers.old, 'PUT', `${path}/sample?dryRun=All`, read)).body.spec, rich);
  }
});

test("the model's admission cases are the API server's", async () => {
  for (const [crd, reason] of ADMISSION_CASES) {
    const { ok, body } = await createCrd(crd, { dryRun: true });
    assert.is(ok, !reason, `${reason} ${body.message}`);
  }
});

test("the model's object cases are the API server's", async () => {
  for (const [index, [schema, spec, stored]] of OBJECT_CASES.entries()) {
    const content = await tryObject(modelCrds[index], objectOf(modelCrds[index], { spec }));
    assert.equal(content ? content.spec : REFUSED, stored, JSON.stringify(schema));
  }
});

test('scalars and merge keys are read as kubectl reads them', () => {
  const merges = 'base: &b {a: 1, b: 1}\nfirst: {a: 2, <<: *b, b: 2}\nsecond: {<<: [{a: 3}, *b], c: 1, c: 2}\ny: 1\n';
  const text = `apiVersion: v1\nkind: Any\nmetadata: {name: a}\n${merges}scalars:\n${SCALARS.map(([scalar]) => `- ${scalar}\n`).join('')}last: |\n  text`;
  const read = kubectl(servers.new, ['patch', '--local', '--type=merge', '-p', '{}', '-o', 'json', '-f', '-'], text);
  assert.equal(fromYaml(text), [JSON.parse(read)]);
});

test.run();
