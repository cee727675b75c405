import { join } from 'node:path';
import { validate, validatePaths, verify } from '../../../src/index.ts';
import { beta, codes, current, toYaml, widget, withSpec, XP } from '../../support/crds.js';
import { cli, committed, scratch } from '../../support/files.js';
import { change } from '../../support/installs.js';
import { CRD, OBJECTS, sized } from '../../support/object-cases.js';
import { assert, suite } from '../../support/suite.js';

const test = suite('validate');

const messages = (input, options) => validate(input, { crds: CRD, ...options }).findings.map(({ message }) => message);

for (const [name, [object, expected]] of Object.entries(OBJECTS)) {
  test(name, () => {
    const result = validate(toYaml(CRD, object));
    assert.equal(result.findings.map(({ code, field }) => `${code} ${field}`).toSorted(), expected);
    assert.is(result.status, expected.some((each) => !each.startsWith('null-')) ? 'blocked' : 'verified');
    assert.not.match(JSON.stringify(result), 'secret');
  });
}

test('each fault is at its own line, with the object and what may have been meant', () => {
  const text =
    'kind: List\napiVersion: v1\nitems:\n- apiVersion: example.com/v1\n  kind: Widget\n  metadata: {name: a, namespace: b}\n  spec:\n    size: 6\n    mdoe: Boil\n';
  const { findings } = validate(text, { crds: toYaml(CRD) });
  assert.equal(
    findings.map(({ line, message }) => `${line} ${message}`),
    [
      '8 Widget b/a: .spec.size must meet the rule self.size <= self.most',
      '9 Widget b/a: .spec.mdoe is no field of Widget; did you mean mode?',
    ],
  );
  assert.equal(findings[0].object, { apiVersion: 'example.com/v1', kind: 'Widget', namespace: 'b', name: 'a' });
  assert.match(messages(sized({}, { kind: 'widget' }))[0], /did you mean Widget\?/);
  assert.match(messages(sized({}, { apiVersion: 'example.com/V1' }))[0], /did you mean v1\?/);
  assert.match(messages(sized({}, { apiVersion: 'exmaple.com/v1' }))[0], /did you mean example\.com\?/);
});

test('objects as people save them give the same result', () => {
  const text = toYaml(sized({ size: 6 }));
  const { apiVersion, kind, ...bare } = sized({ size: 6 });
  const forms = [
    `\uFEFF---\n${text.replaceAll('\n', '\r\n')}---\n# The end.\n`,
    JSON.stringify([sized({ size: 6 })]),
    `${JSON.stringify(sized())}\n${JSON.stringify(sized({ size: 6 }))}`,
    { apiVersion, kind: `${kind}List`, items: [bare] },
  ];
  for (const form of forms) assert.equal(messages(form), messages(text));
});

test('other kinds are skipped and counted, and what lacks a kind is not one of them', () => {
  const others = [{ apiVersion: 'v1', kind: 'Secret' }, widget({}, { apiVersion: 'elsewhere.io/v1' })];
  const { status, validated } = validate([CRD, sized(), ...others]);
  assert.equal([status, validated], ['verified', { crds: 1, objects: 1, skipped: 2 }]);
  assert.equal(codes(validate(others)), ['no-object-checked']);
  assert.equal(codes(validate(toYaml(sized({ size: 6 })) + toYaml(sized()), { crds: CRD })).slice(0, 1), [
    'duplicate-key',
  ]);
  assert.match(messages({ apiVersion: 'v1', Kind: 'Secret' }).join(), 'must have kind in place of Kind');
  assert.equal([validate('').status, codes(validate('a: [\n---\nb: ['))], ['blocked', ['unreadable', 'unreadable']]);
});

test('a CRD that the API server rejects fails, and so does one to judge by that cannot be read', () => {
  assert.equal(codes(validate(current({ type: 'array' }))).slice(0, 1), ['invalid-crd']);
  assert.equal(codes(validate(beta())), ['invalid-crd']);
  assert.is(validate(`${toYaml(CRD)}---\nkind: CustomResourceDefinition\nspec: {names: {}}\n`).status, 'blocked');
  assert.equal(codes(validate(sized(), { crds: current({ required: true }) }), 'error'), ['invalid-crd']);
  assert.is(validate(sized(), { crds: beta() }).status, 'verified');
});

test('an unknown key in a schema is rejected, except below items and additionalProperties, where it is dropped', () => {
  const misspelt = { type: 'string', maxlength: 1 };
  const holder = { type: 'object', properties: { items: misspelt } };
  const verdict = (schema) =>
    validate(current(withSpec(schema))).findings.map(({ severity, code }) => `${severity} ${code}`);
  assert.equal(verdict(holder), ['error invalid-crd']);
  assert.equal(verdict({ type: 'array', items: holder }), ['warning ignored-key']);
  assert.equal(verdict({ type: 'object', additionalProperties: misspelt }), ['warning ignored-key']);
});

test('a rule that cannot be evaluated is undecided', () => {
  const crds = current(
    withSpec({ type: 'integer', 'x-kubernetes-validations': [{ rule: "'%e'.format([double(self)]) != '1'" }] }),
  );
  assert.equal(codes(validate(widget({ spec: 2 }), { crds }), 'error'), ['not-provable']);
  const untyped = current(
    withSpec({ type: 'integer', 'x-kubernetes-validations': [{ rule: '[?optional.of(self)].size() > 0' }] }),
  );
  assert.equal(codes(validate(untyped), 'error'), ['not-provable']);
});

const errorsIn = async (cwd, options) => {
  const { files } = await validatePaths([cwd], options);
  return files.flatMap(({ path, findings }) => findings.map(({ code }) => `${path.slice(cwd.length + 1)} ${code}`));
};

test('an object is judged by the nearest copy of its CRD, and other YAML in a directory is no matter', async () => {
  const cwd = scratch({
    'a/crd.yaml': toYaml(CRD),
    'a/one.yaml': toYaml(sized({ size: 6 })),
    'b/crd.yaml': toYaml(current(withSpec({ type: 'object', properties: { size: { type: 'integer' } } }))),
    'b/one.yaml': toYaml(sized({ size: 6 })),
    'values.yaml': 'a: 1\n',
    'foreign.yaml': 'a: [\n',
    'ours.yaml': 'apiVersion: example.com/v1\na: [\n',
  });
  assert.equal((await errorsIn(cwd)).toSorted(), [
    'a/crd.yaml crd-copies-differ',
    'a/one.yaml invalid-object',
    'b/crd.yaml crd-copies-differ',
    'ours.yaml unreadable',
  ]);
});

test('what a revision had too is judged as an update', async () => {
  const withDisk = (disk, more) => toYaml(sized({ disk, ...more }));
  const after = (changes, before = withDisk('a')) =>
    errorsIn(change(committed(scratch({ 'crd.yaml': toYaml(CRD), 'a.yaml': before })), changes), { against: 'HEAD' });
  assert.equal(await after({ 'a.yaml': withDisk('b') }), ['a.yaml invalid-object']);
  assert.equal(await after({ 'a.yaml': undefined, 'b.yaml': withDisk('b') }), ['b.yaml invalid-object']);
  assert.equal(await after({ 'a.yaml': withDisk('a', { size: 2 }), 'b.yaml': withDisk('b') }), []);
  // Ratcheting forgives what was stored, and nothing new.
  assert.equal(await after({}, withDisk('a', { mode: 'Old' })), []);
  assert.equal(await after({ 'a.yaml': withDisk('a', { mode: 'Old' }) }), ['a.yaml invalid-object']);
  const duplicates = { ports: [{ name: 'a' }, { name: 'a' }] };
  const more = { ports: [...duplicates.ports, { name: 'b' }] };
  assert.equal(await after({ 'a.yaml': withDisk('a', more) }, withDisk('a', duplicates)), []);
  const scoped = { ...CRD, spec: { ...CRD.spec, scope: 'Cluster' } };
  assert.equal(await after({ 'crd.yaml': toYaml(scoped) }), ['crd.yaml update-refused']);
});

test('a file that git ignores was in no revision', () => {
  const cwd = change(committed(scratch({ 'crd.yaml': toYaml(CRD), '.gitignore': 'a.yaml\n' })), {
    'a.yaml': toYaml(sized({ mode: 'Old' })),
  });
  assert.is(cli(['validate', '--against', 'HEAD', 'crd.yaml', 'a.yaml'], { cwd }).status, 1);
});

test('the command reads a pipe, and an empty one or missing CRDs exit 2', () => {
  const cwd = scratch({ 'crd.yaml': toYaml(CRD), 'none.yaml': 'a: 1\n' });
  const run = (input, crds = 'crd.yaml') => cli(['validate', '-', '--crds', crds], { cwd, input });
  const { status, stdout } = run(toYaml(sized({ size: 6 }), { apiVersion: 'v1', kind: 'Secret' }));
  assert.is(status, 1);
  assert.match(
    stdout,
    /^-:6:3 error invalid-object .*\n\nBuilt-in kinds, .*: Secret \(1\)\.\n1 custom resource checked, 1 of other kinds skipped; 1 error\. Judged by Kubernetes 1\.34\.\n$/,
  );
  assert.equal([run(toYaml(sized())).status, run('').status, run(toYaml(sized()), 'none.yaml').status], [0, 2, 2]);
});

test('a directory that is named like a command is migrated as ./validate', () => {
  const cwd = scratch({ 'validate/crd.yaml': toYaml(beta()) });
  assert.match(cli(['./validate'], { cwd }).stdout, /^1 file to migrate/m);
  assert.is(cli(['validate'], { cwd }).status, 2);
});

test('--crds wins over a copy in the tree, and a finding names the copy that was used', async () => {
  const stale = current(withSpec({ type: 'object', ...XP }));
  const cwd = scratch({
    'current.yaml': toYaml(CRD),
    'repo/crd.yaml': toYaml(stale),
    'repo/a.yaml': toYaml(sized({ size: 6 })),
  });
  const { files } = await validatePaths([join(cwd, 'repo')], { crds: [join(cwd, 'current.yaml')] });
  assert.match(
    files.find(({ status }) => status === 'blocked').findings[0].message,
    /by the CRD at .*current\.yaml:1\)$/,
  );
});

test('skipped kinds are listed, and --require-crds fails the custom resources among them', () => {
  const others = [
    'apps/v1 Deployment',
    'networking.k8s.io/v1 Ingress',
    'gateway.networking.k8s.io/v1 Gateway',
    'kubelet.config.k8s.io/v1 Settings',
  ].map((sort) => {
    const [apiVersion, kind] = sort.split(' ');
    return { apiVersion, kind };
  });
  const { skippedKinds, status } = validate([CRD, ...others]);
  assert.equal(
    [status, Object.keys(skippedKinds.builtIn).length, skippedKinds.customResources],
    ['verified', 3, { 'Gateway.gateway.networking.k8s.io': 1 }],
  );
  const { findings } = validate([CRD, ...others], { requireCrds: true });
  assert.equal(
    findings.map(({ severity, code, object }) => [severity, code, object.kind]),
    [['error', 'unknown-kind', 'Gateway']],
  );
});

test('an error about an enum lists the allowed values', () => {
  assert.match(messages(sized({ mode: 'Old' }))[0], /in its enum: "Boil"$/);
});

test('a Crossplane definition gives a composite and a claim, with the fields that Crossplane adds', () => {
  const schema = {
    openAPIV3Schema: withSpec({ type: 'object', properties: { size: { type: 'integer', maximum: 5 } } }),
  };
  const definition = {
    apiVersion: 'apiextensions.crossplane.io/v1',
    kind: 'CompositeResourceDefinition',
    spec: {
      group: 'example.com',
      names: { kind: 'XWidget', plural: 'xwidgets' },
      claimNames: { kind: 'Widget', plural: 'widgets' },
      versions: [{ name: 'v1', served: true, referenceable: true, schema }],
    },
  };
  const claim = widget({ spec: { size: 9, compositionRef: { name: 'a' }, compositeDeletePolicy: 'Foreground' } });
  for (const input of [[definition, claim, { ...claim, kind: 'XWidget' }]].flatMap((all) => [all, toYaml(...all)])) {
    const { findings } = validate(input, { requireCrds: true });
    assert.equal(findings.map(({ object, field }) => `${object.kind} ${field}`).toSorted(), [
      'Widget .spec.size',
      'XWidget .spec.compositeDeletePolicy',
      'XWidget .spec.size',
    ]);
  }
});

test('two CRDs on one line each get their finding', () => {
  const items = ['a.example.com', 'b.example.com'].map((group) => current(withSpec({ type: 'int' }), {}, { group }));
  assert.is(validate(JSON.stringify({ kind: 'List', items })).findings.length, 2);
});

test('verify and validate agree on a key that the API server drops', () => {
  const crd = current(
    withSpec({ type: 'array', items: { type: 'string', maxlength: 1 } }),
    {},
    { group: 'example.org' },
  );
  assert.equal([codes(validate(crd)), codes(verify([CRD], [CRD, crd]))], [['ignored-key'], ['ignored-key']]);
});

test('an object of that name in another namespace is another object', async () => {
  const inNamespace = (namespace, disk) => toYaml(sized({ disk }, { metadata: { name: 'a', namespace } }));
  const cwd = change(
    committed(scratch({ 'crd.yaml': toYaml(CRD), 'a.yaml': `${inNamespace('x', 'a')}---\n${inNamespace('z', 'b')}` })),
    {
      'a.yaml': `${inNamespace('x', 'b')}---\n${inNamespace('z', 'b')}`,
    },
  );
  assert.equal(await errorsIn(cwd, { against: 'HEAD' }), ['a.yaml invalid-object']);
});

test('a custom resource that etcd does not take is invalid', () => {
  assert.match(messages(sized({ extra: { a: 'a'.repeat(2_000_000) } })).join(), /larger than the 1\.5 MiB/);
});

test('from 1.36 on, a bound outside its format rejects every value', () => {
  const crds = current(withSpec({ type: 'integer', format: 'int32', maximum: 2 ** 32 - 1 }));
  assert.equal(
    ['1.35', '1.36'].map((kubeVersion) => validate(widget({ spec: 1 }), { crds, kubeVersion }).status),
    ['verified', 'blocked'],
  );
});

test.run();
