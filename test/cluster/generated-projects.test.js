import { join } from 'node:path';
import partition from 'lodash/partition.js';
import { contents, scratch } from '../support/files.js';
import { migrateProject } from '../support/projects.js';
import { assert, suite } from '../support/suite.js';
import { assertSameBuild, helmTemplate, kustomizeBuild, wouldInstall } from './builds.js';
import { chartProject } from './chart-projects.js';
import { kustomizeProject } from './kustomize-projects.js';

const test = suite('generated projects build the same, or are blocked');

const SEED = Number(process.env.SEED ?? 1);
const PROJECTS = Number(process.env.PROJECTS ?? 25);

const KINDS = {
  kustomizations: {
    compose: kustomizeProject,
    build: ({ directories }, top) => Promise.all(directories.map((directory) => kustomizeBuild(join(top, directory)))),
  },
  charts: {
    compose: chartProject,
    build: ({ sets }, top, server) => Promise.all(sets.map((set) => helmTemplate(top, server, set))),
  },
};

const isOldCrd = ({ apiVersion }) => apiVersion === 'apiextensions.k8s.io/v1beta1';

/** Undefined where the project as composed does not build, or does not install on the old API server. */
async function tryProject({ compose, build }, seed) {
  const project = compose(seed);
  const top = scratch(project.files);
  const before = await build(project, top, 'old').catch(() => undefined);
  if (!before || !(await wouldInstall(before.flat()))) return undefined;

  const { errors, changed } = await migrateProject(top);
  if (errors.length > 0 && Object.keys(changed).length === 0) return 'blocked';
  // Where one CRD is blocked and another is not, the old API server still has to get the same.
  const after = await build(project, top, errors.length > 0 ? 'old' : 'new');
  for (const [index, objects] of before.entries()) {
    const left = errors.length > 0 ? after[index].filter(isOldCrd) : [];
    const isLeft = (object) => isOldCrd(object) && left.some(({ metadata }) => metadata.name === object.metadata.name);
    const [[wasLeft, wasWritten], [, written]] = [objects, after[index]].map((all) => partition(all, isLeft));
    assert.equal(left, wasLeft);
    await assertSameBuild(wasWritten, written);
  }
  if (errors.length > 0) return 'blocked';
  const done = contents(top);
  assert.equal((await migrateProject(top)).errors, []);
  assert.equal(contents(top), done);
  return 'equal';
}

for (const [name, kind] of Object.entries(KINDS)) {
  test(name, async () => {
    const counts = { equal: 0, blocked: 0, wrong: 0 };
    const faults = [];
    for (let seed = SEED * 100_000; counts.equal + counts.blocked + counts.wrong < PROJECTS; seed++) {
      const verdict = await tryProject(kind, seed).catch((error) => {
        faults.push(`project ${seed}: ${error.message}\n${error.details ?? ''}`);
        return 'wrong';
      });
      if (verdict) counts[verdict]++;
    }
    console.log(`figure: of ${PROJECTS} ${name}, ${counts.equal} equal and ${counts.blocked} blocked`);
    assert.is(faults.length, 0, faults.join('\n'));
    assert.ok(counts.equal > counts.blocked);
  });
}

test.run();
