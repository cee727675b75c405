import { isDeepStrictEqual } from 'node:util';
import chunk from 'lodash/chunk.js';
import { verify } from '../../src/index.ts';
import { validateCrd } from '../../src/kubernetes/crd/validate-crd.ts';
import { DO_NOT_COMPILE, FAIL, HOLD, NOT_MODELLED, VALUE, withRule } from '../support/cel-cases.js';
import { BREAKING, crdsOf } from '../support/change-cases.js';
import { atBudget, COSTS } from '../support/cost-cases.js';
import { widget } from '../support/crds.js';
import { diceFor } from '../support/dice.js';
import { apiFor, changed } from '../support/generated/apis.js';
import { breaks, modelledObject, upgradeHistory } from '../support/generated/histories.js';
import { assert, suite } from '../support/suite.js';
import { createCrd, deleteCrd, inGroup, install, tryObject } from './client.js';
import { liveObject, upgrade } from './objects.js';
import { notShown } from './counterexamples.js';

const test = suite('CEL and the breaking-change check');

const SEED = Number(process.env.SEED ?? 1);
const PAIRS = Number(process.env.PAIRS ?? 30);
const OBJECTS = 6;
const BATCH = 30;
const show = (...values) => values.map((value) => JSON.stringify(value)).join('\n  ');

test("the model's rule cases are the API server's", async () => {
  for (const rule of DO_NOT_COMPILE) assert.not((await createCrd(withRule(rule), { dryRun: true })).ok, rule);
  const rules = [...HOLD, ...NOT_MODELLED, ...FAIL];
  const crds = rules.map((rule, index) => inGroup(withRule(rule), `r${index}.gate.test`));
  await install(...crds);
  for (const [index, rule] of rules.entries()) {
    assert.is((await tryObject(crds[index], widget({ spec: VALUE }))) === undefined, FAIL.includes(rule), rule);
    await deleteCrd(crds[index]);
  }
});

test('each estimated cost is the one at which the API server starts to reject', async () => {
  for (const rule of Object.keys(COSTS)) {
    const replies = await Promise.all([0, 1].map((more) => createCrd(atBudget(rule, more), { dryRun: true })));
    assert.equal(
      replies.map(({ ok }) => ok),
      [true, false],
      rule,
    );
  }
});

test('the counterexample of each breaking case shows on the API server', async () => {
  const cases = Object.entries(BREAKING).map(([title, pair]) => {
    const crds = crdsOf(pair);
    return {
      title,
      crds,
      finding: verify(...crds, { breaking: true }).findings.find(
        ({ severity, witness }) => severity === 'error' && witness,
      ),
    };
  });
  assert.equal(
    (await notShown(cases)).map(({ title }) => title),
    [],
  );
});

/** Pairs that the model takes, with the errors that the breaking-change check finds in each. */
function* judgedPairs(firstSeed) {
  for (let seed = firstSeed; ; seed += 3) {
    const before = apiFor(diceFor, seed);
    const crds = [before, changed(diceFor, before, seed)];
    if (isDeepStrictEqual(...crds) || crds.some((crd) => validateCrd(crd).problems.length > 0)) continue;
    // The breaking-change check takes the earlier CRD for installed, so it has to be one that the API server surely takes.
    if (validateCrd(before).doubts?.length > 0) continue;
    const errors = verify(...crds, { breaking: true }).findings.filter(({ severity }) => severity === 'error');
    yield { seed, crds, errors };
  }
}

/** Each object lives twice: under a CRD that stays, and under one that is upgraded. */
async function replayHistories(pairs, tally, faults) {
  const objects = pairs.flatMap(({ seed, crds }) => {
    const dice = diceFor(seed + 2);
    const { crd } = validateCrd(crds[0]);
    const isGood = (step) => modelledObject()(crd, step) !== 'refused';
    const twins = ['kept', 'upgraded'].map((fate) => inGroup(crds[0], `${fate}${seed}.gate.test`));
    return dice.times(OBJECTS, OBJECTS, (index) => ({
      seed,
      halves: upgradeHistory(dice, crds, isGood),
      live: twins.map((twin) => liveObject(twin, `o${index}`)),
    }));
  });
  const play = async ({ seed, halves, live: [kept, upgraded] }, half) => {
    for (const step of halves[half]) {
      const was = step.isNew ? 'refused' : await kept(step);
      if (was === 'refused' && !step.isNew) continue;
      const is = await upgraded(step);
      tally.requests += half;
      if (breaks(was, is)) return faults.push(`a break passed: ${show(seed, step, was, is, upgraded.lastMessage)}`);
    }
  };

  const named = (fate, side) => pairs.map(({ seed, crds }) => inGroup(crds[side], `${fate}${seed}.gate.test`));
  const installed = [...named('kept', 0), ...named('upgraded', 0)];
  await install(...installed);
  await Promise.all(objects.map((object) => play(object, 0)));
  const replies = await upgrade(...named('upgraded', 1));
  for (const { ok, body } of replies) if (!ok) faults.push(`an upgrade that passed is refused: ${body.message}`);
  await Promise.all(objects.map((object) => play(object, 1)));
  for (const crd of installed) await deleteCrd(crd);
}

test('no history breaks under a change that --breaking passes, and each counterexample shows', async () => {
  const faults = [];
  const tally = { passed: 0, breaking: 0, undecided: 0, requests: 0, counterexamples: 0 };
  const passed = [];
  const shown = [];
  for (const pair of judgedPairs(SEED * 1_000_000)) {
    if (pair.errors.length === 0) tally.passed = passed.push(pair);
    else tally[pair.errors.some(({ impact }) => impact === 'breaking') ? 'breaking' : 'undecided']++;
    shown.push(
      ...pair.errors
        .filter(({ witness }) => witness)
        .slice(0, 1)
        .map((finding) => ({ ...pair, finding })),
    );
    if (passed.length === PAIRS) break;
  }

  for (const batch of chunk(passed, BATCH)) await replayHistories(batch, tally, faults);
  for (const batch of chunk(shown.slice(0, Math.max(BATCH, PAIRS / 4)), BATCH)) {
    for (const { seed, finding } of await notShown(batch))
      faults.push(`a counterexample shows nothing: ${show(seed, finding)}`);
    tally.counterexamples += batch.length;
  }
  console.log(`figure: ${JSON.stringify({ ...tally, faults: faults.length })}`);
  assert.is(
    faults
      .toSorted((a, b) => a.length - b.length)
      .slice(0, 10)
      .join('\n'),
    '',
  );
  assert.ok(tally.requests > 10 * PAIRS && tally.counterexamples > 0, 'too little was accepted to show anything');
});

test.run();
