import { execFileSync, spawnSync } from 'node:child_process';
import { readFileSync, rmSync, writeFileSync } from 'node:fs';
import { delimiter, join } from 'node:path';
import { pathToFileURL } from 'node:url';
import get from 'lodash/get.js';
import { parse, stringify } from 'yaml';
import { installFromCondaForge } from '../support/conda.js';
import { current, toYaml } from '../support/crds.js';
import { committed, freshClone, git, scratch } from '../support/files.js';
import { assert, suite } from '../support/suite.js';

const test = suite('the pre-commit hook and the GitHub Action');

const tools = join(installFromCondaForge('ci', ['pre-commit', 'actionlint']), 'bin');
const product = freshClone();
const crdOf = (limits) => {
  const properties = Object.fromEntries(
    Object.entries(limits).map(([name, maximum]) => [name, { type: 'integer', maximum }]),
  );
  return toYaml(current({ type: 'object', properties: { spec: { type: 'object', properties } } }));
};
const headOf = (cwd, name = 'HEAD') => git(cwd, 'rev-parse', name).trim();
const documented = (sign) =>
  [...readFileSync('docs/breaking-changes.md', 'utf8').matchAll(/```yaml\n([^]*?)```/g)]
    .map(([, text]) => text)
    .find((text) => text.includes(sign));

test('pre-commit installs the hook from a clone, and it stops a breaking commit and a deletion', () => {
  const config = parse(documented('repos:'));
  Object.assign(config.repos[0], { repo: product, rev: headOf(product) });
  const cwd = committed(scratch({ 'crd.yaml': crdOf({ a: 9 }), '.pre-commit-config.yaml': stringify(config) }));
  git(cwd, 'tag', 'v1.0.0');
  const env = { ...process.env, PATH: process.env.PATH + delimiter + tools, PRE_COMMIT_HOME: scratch() };
  const commit = (text) => {
    if (text) writeFileSync(join(cwd, 'crd.yaml'), text);
    else rmSync(join(cwd, 'crd.yaml'));
    return spawnSync('git', ['-c', 'user.name=test', '-c', 'user.email=test@example.com', 'commit', '-am', 'Change'], {
      cwd,
      env,
      encoding: 'utf8',
    });
  };
  execFileSync(join(tools, 'pre-commit'), ['install'], { cwd, env });
  const harmless = commit(crdOf({ a: 9, b: 9 }));
  assert.is(harmless.status, 0, harmless.stderr);
  assert.match(commit(crdOf({ a: 5, b: 9 })).stderr, /BREAKING .*maximum 5/);
  assert.match(commit().stderr, 'crd-missing');
  assert.is(git(cwd, 'rev-list', '--count', 'HEAD'), '2\n');
});

const action = parse(readFileSync('action.yml', 'utf8'));

/** Runs a step as the runner would: its expressions are filled in, and only in `env`. */
function runStep({ run, env = {} }, cwd, { inputs = {}, event = {}, ref = 'refs/pull/1/merge' } = {}) {
  assert.not.match(run, '${{');
  const defaults = Object.fromEntries(Object.entries(action.inputs).map(([name, input]) => [name, input.default]));
  const context = {
    inputs: { ...defaults, ...inputs },
    github: { event: { repository: { default_branch: 'main' }, ...event } },
  };
  const filled = Object.entries(env).map(([name, value]) => [
    name,
    get(context, /^\$\{\{ (.*) \}\}$/.exec(value)[1], ''),
  ]);
  const summary = join(scratch({ summary: '' }), 'summary');
  const result = spawnSync('bash', ['--noprofile', '--norc', '-eo', 'pipefail', '-c', run], {
    cwd,
    encoding: 'utf8',
    env: {
      ...process.env,
      ...Object.fromEntries(filled),
      GITHUB_ACTION_PATH: product,
      GITHUB_STEP_SUMMARY: summary,
      GITHUB_REF: ref,
    },
  });
  return { ...result, summary: readFileSync(summary, 'utf8') };
}

/** The branch narrows a, which is released, and b, which is not. Since it started, main has gained a field. */
function remote() {
  const cwd = committed(scratch({ 'my api/crd.yaml': crdOf({ a: 9 }), 'my api/other.txt': '' }));
  const commit = (name, text) => {
    writeFileSync(join(cwd, 'my api', name), text);
    git(cwd, 'add', '-A');
    git(cwd, 'commit', '-qm', 'Change');
    return headOf(cwd);
  };
  git(cwd, 'branch', '-m', 'main');
  git(cwd, 'tag', 'v1.0.0');
  const start = commit('crd.yaml', crdOf({ a: 9, b: 9 }));
  git(cwd, 'switch', '-qc', 'feature');
  commit('crd.yaml', crdOf({ a: 5, b: 5 }));
  const head = commit('other.txt', 'a');
  git(cwd, 'switch', '-q', 'main');
  const base = commit('more.yaml', crdOf({ c: 1 }).replaceAll('example.com', 'example.org'));
  git(cwd, 'switch', '-qc', 'merged');
  git(cwd, 'merge', '-q', '--no-edit', 'feature');
  const checkout = (branch) => {
    const clone = scratch();
    git(clone, 'clone', '-q', '--depth=1', '--no-tags', `--branch=${branch}`, pathToFileURL(cwd).href, '.');
    return clone;
  };
  return { start, head, base, checkout };
}

const [install, check] = action.runs.steps;
const { start, head, base, checkout } = remote();
const PULL_REQUEST = { pull_request: { base: { sha: base }, head: { sha: head } } };

test('the first step builds the command', () => assert.is(runStep(install, scratch()).status, 0));

for (const [name, [branch, context]] of Object.entries({
  'the merge of a pull request': ['merged', { event: PULL_REQUEST }],
  'the head of a pull request': ['feature', { event: PULL_REQUEST }],
  'a merge queue': ['merged', { event: { merge_group: { base_sha: base } } }],
  'a push to a branch': ['feature', { event: { before: '0'.repeat(40) }, ref: 'refs/heads/feature' }],
  'a push to the default branch': ['merged', { event: { before: start }, ref: 'refs/heads/main' }],
})) {
  test(`in a shallow clone, it writes the log, the annotations and the summary of ${name}`, () => {
    const { status, stdout, stderr, summary } = runStep(check, checkout(branch), {
      ...context,
      inputs: { released: 'v*', paths: 'my api\n' },
    });
    assert.is(status, 1, stderr);
    assert.equal(stdout.match(/^::error file=[^,]*/gm), ['::error file=my api/crd.yaml']);
    assert.match(stdout, /^BREAKING +\.spec\.a[^]*^unreleased +\.spec\.b/m);
    assert.match(summary, '### Breaking (1)');
  });
}

test('it passes a harmless push', () =>
  assert.is(runStep(check, checkout('main'), { event: { before: start }, ref: 'refs/heads/main' }).status, 0));

test('it fails where it would compare a commit with itself', () => {
  for (const context of [{ event: PULL_REQUEST }, { ref: 'refs/heads/main' }])
    assert.is(runStep(check, checkout('main'), context).status, 2);
});

test('its inputs are data', () => {
  for (const name of Object.keys(action.inputs)) {
    const cwd = checkout('merged');
    const { status, stderr } = runStep(check, cwd, {
      event: PULL_REQUEST,
      inputs: { [name]: '--help"; $(touch made) `touch made`' },
    });
    assert.equal([status, git(cwd, 'status', '--short')], [2, ''], name);
    assert.match(stderr, '::error');
  }
});

test('actionlint accepts the documented workflow, and its inputs', () => {
  const workflow = documented('jobs:');
  const local = workflow.replace(/uses: \S+\/crd-migrate@\S+/, 'uses: ./');
  assert.is.not(local, workflow);
  const cwd = committed(
    scratch({
      '.github/workflows/a.yaml': workflow,
      '.github/workflows/b.yaml': local,
      'action.yml': readFileSync('action.yml'),
    }),
  );
  const { status, stdout } = spawnSync(join(tools, 'actionlint'), { cwd, encoding: 'utf8' });
  assert.is(status, 0, stdout);
});

test.run();
