import { execSync } from 'node:child_process';
import { validatePaths, verifyPaths } from '../../../src/index.ts';
import { committed, git, scratch } from '../../support/files.js';
import { binWith, errorsIn, inDirectory } from '../../support/programs.js';
import { change, errorsOfCheck, NARROWER, WIDGETS } from '../../support/installs.js';
import { assert, suite } from '../../support/suite.js';

const test = suite('a revision is read as a checkout of it would be');

const env = {
  ...process.env,
  GIT_CONFIG_COUNT: '3',
  ...Object.fromEntries(
    Object.entries({ 'user.name': 'test', 'user.email': 'test@example.com', 'protocol.file.allow': 'always' }).flatMap(
      ([key, value], index) => [
        [`GIT_CONFIG_KEY_${index}`, key],
        [`GIT_CONFIG_VALUE_${index}`, value],
      ],
    ),
  ),
};
const COMMIT = 'git add -A && git commit -qm next';

/** `first` makes the revision, and `then` the change. */
async function codesAfter(files, first, then, paths = []) {
  const cwd = committed(scratch({ 'README.md': '', ...files }));
  execSync(`${first} && git tag base && ${then}`, { cwd, env, stdio: 'pipe' });
  const errors = await errorsOfCheck(cwd, paths, { build: false, against: 'base' });
  return errors.map((error) => error.replace(/:\d+/, ''));
}

const BOTH = { 'all/wide/a.yaml': WIDGETS, 'all/narrow/a.yaml': NARROWER };

test('a link that is pointed at a narrower file, or directory', async () => {
  const linked = (target, link) => `mkdir -p crds && ln -sfn ${target} ${link}`;
  for (const paths of [[], ['crds']]) {
    const toFile = (name) => linked(`../all/${name}/a.yaml`, 'crds/a.yaml');
    assert.equal(await codesAfter(BOTH, `${toFile('wide')} && ${COMMIT}`, toFile('narrow'), paths), [
      'crds/a.yaml value-refused',
    ]);
    assert.equal(await codesAfter(BOTH, `${toFile('narrow')} && ${COMMIT}`, toFile('wide'), paths), []);
    const toDirectory = (name) => linked(`../all/${name}`, 'crds/v');
    assert.equal(await codesAfter(BOTH, `${toDirectory('wide')} && ${COMMIT}`, toDirectory('narrow'), paths), [
      'crds/v/a.yaml value-refused',
    ]);
  }
});

test('a link that stays, while what it leads to outside the paths changes', async () => {
  const first = `mkdir crds && ln -s ../all/wide/a.yaml crds/a.yaml && ${COMMIT}`;
  assert.equal(await codesAfter(BOTH, first, 'cp all/narrow/a.yaml all/wide', ['crds']), ['crds/a.yaml value-refused']);
  const ofDirectory = `mkdir crds && ln -s ../all/wide crds/v && ${COMMIT}`;
  assert.equal(await codesAfter(BOTH, ofDirectory, 'cp all/narrow/a.yaml all/wide', ['crds']), [
    'crds/v/a.yaml value-refused',
  ]);
});

test('a symlinked directory is read in the revision, beside a plain file that changed too', async () => {
  const files = { ...BOTH, 'crds/other.yaml': 'a: 1\n' };
  const first = `ln -s ../all/wide crds/v && ${COMMIT}`;
  const then = 'cp all/narrow/a.yaml all/wide && echo "a: 2" > crds/other.yaml';
  assert.equal(await codesAfter(files, first, then, ['crds']), ['crds/v/a.yaml value-refused']);
});

test('a path that neither the revision nor the working tree has fails, beside one that has a CRD', async () => {
  await assert.rejects(codesAfter(BOTH, 'true', 'true', ['all', 'typo']), /typo is neither in the working tree/);
});

test('a link that led out of the repository', async () => {
  assert.equal(await codesAfter(BOTH, `ln -s ../nowhere.yaml a.yaml && ${COMMIT}`, 'ln -sf all/narrow/a.yaml a.yaml'), [
    'a.yaml not-compared',
  ]);
});

test('a file with a filter', async () => {
  const filter = "git config filter.rot.clean 'tr a-z n-za-m' && git config filter.rot.smudge 'tr a-z n-za-m'";
  const first = `${filter} && echo 'a.crd.yaml filter=rot' > .gitattributes && cp all/wide/a.yaml a.crd.yaml && ${COMMIT}`;
  assert.equal(await codesAfter(BOTH, first, 'cp all/narrow/a.yaml a.crd.yaml'), ['a.crd.yaml value-refused']);
  const pointer = (id) => `printf 'version https://git-lfs.github.com/spec/v1\\noid sha256:${id}\\n' > a.yaml`;
  assert.ok((await codesAfter({}, `${pointer(1)} && ${COMMIT}`, pointer(2))).includes('a.yaml not-compared'));
});

test('a submodule that moves, loses a CRD, goes, or is not there', async () => {
  const origin = committed(scratch({ 'a.yaml': WIDGETS, 'README.md': '' }));
  git(origin, 'tag', 'wide');
  execSync(`cat > a.yaml && ${COMMIT} && git tag narrow && git rm -q a.yaml && ${COMMIT} && git tag empty`, {
    cwd: origin,
    env,
    input: NARROWER,
  });
  const first = `git submodule -q add ${origin} sub && git -C sub checkout -q wide && ${COMMIT}`;
  const moveTo = (tag) => `git -C sub checkout -q ${tag} && git add sub`;
  const ignoring = 'git config -f .gitmodules submodule.sub.ignore all';
  for (const [then, expected] of [
    ['true', []],
    [moveTo('narrow'), ['sub/a.yaml value-refused']],
    [`${moveTo('narrow')} && ${ignoring}`, ['sub/a.yaml value-refused']],
    [moveTo('empty'), ['sub/a.yaml crd-missing']],
    ['git rm -qf sub', ['sub/a.yaml crd-missing']],
    ['git rm -qf sub && rm -rf .git/modules', ['sub not-compared']],
    [`${moveTo('narrow')} && ${COMMIT} && git submodule -q deinit -f sub`, ['sub not-compared']],
  ])
    assert.equal(await codesAfter({}, first, then), expected, then);
});

test('one of two paths is inside a submodule that lacks its earlier commit', async () => {
  const origin = committed(scratch({ 'crds/a.yaml': WIDGETS }));
  const other = committed(scratch({ 'crds/a.yaml': NARROWER }));
  const first = `git submodule -q add ${origin} sub && ${COMMIT}`;
  const then = `rm -rf sub .git/modules && git clone -q ${other} sub && git add sub`;
  assert.ok((await codesAfter(BOTH, first, then, ['all', 'sub/crds'])).includes('sub not-compared'));
});

test('a sparse checkout', async () => {
  const files = {
    'in/other.txt': '',
    'out/a.yaml': WIDGETS,
    'narrow.txt': NARROWER.replace('apiVersion', '# \napiVersion'),
  };
  const sparse = `${COMMIT} && git sparse-checkout set in`;
  assert.equal(await codesAfter(files, 'true', `cp narrow.txt out/a.yaml && ${sparse}`), ['out/a.yaml value-refused']);
  assert.equal(
    await codesAfter(files, 'true', `cp narrow.txt in/a.yaml && echo >> out/a.yaml && ${sparse}`, ['in']),
    [],
  );
});

const PATCHED = {
  'crd.yaml': WIDGETS,
  'kustomization.yaml':
    'resources: [crd.yaml]\npatches: [{path: my limit.yaml, target: {kind: CustomResourceDefinition}}]\n',
  'my limit.yaml': limit(10),
};

function limit(maximum) {
  return `- {op: add, path: /spec/versions/0/schema/openAPIV3Schema/properties/spec/properties/size/maximum, value: ${maximum}}\n`;
}

const gate = (cwd, options, variables, bin = binWith()) =>
  inDirectory(cwd, bin, () => verifyPaths([], { breaking: true, against: 'HEAD', ...options }), variables);

test('a patch is a symlink, and its target is edited or replaced', async () => {
  const { 'my limit.yaml': wide, ...files } = PATCHED;
  const limits = { ...files, 'limits/wide.txt': wide, 'limits/narrow.txt': limit(5) };
  const first = `ln -s limits/wide.txt 'my limit.yaml' && ${COMMIT}`;
  for (const then of ['cp limits/narrow.txt limits/wide.txt', "ln -sf limits/narrow.txt 'my limit.yaml'"])
    assert.match((await codesAfter(limits, first, then)).join(), 'value-refused', then);
});

test("the user's git settings change nothing", async () => {
  const cwd = change(committed(scratch(PATCHED)), { 'my limit.yaml': limit(5) });
  for (const setting of ['color.ui always', 'submodule.recurse true', 'diff.relative true', 'grep.patternType perl'])
    git(cwd, 'config', ...setting.split(' '));
  assert.equal(errorsIn(await gate(cwd, {}, { GIT_LITERAL_PATHSPECS: '1', GIT_ICASE_PATHSPECS: '1' })), [
    'my limit.yaml:1 value-refused',
  ]);
});

test("git's reason reaches the user, without its words", async () => {
  const cwd = committed(scratch(PATCHED));
  const failing = (message) => binWith({ git: `echo "fatal: ${message}" >&2; exit 128` });
  await assert.rejects(
    gate(cwd, {}, {}, failing('detected dubious ownership')),
    /another owner; add it to git's safe\.directory/,
  );
  await assert.rejects(
    inDirectory(cwd, failing('hunter2'), () =>
      validatePaths(['.']).then(({ files }) => Promise.reject(new Error(files[0].findings[0].message))),
    ),
    /^(?!.*hunter2).*git exited with status 128; to see/,
  );
  const clone = scratch();
  git(clone, 'clone', '-q', '--depth=1', `file://${cwd}`, '.');
  await assert.rejects(gate(clone, { against: 'HEAD~1' }), /this clone is shallow/);
});

test('a file that cannot be checked out fails the run only if it has changed and may hold a CRD', async () => {
  const errorsAfter = async (name, changes) => {
    const cwd = committed(scratch({ ...PATCHED, [name]: 'a: 1\n', '.gitattributes': `${name} filter=broken\n` }));
    for (const [key, value] of Object.entries({ smudge: 'false', clean: '/bin/cat', required: 'true' }))
      git(cwd, 'config', `filter.broken.${key}`, value);
    return errorsIn(await gate(change(cwd, { 'my limit.yaml': limit(5), ...changes })));
  };
  const narrowed = 'my limit.yaml:1 value-refused';
  assert.equal(await errorsAfter('a.yaml', {}), [narrowed]);
  assert.equal(await errorsAfter('a.png', { 'a.png': 'b' }), [narrowed]);
  assert.equal(await errorsAfter('a.yaml', { 'a.yaml': 'a: 2\n' }), ['a.yaml not-compared', narrowed]);
});

test('a release that cannot be read lets no change pass as unreleased', async () => {
  const cwd = committed(scratch({ 'a.yaml': `${WIDGETS}a: [\n` }));
  git(cwd, 'tag', 'v1');
  git(change(cwd, { 'a.yaml': WIDGETS }), 'commit', '-qam', 'Next');
  assert.equal(errorsIn(await gate(change(cwd, { 'a.yaml': NARROWER }), { released: 'v1' })), [
    'a.yaml:22 value-refused',
  ]);
});

test.run();
