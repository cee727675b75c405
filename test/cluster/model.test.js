import { writeFileSync } from 'node:fs';
import { isDeepStrictEqual } from 'node:util';
import { validateCrd } from '../../src/kubernetes/crd/validate-crd.ts';
import { diceFor } from '../support/dice.js';
import { apiFor, changed } from '../support/generated/apis.js';
import { historyFor, modelledObject } from '../support/generated/histories.js';
import { assert, suite } from '../support/suite.js';
import { createCrd, deleteCrd, inGroup, install } from './client.js';
import { liveObject, upgrade } from './objects.js';

const test = suite('handle against the API server');

const SEED = Number(process.env.SEED ?? 1);
const REQUESTS = Number(process.env.REQUESTS ?? 2000);
const BATCH = 50;
const OBJECTS = 5;
const STEPS = 8;
const show = (...values) => values.map((value) => JSON.stringify(value)).join('\n  ');

/** A CRD and a changed one that the API server accepts. Each on which the model says otherwise goes into `faults`. */
async function admittedPair(seed, faults) {
  const before = inGroup(apiFor(diceFor, seed), `s${seed}.model.test`);
  const crds = [before, changed(diceFor, before, seed)];
  for (const crd of crds) {
    const { ok, body } = await createCrd(crd, { dryRun: true });
    const { problems, doubts } = validateCrd(crd);
    if (doubts.length === 0 && ok !== (problems.length === 0))
      faults.push(show(seed, crd.spec.versions, problems, body.message));
    if (!ok || problems.length > 0) return undefined;
  }
  return crds;
}

/** The objects of a pair. Half of each history comes before the upgrade, and half after. */
function objectsOf(crds, seed) {
  const dice = diceFor(seed + 2);
  const decoded = crds.map((crd) => validateCrd(crd).crd);
  const isGood = (step) => dice.chance(3) || modelledObject()(decoded[0], step) !== 'refused';
  return dice.times(OBJECTS, OBJECTS, (index) => {
    const early = historyFor(dice, crds[0], STEPS, isGood);
    const late = historyFor(dice, crds[1], STEPS / 4 + 1).slice(1);
    const halves = [early.slice(0, STEPS / 2), [...early.slice(STEPS / 2, -late.length), ...late]];
    return {
      seed,
      decoded,
      halves,
      live: liveObject(crds[0], `o${index}`),
      model: modelledObject(),
      answered: [[], []],
    };
  });
}

test('it gives the answers of the API server, over several versions and an upgrade', async () => {
  const admission = [];
  const faults = [];
  const tally = { crds: 0, requests: 0, accepted: 0, undecided: 0 };
  const recorded = [];

  const play = async (object, half) => {
    for (const step of object.halves[half]) {
      if (object.hasDiverged) return;
      const [real, modelled] = [await object.live(step), object.model(object.decoded[half], step)];
      object.answered[half].push({ ...step, answer: real });
      tally.requests++;
      tally.accepted += Number(real !== 'refused');
      tally.undecided += Number(modelled === undefined);
      object.hasDiverged = !isDeepStrictEqual(real, modelled);
      if (object.hasDiverged && modelled !== undefined)
        faults.push(
          show(
            { seed: object.seed, half },
            object.answered.flat().at(-2),
            step,
            { real, modelled },
            object.live.lastMessage,
          ),
        );
    }
  };

  for (let seed = SEED * 1_000_000; tally.requests < REQUESTS;) {
    const pairs = [];
    while (pairs.length < BATCH) {
      const crds = await admittedPair((seed += 3), admission);
      tally.crds++;
      if (crds) pairs.push({ crds, objects: objectsOf(crds, seed) });
    }
    const objects = pairs.flatMap((pair) => pair.objects);
    await install(...pairs.map(({ crds }) => crds[0]));
    await Promise.all(objects.map((object) => play(object, 0)));
    await upgrade(...pairs.map(({ crds }) => crds[1]));
    await Promise.all(objects.map((object) => play(object, 1)));
    for (const { crds } of pairs) await deleteCrd(crds[0]);
    recorded.push(
      ...pairs.map(({ crds, objects: some }) => ({
        crds,
        histories: some.filter(({ hasDiverged }) => !hasDiverged).map(({ answered }) => answered),
      })),
    );
  }

  if (process.env.RECORD)
    writeFileSync(process.env.RECORD, recorded.map((each) => `${JSON.stringify(each)}\n`).join(''));
  console.log(`figure: ${JSON.stringify({ ...tally, faults: faults.length, admissionFaults: admission.length })}`);
  const shortest = (some) =>
    some
      .toSorted((a, b) => a.length - b.length)
      .slice(0, 20)
      .join('\n\n');
  if (faults.length > 0) console.log(shortest(faults));
  assert.is(shortest(admission), '');
  assert.ok(faults.length + tally.undecided <= tally.requests / 1000, 'more than one answer in 1,000 differs');
  assert.ok(tally.accepted > tally.requests / 3, 'too few requests were accepted to show anything');
});

test.run();
