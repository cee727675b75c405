import { mkdirSync, writeFileSync } from 'node:fs';
import { join } from 'node:path';
import { migrateCrd, verify, verifyPaths } from '../../src/index.ts';
import { beta, codes, current, schemaOf, toYaml, widget, withSpec } from '../support/crds.js';
import { cli, committed, scratch } from '../support/files.js';
import { assert, suite } from '../support/suite.js';

const test = suite('verify --breaking');

const STRING = { type: 'string' };
const object = (properties, more) => ({ type: 'object', properties, ...more });
const version = (name, more) => ({
  name,
  served: true,
  storage: name === 'v1',
  schema: {
    openAPIV3Schema: object({ spec: object({ a: { ...STRING, maxLength: 5 }, b: { ...STRING, default: 'x' } }) }),
  },
  ...more,
});
const scale = { specReplicasPath: '.spec.n', statusReplicasPath: '.status.n' };
const BASE = current(
  {},
  {},
  {
    names: { kind: 'Widget', plural: 'widgets', shortNames: ['w'] },
    versions: [
      version('v1', { selectableFields: [{ jsonPath: '.spec.a' }, { jsonPath: '.spec.b' }] }),
      version('v2', { subresources: { status: {} } }),
      version('v0', { served: false }),
    ],
  },
);

function changed(change, base = BASE) {
  const crd = structuredClone(base);
  change(crd.spec, schemaOf(crd).properties.spec, crd);
  return crd;
}

const gate = (before, after, options) => verify(before, after, { breaking: true, ...options });
const inAllVersions = (change) => (spec) =>
  spec.versions.forEach(({ schema }) => change(schema.openAPIV3Schema.properties.spec));

const PASSES = {
  'version-changed': [
    (spec) => spec.versions.push(version('v2alpha1')),
    (spec) => (spec.versions[1].deprecated = true),
  ],
  'names-changed': [(spec) => spec.names.shortNames.push('wi'), (spec) => (spec.names.categories = ['all'])],
  'columns-changed': [
    (spec) => (spec.versions[0].additionalPrinterColumns = [{ name: 'A', type: 'string', jsonPath: '.spec.a' }]),
  ],
  'value-accepted': [(_spec, fields) => delete fields.properties.a.maxLength],
  'field-kept': [
    (_spec, fields) => (fields.properties.c = STRING),
    inAllVersions((fields) =>
      Object.assign(fields, { required: ['c'], properties: { ...fields.properties, c: { ...STRING, default: 'y' } } }),
    ),
  ],
};
const FAILS = {
  'version-changed': [
    (spec) => spec.versions.splice(1, 1),
    (spec) => spec.versions.pop(),
    (spec) => (spec.versions[1].served = false),
    (spec) => spec.versions[0].selectableFields.pop(),
  ],
  'names-changed': [(spec) => (spec.names.shortNames = ['wi'])],
  'scope-changed': [(spec) => (spec.scope = 'Cluster')],
  'status-subresource-changed': [
    (spec) => delete spec.versions[1].subresources,
    (spec) => (spec.versions[0].subresources = { status: {} }),
  ],
  'value-refused': [
    (_spec, fields) => (fields.required = ['a']),
    (_spec, fields) => (fields.properties.a.maxLength = 4),
  ],
  'field-removed': [(spec) => delete spec.versions[1].schema.openAPIV3Schema.properties.spec.properties.a],
  'default-changed': [(_spec, fields) => (fields.properties.b.default = 'y')],
  'merge-strategy-changed': [(_spec, fields) => (fields['x-kubernetes-map-type'] = 'atomic')],
  'invalid-crd': [(_spec, fields) => (fields['x-kubernetes-validations'] = [{ rule: 'self.missing > 1' }])],
};

for (const [cases, status, impacts] of [
  [PASSES, 'verified', ['compatible']],
  [FAILS, 'blocked', ['breaking', 'unknown']],
]) {
  for (const [code, changes] of Object.entries(cases)) {
    test(`${code} is ${status}`, () => {
      for (const change of changes) {
        const result = gate(BASE, changed(change));
        assert.equal([result.status, [...new Set(codes(result))]], [status, [code]], String(change));
        assert.ok(result.findings.every(({ impact }) => impacts.includes(impact)));
        assert.is(verify(BASE, changed(change)).status, 'blocked', 'without the flag, every difference fails');
      }
    });
  }
}

test('the order of selectable fields is no difference, and a scale subresource may come but not go', () => {
  assert.equal(
    verify(
      BASE,
      changed((spec) => spec.versions[0].selectableFields.reverse()),
    ).findings,
    [],
  );
  const scaled = changed((spec) => (spec.versions[0].subresources = { scale }));
  assert.equal([gate(BASE, scaled).status, gate(scaled, BASE).status], ['verified', 'blocked']);
  assert.ok(codes(gate(BASE, scaled), 'warning').includes('scale-subresource-changed'));
});

test('an export can show that nothing is stored in a version that goes', () => {
  const exported = { ...BASE, status: { storedVersions: ['v1'] } };
  assert.is(
    gate(
      exported,
      changed((spec) => spec.versions.pop()),
    ).status,
    'verified',
  );
});

const INTEGER = { type: 'integer' };
const NULLABLE = { ...STRING, nullable: true };
const EITHER = { oneOf: [{ required: ['a'] }, { required: ['b'] }] };
const ruled = (rule) => ({ 'x-kubernetes-validations': [{ rule }] });
const ofSpec = (spec) => current(object({ spec }));

for (const [title, code, before, after] of [
  [
    'an embedded resource becomes an object',
    'field-pruned',
    object({ a: STRING }, { 'x-kubernetes-embedded-resource': true, 'x-kubernetes-map-type': 'atomic' }),
    object({ a: STRING }, { 'x-kubernetes-map-type': 'atomic' }),
  ],
  ['a null now meets an enum', 'value-refused', { ...STRING, enum: ['a'] }, { ...NULLABLE, enum: ['a'] }],
  [
    'a null now counts in a junctor',
    'value-refused',
    object({ a: STRING, b: STRING }, EITHER),
    object({ a: NULLABLE, b: STRING }, EITHER),
  ],
  ['a null no longer gets the default', 'default-changed', { ...STRING, default: 'a' }, { ...NULLABLE, default: 'a' }],
  [
    'a new default picks a second branch',
    'value-refused',
    object({ a: STRING }, EITHER),
    object({ a: STRING, b: { ...STRING, default: 'b' } }, EITHER),
  ],
  [
    'a bound takes over from a looser rule',
    'value-refused',
    { ...INTEGER, ...ruled('self >= 0') },
    { ...INTEGER, minimum: 1 },
  ],
]) {
  test(`${code}: ${title}`, () =>
    assert.equal([...new Set(codes(gate(ofSpec(before), ofSpec(after)), 'error'))], [code]));
}

test('a default of the new storage version reaches the clients of the old one', () => {
  const withB = (name, storage, b) => ({
    name,
    served: true,
    storage,
    schema: { openAPIV3Schema: object({ spec: object({ b }) }) },
  });
  const before = current({}, {}, { versions: [withB('v1', true, INTEGER)] });
  const after = current(
    {},
    {},
    { versions: [withB('v1', false, INTEGER), withB('v2', true, { ...INTEGER, default: 3 })] },
  );
  assert.equal(codes(gate(before, after), 'error'), ['default-changed']);
});

test('the counterexample for a new required field has no field that the old CRD lacks', () => {
  const after = ofSpec(object({ a: STRING, b: STRING, c: STRING }, { required: ['b', 'c'] }));
  const errors = gate(ofSpec(object({ a: STRING })), after).findings.filter(({ severity }) => severity === 'error');
  assert.equal(
    errors.map(({ witness }) => witness.spec),
    [{}, {}],
  );
});

test('a new default that puts an object over its maxProperties breaks it', () => {
  const [before, after] = [{}, { b: { ...STRING, default: 'x' } }].map((more) =>
    current(withSpec(object({ a: STRING, ...more }, { maxProperties: 1 }))),
  );
  assert.equal(codes(gate(before, after), 'error'), ['value-refused']);
});

test('the two outcomes of a changed default show the two values', () => {
  const [{ outcome }] = gate(BASE, changed(FAILS['default-changed'][0])).findings;
  assert.match(`${outcome.before} / ${outcome.after}`, /"x".* \/ .*"y"/);
});

test('declaring a field where unknown ones were kept is one warning, unless a sample breaks', () => {
  const before = migrateCrd(beta(object({ spec: object({ a: STRING }) }))).crd;
  const after = changed((_spec, fields) => {
    fields.properties.c = object({ d: STRING }, { required: ['d'] });
    fields['x-kubernetes-validations'] = [{ rule: '!has(self.c) || has(self.a)' }];
  }, before);
  const { status, findings } = gate(before, after);
  assert.equal(
    [status, findings.map(({ code, severity, field }) => [code, severity, field])],
    [
      'verified',
      [
        ['field-declared', 'warning', '.spec.c'],
        ['oldest-release-raised', 'note', undefined],
      ],
    ],
  );
  assert.equal(codes(gate(before, after, { samples: [widget({ spec: { c: 1 } })] }), 'error'), ['sample-refused']);
});

test('behind a webhook, a version loses a field that the storage version never had', () => {
  const webhook = { conversionReviewVersions: ['v1'], clientConfig: { service: { namespace: 'a', name: 'a' } } };
  const [before, after] = [{ own: STRING }, {}].map((fields) => {
    const versions = [version('v1'), version('v2', { schema: { openAPIV3Schema: object({ spec: object(fields) }) } })];
    return current({}, {}, { versions, conversion: { strategy: 'Webhook', webhook } });
  });
  const { findings } = gate(before, after);
  assert.equal(
    findings.map(({ code, witness }) => [code, witness?.spec]),
    [['field-removed', { own: 'a' }]],
  );
});

const narrowed = changed(inAllVersions((fields) => (fields.properties.a.maxLength = 4)));

test('one change to a schema that several versions share is shown once', () => {
  assert.equal(
    gate(BASE, narrowed).findings.map(({ versions }) => versions),
    [['v1', 'v2']],
  );
});

test('two v1beta1 CRDs can be compared', () => {
  const [short, long] = [4, 5].map((maxLength) => beta({ properties: { spec: { ...STRING, maxLength } } }));
  assert.equal([gate(short, long).status, codes(gate(long, short))], ['verified', ['value-refused']]);
  assert.equal(codes(verify(short, long)), ['invalid-crd']);
  const labelled = beta({ properties: { metadata: { required: ['labels'] } } });
  assert.is(gate(beta({}), labelled).status, 'blocked');
});

test('an exception accepts what it names, and no more', () => {
  const entry = { code: 'value-refused', crd: 'widgets.example.com', field: '.spec.a', reason: 'No one has more.' };
  const { status, findings } = gate(BASE, narrowed, { allow: [entry] });
  assert.equal([status, findings[0].allowed, findings[0].reason], ['verified', true, entry.reason]);
  for (const other of [{ version: 'v1' }, { field: '.spec' }, { crd: 'gadgets.example.com' }])
    assert.is(gate(BASE, narrowed, { allow: [{ ...entry, ...other }] }).status, 'blocked');
  assert.ok(codes(gate(BASE, BASE, { allow: [entry] })).includes('exception-unused'));
});

function repository(config) {
  const cwd = committed(scratch({ 'api/crd.yaml': toYaml(BASE), 'api/test/crd.yaml': toYaml(BASE) }));
  writeFileSync(
    join(cwd, 'api/crd.yaml'),
    toYaml(changed((spec) => spec.versions.push(version('v2alpha1')), narrowed)),
  );
  if (config !== undefined) writeFileSync(join(cwd, '.crd-migrate.yaml'), config);
  return cwd;
}
const run = (cwd, ...flags) => cli(['verify', '--breaking', '--against', 'HEAD', ...flags], { cwd });

test('the advice is an entry that makes the breaking-change check pass', () => {
  const { status, stdout } = run(repository(), '--format', 'json');
  const { advice } = JSON.parse(stdout).files[0].findings.find(({ severity }) => severity === 'error');
  const entry = /\{code: .*\}/.exec(advice)[0];
  assert.equal([status, run(repository(`version: 1\nallow:\n- ${entry}\n`)).status], [1, 0]);
});

test('the Markdown report reads as a changelog', () => {
  const { stdout } = run(repository(), '--format', 'markdown');
  assert.match(
    stdout,
    /^## API changes[^]*### Breaking \(1\)\n\n- `\.spec\.a` .*widgets `v1\/v2`[^]*### Added and loosened/,
  );
});

test('a file of version 1 is found from a subdirectory, and what it excludes is relative to it', () => {
  const cwd = repository(
    'version: 1\nexclude:\n  - api/test\nallow:\n  - code: value-refused\n    field: .spec.a\n    reason: Agreed\n  - {code: field-pruned, version: v1}\n',
  );
  writeFileSync(join(cwd, 'api/test/crd.yaml'), 'kind: CustomResourceDefinition\nplural: [');
  mkdirSync(join(cwd, 'elsewhere'));
  const { status, stdout } = run(join(cwd, 'api'));
  assert.is(status, 0, stdout);
  assert.match(
    stdout,
    /\{code: field-pruned, version: v1\}.*\n.* at \/\S+\/\.crd-migrate\.yaml:8 \(exception-unused\)/,
  );
  assert.is(cli(['--check', '--config', '../.crd-migrate.yaml', '..'], { cwd: join(cwd, 'elsewhere') }).status, 0);
});

test('a mistake in the file is named with its line', () => {
  const MISTAKES = {
    '': ':1: version is missing',
    'version: 2\nlater: true\n': ':1: version must be 1',
    'version: 1\nallow:\n- code: value-refused\n  feild: .a\n': ':4: there is no setting "feild"',
    'version: 1\nallow:\n- reason: a\n': ':3: allow[0] must name a code, a crd, a version or a field',
    'version: 1\nallow:\n- value-refused\n': ':3: allow[0] must be a map',
    'version: 1\nallow:\n- code: value-refuse\n': ':3: there is no finding "value-refuse"; did you mean value-refused?',
    'version: 1\nallow:\n- code: invalid-crd\n': ':3: invalid-crd cannot be allowed',
    'version: 1\nallow: []\nallow: []\n': ':2: allow is given again',
    'version: 1\nallow: [\n': ':2: ',
  };
  const cwd = scratch();
  for (const [config, message] of Object.entries(MISTAKES)) {
    writeFileSync(join(cwd, '.crd-migrate.yaml'), config);
    const { status, stderr } = cli(['.'], { cwd });
    assert.is(status, 2);
    assert.match(stderr, `.crd-migrate.yaml${message}`);
  }
});

test('verifyPaths does what the command does', async () => {
  const cwd = repository();
  const [before, after] = [join(cwd, 'api/test'), join(cwd, 'api/crd.yaml')];
  const results = await Promise.all([
    verifyPaths([cwd], { against: 'HEAD', breaking: true }),
    verifyPaths([before, after], { breaking: true }),
  ]);
  for (const { compared, files } of results) assert.equal([compared, codes(files[0], 'error')], [1, ['value-refused']]);
});

test.run();
