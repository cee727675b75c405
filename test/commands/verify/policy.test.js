import { readFileSync, writeFileSync } from 'node:fs';
import { join } from 'node:path';
import { verify } from '../../../src/index.ts';
import { codes, current, toYaml } from '../../support/crds.js';
import { cli, cliLater, committed, git, scratch } from '../../support/files.js';
import { change } from '../../support/installs.js';
import { assert, suite } from '../../support/suite.js';

const test = suite('policy and exceptions');

const text = (more) => ({ type: 'string', ...more });
const object = (properties) => ({ type: 'object', properties });
const crdOf = (fields, name = 'v1') => current(object({ spec: object(fields) }), { name });
const check = (crds, options) => verify(...crds, { breaking: true, ...options });
const narrowed = (wrap, version) => [9, 5].map((maxLength) => crdOf(wrap(text({ maxLength })), version));

for (const [name, [crds, entry, status]] of Object.entries({
  'an alpha version': [narrowed((a) => ({ a }), 'v1alpha1'), { version: '*alpha*' }, 'verified'],
  'a stable version, for a pattern of alpha ones': [narrowed((a) => ({ a })), { version: '*alpha*' }, 'blocked'],
  'a CRD of the group': [narrowed((a) => ({ a })), { crd: '*.example.com' }, 'verified'],
  'a CRD whose name only a dot as a wildcard would match': [narrowed((a) => ({ a })), { crd: 'w.dgets*' }, 'blocked'],
  'the field itself': [narrowed((pod) => ({ pod })), { field: '.spec.pod.**' }, 'verified'],
  'an item below the field': [
    narrowed((items) => ({ pod: { type: 'array', items } })),
    { field: '.spec.pod.**' },
    'verified',
  ],
  'a field whose name starts alike': [narrowed((podName) => ({ podName })), { field: '.spec.pod.**' }, 'blocked'],
  'a field below one that is named without a pattern': [
    narrowed((a) => ({ pod: object({ a }) })),
    { field: '.spec.pod' },
    'blocked',
  ],
  'a field, for an entry about the values of a map': [narrowed((a) => ({ a })), { field: '.spec.*' }, 'blocked'],
  'an invalid CRD': [[crdOf({ a: text() }), crdOf({ a: { type: 'text' } })], { crd: '*' }, 'blocked'],
})) {
  test(`${JSON.stringify(entry)} leaves ${name} ${status}`, () =>
    assert.is(check(crds, { allow: [entry] }).status, status));
}

test('what a pattern accepts is still listed, and a pattern that matches nothing is no warning', () => {
  const { findings } = check(
    narrowed((a) => ({ a })),
    { allow: [{ crd: '*' }, { version: '*beta*' }] },
  );
  assert.equal(
    findings.map(({ code, allowed }) => [code, allowed]),
    [['value-refused', true]],
  );
});

test('an entry must name more than a reason', () =>
  assert.throws(
    () =>
      check(
        narrowed((a) => ({ a })),
        { allow: [{ reason: 'All' }] },
      ),
    /a crd, a version or a field/,
  ));

test('deny fails a compatible change, unless allow has it', () => {
  const grown = [['a'], ['a', 'b']].map((members) => crdOf({ a: text({ enum: members }) }));
  const deny = [{ code: 'value-accepted', change: 'enum' }];
  assert.equal([check(grown).status, codes(check(grown, { deny }), 'error')], ['verified', ['value-accepted']]);
  assert.is(check(grown, { deny, allow: [{ field: '.spec.a' }] }).status, 'verified');
  assert.is(check(narrowed((a) => ({ a })).toReversed(), { deny }).status, 'verified');
  assert.throws(() => check(grown, { deny: ['value-acepted'] }), /no finding/);
});

function repository(fields, files = {}) {
  const cwd = committed(scratch({ 'crd.yaml': toYaml(crdOf(fields)), ...files }));
  return {
    cwd,
    edit: (now) => writeFileSync(join(cwd, 'crd.yaml'), toYaml(crdOf(now))),
    run: (base, ...flags) => cli(['verify', '--breaking', '--against', base, ...flags], { cwd }),
    commit: () => git(cwd, 'add', '-A') + git(cwd, 'commit', '-qm', 'Change'),
    settings: () => readFileSync(join(cwd, '.crd-migrate.yaml'), 'utf8'),
  };
}
const limits = (a, b = 9) => ({ a: text({ maxLength: a }), b: text({ maxLength: b }) });

test('a release cycle needs no clean-up by hand', () => {
  const policy = "version: 1\nallow:\n  # Ours\n  - version: '*alpha*'\n";
  const { cwd, edit, run, commit, settings } = repository(limits(9), { '.crd-migrate.yaml': policy });
  const passes = (base, ...flags) => {
    const { status, stdout, stderr } = run(base, '--released', 'v*', ...flags);
    assert.is(status, 0, stdout + stderr);
    assert.not.match(stdout, 'exception-unused');
  };
  git(cwd, 'branch', '-m', 'main');
  git(cwd, 'tag', 'v1.0.0');
  git(cwd, 'switch', '-qc', 'feature');
  edit(limits(5));
  assert.is(run('HEAD', '--released', 'v*').status, 1);
  passes('HEAD', '--accept', 'Agreed');
  commit();
  edit({ ...limits(5), c: text() });
  passes('HEAD');
  commit();
  passes('main');
  git(cwd, 'switch', '-q', 'main');
  git(cwd, 'merge', '-q', 'feature');
  passes('HEAD', '--accept', 'Nothing');
  assert.match(settings(), '9 -> 5');
  assert.not.match(cli(['--check', '.'], { cwd }).stdout, 'exception-unused');

  git(cwd, 'tag', 'v1.1.0');
  edit({ ...limits(5, 3), c: text() });
  passes('HEAD', '--accept', 'Agreed too');
  assert.equal([settings().startsWith(policy), settings().match(/9 -> \d/g)], [true, ['9 -> 3']]);
  commit();
  edit({ ...limits(4, 2), c: text() });
  const { status, stdout } = run('HEAD', '--released', 'v*');
  assert.equal([status, stdout.match(/^BREAKING/gm).length], [1, 2]);
});

test('an entry that is new and matches nothing is reported', () => {
  const { cwd, run } = repository(limits(9));
  writeFileSync(join(cwd, '.crd-migrate.yaml'), 'version: 1\nallow:\n  - {code: value-refused, field: .spec.c}\n');
  assert.match(run('HEAD').stdout, 'exception-unused');
});

test('a pattern of tags means the highest release, by number', () => {
  const { cwd, edit, run, commit } = repository(limits(9));
  git(cwd, 'tag', 'v1.9.0');
  edit({ ...limits(9), c: text() });
  commit();
  git(cwd, 'tag', 'v1.10.0');
  edit({ ...limits(9), c: text(), d: text() });
  commit();
  git(cwd, 'tag', 'v2.0.0-rc.1');
  const statusWithout = (fields, pattern) => {
    edit({ ...limits(9), ...fields });
    return run('HEAD', '--released', pattern).status;
  };
  assert.equal(
    [statusWithout({ c: text() }, 'v*'), statusWithout({ d: text() }, 'v*'), statusWithout({}, 'v1.9.*')],
    [0, 1, 0],
  );
  const { status, stderr } = run('HEAD', '--released', 'v2*');
  assert.equal([status, stderr.includes('shallow clone')], [2, true]);
});

test('a tag that only starts like a version is no release, and a maintenance branch keeps its own', () => {
  const { cwd, edit, run, commit } = repository(limits(9));
  for (const tag of ['vendor-2024', 'validator-v3.0.0']) git(cwd, 'tag', tag);
  edit({ ...limits(9), c: text() });
  commit();
  git(cwd, 'tag', 'v1.1.0');
  edit(limits(9));
  assert.is(run('HEAD', '--released', 'v*').status, 1);
  commit();
  git(cwd, 'tag', 'v2.0.0');
  git(cwd, 'checkout', '-q', 'v1.1.0');
  edit(limits(9));
  assert.is(run('HEAD', '--released', 'v*').status, 1);
});

test('a release that does not exist fails a run that has no change too', () =>
  assert.is(repository(limits(9)).run('HEAD', '--released', 'v9').status, 2));

test('a denied change fails with its reason, also against a release', () => {
  const { cwd, edit, run } = repository(limits(5), {
    '.crd-migrate.yaml': 'version: 1\ndeny:\n  - {field: .spec.a, reason: Generated clients}\n',
  });
  git(cwd, 'tag', 'v1.0.0');
  edit(limits(9));
  const { status, stdout } = run('HEAD', '--released', 'v*');
  assert.equal([status, /^DENIED[^]*reason: Generated clients/.test(stdout)], [1, true]);
});

test('the release decides by the field: one error does not excuse another, nor fail it', () => {
  const { cwd, edit, run, commit } = repository(limits(9));
  git(cwd, 'tag', 'v1.0.0');
  edit({ ...limits(9), c: text() });
  commit();
  edit(limits(5, 5));
  const { findings } = JSON.parse(run('HEAD', '--released', 'v*', '--format', 'json').stdout).files[0];
  assert.equal(findings.map(({ field, severity }) => `${field} ${severity}`).toSorted(), [
    '.spec.a error',
    '.spec.b error',
    '.spec.c note',
  ]);
});

test('a hook passes the first commit', () => {
  const cwd = scratch({ 'crd.yaml': toYaml(crdOf(limits(9))) });
  git(cwd, 'init', '-q');
  git(cwd, 'add', '-A');
  assert.match(cli(['verify', '--breaking', '--against', 'HEAD'], { cwd }).stdout, 'is added');
});

test('of several runs that accept at once, each keeps its entry or fails', async () => {
  const lengths = [1, 2, 3, 4];
  const cwd = scratch(
    Object.fromEntries([9, ...lengths].map((length) => [`${length}.yaml`, toYaml(crdOf(limits(length)))])),
  );
  const runs = await Promise.all(
    lengths.map((length) =>
      cliLater(['verify', '--breaking', '9.yaml', `${length}.yaml`, '--accept', 'Agreed'], { cwd }),
    ),
  );
  const settings = readFileSync(join(cwd, '.crd-migrate.yaml'), 'utf8');
  assert.equal(
    runs.map(({ status }) => status === 0),
    lengths.map((length) => settings.includes(`9 -> ${length}`)),
  );
});

test('a fault that the CRD had before is not reported again', () => {
  const large = (fields) => crdOf({ big: text({ description: 'a'.repeat(270_000) }), ...fields });
  assert.equal(codes(check([large(), large({ a: text() })])), ['field-kept']);
  assert.ok(codes(check([crdOf({ a: text() }), large({ a: text() })])).includes('too-large-for-apply'));
});

test('a narrowed enum comes before any number of bounds', () => {
  const fields = (maxLength, members) => ({
    ...Object.fromEntries(Array.from('abcdefghijkl', (name) => [name, text({ maxLength })])),
    z: text({ enum: members }),
  });
  const cwd = scratch({
    'old.yaml': toYaml(crdOf(fields(9, ['a', 'b']))),
    'new.yaml': toYaml(crdOf(fields(5, ['a']))),
  });
  for (const flags of [[], ['--breaking'], ['--format', 'markdown'], ['--breaking', '--format', 'github']])
    assert.is(/\.spec\.(\w)/.exec(cli(['verify', 'old.yaml', 'new.yaml', ...flags], { cwd }).stdout)[1], 'z');
});

test('SARIF and annotations have a place from the top of the repository, and all that GitHub requires', () => {
  const top = committed(
    scratch({ 'api/old.yaml': toYaml(crdOf(limits(9))), 'api/new.yaml': toYaml(crdOf(limits(5))) }),
  );
  const run = (...flags) =>
    cli(['verify', '--breaking', '--kube-version', '1.99', 'old.yaml', 'new.yaml', ...flags], { cwd: join(top, 'api') })
      .stdout;
  const [{ results, tool }] = JSON.parse(run('--format', 'sarif')).runs;
  assert.equal(
    results.map(({ locations: [{ physicalLocation }] }) => [
      physicalLocation.artifactLocation.uri.startsWith('api/'),
      physicalLocation.region.startLine > 0,
    ]),
    [
      [true, true],
      [true, true],
    ],
  );
  assert.ok(results.every(({ partialFingerprints }) => partialFingerprints.primaryLocationLineHash));
  assert.ok(tool.driver.rules.every(({ shortDescription }) => shortDescription.text));
  assert.match(run('--format', 'github', '--summary', '../summary.md'), /^::error file=api\/new\.yaml,[^]*^BREAKING/m);
  assert.match(readFileSync(join(top, 'summary.md'), 'utf8'), '### Breaking (1)');
});

const gate = (cwd, ...flags) => cli(['verify', '--breaking', '--against', 'HEAD', '--no-build', ...flags], { cwd });
const commit = (cwd) => [git(cwd, 'add', '-A'), git(cwd, 'commit', '-qm', 'More')];
const limitedTo = (maxLength) => toYaml(crdOf({ a: text({ maxLength }) }));

test('an entry for one copy of a CRD does not accept the removal of the last', () => {
  const cwd = committed(scratch({ 'a.yaml': limitedTo(9), 'fixtures/a.yaml': limitedTo(9) }));
  change(cwd, {
    'fixtures/a.yaml': undefined,
    'old.txt': 'version: 1\nallow: [{code: crd-missing, change: "CRD: removed"}]\n',
  });
  assert.is(gate(cwd).status, 1);
  assert.is(gate(cwd, '--config', 'old.txt').status, 0);
  assert.is(gate(cwd, '--accept', 'A fixture').status, 0);
  commit(cwd);
  assert.is(gate(change(cwd, { 'a.yaml': undefined })).status, 1);
});

test('with --released, the annotation keeps a CRD only once a release has it', () => {
  const kept = limitedTo(9).replace('metadata:\n', 'metadata:\n  annotations: {helm.sh/resource-policy: keep}\n');
  const cwd = committed(
    scratch({ 'Chart.yaml': 'apiVersion: v2\nname: c\nversion: 1.0.0\n', 'templates/a.yaml': limitedTo(9) }),
  );
  git(cwd, 'tag', 'v1.0.0');
  commit(change(cwd, { 'templates/a.yaml': kept }));
  change(cwd, { 'templates/a.yaml': undefined, 'crds/a.yaml': kept });
  assert.match(gate(cwd, '--released', 'v*').stdout, 'for users of v1.0.0, `helm upgrade` deletes');
  assert.equal([gate(cwd).status, gate(cwd, '--released', 'v*').status], [0, 1]);
  git(cwd, 'tag', 'v1.1.0');
  assert.is(gate(cwd, '--released', 'v*').status, 0);
});

test('the user and the query in the URL of a webhook are not shown', () => {
  const [before, after] = ['https://localhost/a', 'https://me:hunter2@localhost/a?b=hunter2'].map((url) => {
    const webhook = { conversionReviewVersions: ['v1'], clientConfig: { url } };
    return current({ type: 'object' }, {}, { conversion: { strategy: 'Webhook', webhook } });
  });
  const result = check([before, after]);
  assert.is(result.status, 'blocked');
  assert.not.match(JSON.stringify(result), 'hunter2');
});

test.run();
