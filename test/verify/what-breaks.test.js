import { validate, verify } from '../../src/index.ts';
import { codes, current, XP } from '../support/crds.js';
import { assert, suite } from '../support/suite.js';

const test = suite('what counts as breaking');

const STRING = { type: 'string' };
const object = (properties, more) => ({ type: 'object', properties, ...more });
const ofSpec = (spec, version) => current(object({ spec }), version);
const check = (before, after, options) => verify(before, after, { breaking: true, ...options });
const column = (jsonPath) => ({ additionalPrinterColumns: [{ name: 'B', type: 'string', jsonPath }] });
const withVersions = (...versions) => {
  const [first] = ofSpec(object({ a: STRING })).spec.versions;
  return current(
    {},
    {},
    { versions: versions.map((version, index) => ({ ...first, storage: index === 0, ...version })) },
  );
};

for (const [name, more] of Object.entries({ pruned: {}, preserved: XP })) {
  test(`a declared field is removed where unknown fields are ${name}`, () => {
    const crds = [{ a: STRING, b: STRING }, { a: STRING }].map((fields) => ofSpec(object(fields, more)));
    assert.equal(codes(check(...crds)), ['field-removed']);
    const stored = { code: 'field-pruned', field: '.spec.b', change: 'field: removed' };
    assert.is(check(...crds, { allow: [stored] }).status, 'verified');
  });
}

test('a declared field is removed where its object becomes a map, and the values of the map are compared with it', () => {
  const codesFor = (values) =>
    check(ofSpec(object({ a: STRING })), ofSpec({ type: 'object', additionalProperties: values }))
      .findings.filter(({ severity }) => severity === 'error')
      .map(({ code }) => code);
  assert.equal([XP, STRING].map(codesFor), [['field-removed'], ['field-removed']]);
  assert.equal(codesFor({ ...STRING, maxLength: 3 }).toSorted(), ['field-removed', 'value-refused']);
});

const SCALE = { subresources: { scale: { specReplicasPath: '.spec.b', statusReplicasPath: '.status.b' } } };
const gainsField = (fields, more, version, b = STRING) =>
  [fields, { ...fields, b }].map((each) => ofSpec(object(each, more), version));

for (const [name, [crds, status]] of Object.entries({
  'beside other fields': [gainsField({ a: STRING }, XP), 'verified'],
  'in an object that kept everything': [gainsField({}, XP), 'blocked'],
  'in an object that pruned everything': [gainsField({}), 'blocked'],
  'of a map, in an object that pruned everything': [
    [{}, { additionalProperties: STRING }].map((more) => ofSpec({ type: 'object', ...more })),
    'blocked',
  ],
  'that a column shows': [gainsField({ a: STRING }, XP, column('.spec.b')), 'blocked'],
  'that a column shows, though it was pruned': [gainsField({ a: STRING }, {}, column('.spec.b')), 'blocked'],
  'that a column shows, and that accepts any value': [
    gainsField({ a: STRING }, XP, column('.spec.b'), { ...XP, nullable: true }),
    'verified',
  ],
  'beside a column of another field': [gainsField({ a: STRING }, XP, column('.status.b')), 'verified'],
  'in a scale path': [gainsField({ a: STRING }, XP, SCALE, { type: 'integer', maximum: 3 }), 'blocked'],
  'in the default of its object': [gainsField({ a: STRING }, { ...XP, default: { b: 'x' } }), 'blocked'],
  'that is the status': [
    [{}, { status: object({ a: STRING }) }].map((more) => current(object({ spec: STRING, ...more }, XP))),
    'blocked',
  ],
})) {
  test(`a newly declared name ${name} is ${status}`, () => assert.is(check(...crds).status, status));
}

const FEATURES = {
  'status subresource': { subresources: { status: {} } },
  'scale subresource': SCALE,
  'selectable field': { selectableFields: [{ jsonPath: '.spec.a' }] },
};
for (const [name, feature] of Object.entries(FEATURES)) {
  test(`a version that kubectl now prefers keeps the ${name}`, () => {
    const old = { name: 'v1beta2', ...feature };
    const statusWith = (version) => check(withVersions(old), withVersions(old, version)).status;
    assert.equal(
      ['v1', 'v1beta10', 'v2beta1', 'v2alpha1', 'v1beta1', 'next'].map((each) => statusWith({ name: each })),
      ['blocked', 'blocked', 'blocked', 'verified', 'verified', 'verified'],
    );
    assert.is(statusWith({ name: 'v1', ...feature }), 'verified');
  });
}

test('a format is judged by the releases in the range, and the finding names the first that enforces it', () => {
  const crds = ['int64', 'int32'].map((format) => ofSpec({ type: 'integer', format }));
  const [finding] = check(...crds).findings;
  assert.match(finding.message, /Kubernetes 1\.36/);
  assert.is(finding.witness.spec, 2 ** 31);
  assert.equal(
    ['1.34..1.35', '1.36'].map((kubeVersion) => check(...crds, { kubeVersion }).status),
    ['verified', 'blocked'],
  );
});

test('a proof may rest on a format only if every release in the range enforces it', () => {
  const crds = [{}, { maxLength: 63 }].map((more) => ofSpec({ ...STRING, format: 'k8s-short-name', ...more }));
  assert.equal(
    [undefined, '1.35'].map((kubeVersion) => check(...crds, { kubeVersion }).status),
    ['blocked', 'verified'],
  );
});

test('a new field names its default, with a warning inside an atomic list', () => {
  const keyed = { 'x-kubernetes-list-type': 'map', 'x-kubernetes-list-map-keys': ['a'] };
  const findings = [{}, keyed].flatMap((type) => {
    const lists = [{}, { b: { ...STRING, default: 'x' } }].map((more) =>
      ofSpec({ type: 'array', items: object({ a: STRING, ...more }, { required: ['a'] }), ...type }),
    );
    return check(...lists).findings;
  });
  assert.equal(
    findings.map(({ severity, message }) => [severity, message.includes('the default "x"')]),
    [
      ['warning', true],
      ['note', true],
    ],
  );
});

test('facts that contradict each other prove nothing', () => {
  const crds = [{}, { pattern: 'a' }].map((more) =>
    ofSpec(object({ a: { ...STRING, ...more } }, { not: { required: ['a'] } })),
  );
  assert.is(check(...crds).status, 'blocked');
});

for (const [jsonPath, isParsed] of Object.entries({
  '.metadata.labels[a.example.com/b]': false,
  '.metadata.labels["a"]': false,
  '.metadata.finalizers[0': false,
  ".metadata.labels['a']": true,
  '.metadata.finalizers[-1:]': true,
  '.metadata.ownerReferences[?(@.kind=="A]")].name': true,
})) {
  test(`the path of a column ${isParsed ? 'parses' : 'does not parse'}: ${jsonPath}`, () =>
    assert.equal(codes(validate(ofSpec(STRING, column(jsonPath)))), isParsed ? [] : ['path-suspect']));
}

test.run();
