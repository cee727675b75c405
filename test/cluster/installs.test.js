import { join } from 'node:path';
import { verify } from '../../src/index.ts';
import { diceFor } from '../support/dice.js';
import { contents, scratch } from '../support/files.js';
import { change, errorsBothWays, errorsOfCheck, INSTALLS, NEED_HELM } from '../support/installs.js';
import { migrateProject } from '../support/projects.js';
import { assert, suite } from '../support/suite.js';
import { helmTemplate, kustomizeBuild } from './builds.js';
import { chartProject } from './chart-projects.js';
import { tools } from './client.js';
import { kustomizeProject } from './kustomize-projects.js';
import { overlayProject } from './overlay-projects.js';

const test = suite('the breaking-change check on what Helm and kustomize install');

const SEED = Number(process.env.SEED ?? 1);
const PROJECTS = Number(process.env.PROJECTS ?? 8);
const CHANGES_OF_ONE = 4;
const bin = join(tools, 'new/bin');

for (const [title, install] of Object.entries({ ...INSTALLS, ...NEED_HELM })) {
  test(title, async () => assert.equal(await errorsBothWays(install, { bin }), [install[2], install[2]]));
}

/** Edits of text that know nothing of what it means. */
const EDITS = [
  [/^.*\n/gm, ''],
  [/^( *)- .*\n(\1 .*\n)*/gm, ''],
  [/^( *)\w+:\n(\1[ -].*\n)+/gm, ''],
  [/\btrue\b/g, 'false'],
  [/\bfalse\b/g, 'true'],
  [/(?<=: )\d+$/gm, '3'],
  [/\b(integer|object)\b/g, 'string'],
  [/\b(widgets|Widget|green|team|me)\b/g, 'other'],
  [/\.Values\.[a-d]\b/g, '.Values.c'],
  [/\bif (?=\$)/g, 'if not '],
  [/\bop: (add|replace)\b/g, 'op: remove'],
];

function edited(files, { pick }) {
  const name = pick(...Object.keys(files));
  const [pattern, replacement] = pick(...EDITS);
  const { index = 0, 0: found } = pick(...files[name].matchAll(pattern), undefined) ?? {};
  return found && { [name]: files[name].slice(0, index) + replacement + files[name].slice(index + found.length) };
}

const KINDS = {
  kustomizations: {
    compose: kustomizeProject,
    build: ({ directories }, top) => Promise.all(directories.map((directory) => kustomizeBuild(join(top, directory)))),
  },
  overlays: {
    compose: overlayProject,
    build: ({ directories }, top) => Promise.all(directories.map((directory) => kustomizeBuild(join(top, directory)))),
  },
  charts: { compose: chartProject, build: async (_project, top) => [await helmTemplate(top, 'new')] },
};

const crdsAmong = (objects) => objects.filter(({ kind }) => kind === 'CustomResourceDefinition');
const fails = (before, after) => before.length > 0 && verify(before, after, { breaking: true }).status === 'blocked';
const areRefused = (crds) => fails(crds, crds);

/** A migrated project, with several changes of it that still build, and whether their builds break users. */
async function* changesOf({ compose, build }, seed) {
  const project = compose(seed);
  const original = scratch(project.files);
  if ((await migrateProject(original)).errors.length > 0) return;
  const before = (await build(project, original).catch(() => undefined))?.map(crdsAmong);
  if (!before?.some((crds) => crds.length > 0) || before.some(areRefused)) return;

  const files = contents(original);
  const dice = diceFor(seed + 1);
  for (let made = 0, tries = 0; made < CHANGES_OF_ONE && tries < 50; tries++) {
    const changes = edited(files, dice);
    const changed = changes && change(scratch(files), changes);
    const after = changed && (await build(project, changed).catch(() => undefined));
    // A CRD that the API server rejects is easy to see, and most edits would give one.
    if (!after || after.map(crdsAmong).some(areRefused)) continue;
    made++;
    const breaks = before.some((crds, index) => fails(crds, crdsAmong(after[index])));
    yield { paths: [original, changed], changes, breaks };
  }
}

for (const [name, kind] of Object.entries(KINDS).filter(([each]) => new RegExp(process.env.ONLY ?? '').test(each))) {
  test(`no change to generated ${name} passes whose builds break users`, async () => {
    const tally = { changes: 0, breaking: 0, harmlessFailed: 0, harmlessFailedUnbuilt: 0 };
    const faults = [];
    for (let seed = SEED * 100_000; tally.changes < PROJECTS; seed++) {
      for await (const { paths, changes, breaks } of changesOf(kind, seed)) {
        tally.changes++;
        tally.breaking += Number(breaks);
        for (const build of [true, false]) {
          const passes = (await errorsOfCheck('.', paths, { bin, build })).length === 0;
          if (breaks && passes) faults.push(`project ${seed}, build ${build}: ${JSON.stringify(changes)}`);
          if (!breaks && !passes) tally[build ? 'harmlessFailed' : 'harmlessFailedUnbuilt']++;
        }
      }
    }
    console.log(`figure: ${name}: ${JSON.stringify({ ...tally, faults: faults.length })}`);
    assert.is(faults.join('\n'), '');
    assert.ok(tally.breaking > 0 && tally.breaking + tally.harmlessFailed < tally.changes);
  });
}

test.run();
