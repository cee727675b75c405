import { readFileSync } from 'node:fs';
import { join } from 'node:path';
import { current, fromYaml, toYaml } from '../../support/crds.js';
import { cli, committed, git, scratch } from '../../support/files.js';
import { change, spec } from '../../support/installs.js';
import { assert, suite } from '../../support/suite.js';

const test = suite("the breaking-change check's report and its exceptions");

const crd = (properties, plural = 'widgets', more = {}) =>
  toYaml(current(spec(properties, more)))
    .replaceAll('widgets', plural)
    .replace('Widget', `K${plural}`);
const text = (more) => ({ type: 'string', ...more });
const PLURALS = ['as', 'bs', 'cs', 'ds'];
const inAll = (properties) => Object.fromEntries(PLURALS.map((plural) => [`${plural}.yaml`, crd(properties, plural)]));
const repository = (before, after) => change(committed(scratch(before)), after);
const gate = (cwd, ...flags) => cli(['verify', '--breaking', '--against', 'HEAD', ...flags], { cwd });
const configOf = (cwd) => readFileSync(join(cwd, '.crd-migrate.yaml'), 'utf8');
const fields = (count, schema) =>
  Object.fromEntries(Array.from({ length: count }, (_, index) => [`f${index}`, schema]));

test('one change is one entry, however many CRDs share it, and what breaks comes first', () => {
  const cwd = repository(
    inAll({ mode: text({ enum: ['Boil', 'Simmer'] }) }),
    inAll({ lid: text(), mode: text({ enum: ['Boil'] }) }),
  );
  assert.fixture(
    gate(cwd).stdout,
    `BREAKING   .spec.mode no longer accepts "Simmer"
           in as, bs, cs, ds v1, at as.yaml:24 (value-refused)
           rejected: {"spec":{"mode":"Simmer"}}
added      .spec.lid is added [as, bs, cs, ds v1]

1 breaking change in 4 CRDs; 4 CRDs compared. Judged by Kubernetes 1.34 to 1.37.
Undo what is not meant. To accept all that is left, add --accept REASON, which lists it in .crd-migrate.yaml.
`,
  );
  assert.is(JSON.parse(gate(cwd, '--format', 'json').stdout).files.flatMap(({ findings }) => findings).length, 8);
  assert.is(gate(cwd, '--format', 'github').stdout.match(/^::error/gm).length, 1);
});

test('many changes of one kind are one entry, and a long string is shown by its length', () => {
  const cwd = repository(
    { 'a.yaml': crd(fields(50, text({ maxLength: 300 }))) },
    { 'a.yaml': crd(fields(50, text({ maxLength: 200 }))) },
  );
  const { stdout } = gate(cwd);
  assert.match(
    stdout,
    /^BREAKING +50 new or tighter bounds[^]*\.spec\.f0 now has maxLength 200, and had 300[^]*and 45 more/,
  );
  assert.ok(stdout.split('\n').length < 15);
  assert.is(gate(cwd, '--verbose').stdout.match(/rejected: .*<201 characters>/g).length, 50);
});

test("a generator's version stamp is no change", () => {
  const stamped = (version) =>
    crd({}).replace('metadata:\n', `metadata:\n  annotations: {controller-gen.kubebuilder.io/version: ${version}}\n`);
  assert.is(
    gate(repository({ 'a.yaml': stamped('v1') }, { 'a.yaml': stamped('v2') })).stdout,
    'No breaking change; 1 CRD compared. Judged by Kubernetes 1.34 to 1.37.\n',
  );
});

test('no placeholder and no way up is printed', () => {
  const template = (maxLength) => crd({ a: text({ maxLength }) }).replaceAll('example.com', '{{ .Values.group }}');
  const cwd = repository(
    { 'chart/Chart.yaml': 'name: a', 'chart/templates/a.yaml': template(9), 'docs/a': '' },
    { 'chart/templates/a.yaml': template(5) },
  );
  for (const format of ['text', 'markdown', 'github']) {
    const { status, stdout } = gate(join(cwd, 'docs'), '--no-build', '--verbose', '--format', format, '../chart');
    assert.is(status, 1);
    assert.not.match(stdout, /tpl[\da-f]{12}x|\.\./);
  }
});

test("in Markdown, users' text is code", () => {
  const rule = { rule: "self.a != '`'", message: '@team <b>see</b> #1 [x](y) *now*' };
  const cwd = repository(
    { 'a.yaml': crd({ a: text() }) },
    { 'a.yaml': crd({ a: text() }, 'widgets', { 'x-kubernetes-validations': [rule] }) },
  );
  const { stdout } = gate(cwd, '--format', 'markdown');
  assert.match(stdout, `- \`.spec\` now rejects values that break the CEL rule \`"${rule.message}"\` (widgets v1)`);
  assert.not.match(stdout, '&#');
});

test('SARIF has fingerprints that stay when lines move', () => {
  const resultsAfter = (comment) => {
    const cwd = repository(
      { 'a b.yaml': crd({ a: text() }) },
      { 'a b.yaml': comment + crd({ a: text({ maxLength: 1 }), b: text() }) },
    );
    const { version, runs } = JSON.parse(gate(cwd, '--format', 'sarif').stdout);
    assert.is(version, '2.1.0');
    return runs[0].results;
  };
  const [first, moved] = ['', '# A comment\n'].map(resultsAfter);
  const summary = ({ ruleId, level, locations: [{ physicalLocation }] }) =>
    `${level} ${ruleId} ${physicalLocation.artifactLocation.uri}:${physicalLocation.region.startLine}`;
  assert.equal(moved.map(summary), ['error value-refused a%20b.yaml:23', 'note field-kept a%20b.yaml:26']);
  assert.equal(...[first, moved].map((results) => results.map(({ partialFingerprints }) => partialFingerprints)));
  assert.not.equal(first[0].partialFingerprints, first[1].partialFingerprints);
});

test('--accept writes one entry for the CRDs that share a change, and that entry accepts no other', () => {
  const cwd = repository(
    { ...inAll({ a: text({ maxLength: 9 }) }), 'es.yaml': crd({ a: text({ maxLength: 9 }) }, 'es') },
    inAll({ a: text({ maxLength: 5 }) }),
  );
  const reason = 'No one: has # "more"';
  assert.is(gate(cwd, '--accept', reason).status, 0);
  const crds = PLURALS.map((plural) => `${plural}.example.com`);
  assert.equal(fromYaml(configOf(cwd)), [
    {
      version: 1,
      allow: [{ code: 'value-refused', crds, version: 'v1', field: '.spec.a', change: 'maxLength: 9 -> 5', reason }],
    },
  ]);
  assert.is(gate(cwd).status, 0);
  for (const files of [
    { 'es.yaml': crd({ a: text({ maxLength: 5 }) }, 'es') },
    { 'as.yaml': crd({ a: text({ maxLength: 4 }) }, 'as') },
    { 'as.yaml': crd({ a: text({ maxLength: 5, 'x-kubernetes-validations': [{ rule: "self != 'a'" }] }) }, 'as') },
  ]) {
    assert.is(gate(change(cwd, files)).status, 1);
    change(cwd, { ...inAll({ a: text({ maxLength: 5 }) }), 'es.yaml': crd({ a: text({ maxLength: 9 }) }, 'es') });
  }
});

test('--accept leaves the rest of the file as it is', () => {
  for (const config of [
    '# Ours\r\nversion: 1 # the format\r\nallow:\r\n    # Agreed\r\n    -   {code: field-pruned,   version: v0}\r\n',
    '# Ours\nversion: 1\nallow: # none yet\nexclude: [ a ]\n',
    '\uFEFFversion: 1\nallow: []',
  ]) {
    const cwd = repository({ 'a.yaml': crd({ a: text() }) }, { 'a.yaml': crd({}), '.crd-migrate.yaml': config });
    assert.is(gate(cwd, '--accept', 'Unused').status, 0);
    for (const kept of config.match(/#.*|\{.*\}|\[ a \]|\uFEFF/g)) assert.ok(configOf(cwd).includes(kept), kept);
    assert.is(gate(cwd).status, 0);
  }
});

test('an entry for what was not compared accepts that content alone, and an invalid CRD gets none', () => {
  const computed = (name) => `${crd({})}  {{- include "${name}" . | nindent 2 }}\n`;
  const cwd = repository({ 'a.yaml': computed('a') }, { 'a.yaml': computed('b') });
  assert.is(gate(cwd, '--accept', 'Read').status, 0);
  assert.is(gate(change(cwd, { 'a.yaml': computed('c') })).status, 1);

  const invalid = repository({ 'a.yaml': crd({ b: text() }) }, { 'a.yaml': crd({ a: { type: 'strin' }, b: text() }) });
  assert.is(gate(invalid, '--accept', 'No').status, 1);
  assert.throws(() => configOf(invalid), /ENOENT/);
  for (const reason of [' ', '.']) assert.is(gate(invalid, '--accept', reason).status, 2);
});

test('--released passes a change to what the release did not have', () => {
  const cwd = committed(scratch({ 'a.yaml': crd({ old: text({ maxLength: 5 }) }) }));
  git(cwd, 'tag', 'v1');
  const main = { 'a.yaml': crd({ old: text({ maxLength: 9 }), fresh: text() }), 'b.yaml': crd({}, 'bs') };
  change(cwd, main);
  git(cwd, 'add', '-A');
  git(cwd, 'commit', '-m', 'More');
  for (const [files, status] of [
    [{ 'a.yaml': crd({ old: text({ maxLength: 7 }) }), 'b.yaml': undefined }, 0],
    [{ 'a.yaml': crd({ old: text({ maxLength: 4 }), fresh: text() }) }, 1],
    [{ 'a.yaml': crd({ fresh: text() }) }, 1],
    [{ 'a.yaml': crd({ old: text({ maxLength: 9 }), fresh: text() }, 'widgets', { required: ['fresh'] }) }, 1],
    [{ 'a.yaml': undefined }, 1],
    [{ 'b.yaml': crd({ a: { type: 'strin' } }, 'bs') }, 1],
  ]) {
    change(change(cwd, main), files);
    assert.equal([gate(cwd).status, gate(cwd, '--released', 'v1').status], [1, status], JSON.stringify(files));
  }
});

test.run();
