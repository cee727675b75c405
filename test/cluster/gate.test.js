import chunk from 'lodash/chunk.js';
import isMatch from 'lodash/isMatch.js';
import { verify } from '../../src/index.ts';
import { validateCrd } from '../../src/kubernetes/crd/validate-crd.ts';
import { DO_NOT_COMPILE, FAIL, HOLD, NOT_MODELLED, VALUE, withRule } from '../support/cel-cases.js';
import { widget } from '../support/crds.js';
import { diceFor } from '../support/dice.js';
import { assert, suite } from '../support/suite.js';
import { changedApi, valueFor } from './api-changes.js';
import { createCrd, deleteCrd, inGroup, install, tryObject } from './client.js';
import { showsDifference, tryUpdate } from './witnesses.js';

const test = suite('CEL and the gate');

const SEED = Number(process.env.SEED ?? 1);
const PAIRS = Number(process.env.PAIRS ?? 60);
const OBJECTS = 30;
const UPDATES = 8;
const show = (...values) => values.map((value) => JSON.stringify(value)).join('\n  ');

test("the model's rule cases are the server's", async () => {
  for (const rule of DO_NOT_COMPILE) assert.not((await createCrd(withRule(rule), { dryRun: true })).ok, rule);
  const rules = [...HOLD, ...NOT_MODELLED, ...FAIL];
  const crds = rules.map((rule, index) => inGroup(withRule(rule), `r${index}.gate.test`));
  await install(...crds);
  for (const [index, rule] of rules.entries()) {
    assert.is((await tryObject(crds[index], widget({ spec: VALUE }))) === undefined, FAIL.includes(rule), rule);
    await deleteCrd(crds[index]);
  }
});

/** Pairs of which the server takes both. It notes each CRD on which the model disagrees with it. */
async function validPairs(faults) {
  const pairs = [];
  for (let index = 0; pairs.length < PAIRS; index++) {
    const seed = SEED * 1_000_000 + index;
    const { before, after, spec } = changedApi(diceFor(seed));
    const replies = await Promise.all([before, after].map((crd) => createCrd(crd, { dryRun: true })));
    for (const [side, crd] of [before, after].entries()) {
      const { problems, doubts } = validateCrd(crd);
      if (doubts.length === 0 && replies[side].ok !== (problems.length === 0))
        faults.push(`the model is wrong: ${show(crd.spec.versions, problems, replies[side].body.message)}`);
    }
    if (!replies.every(({ ok }) => ok)) continue;
    const crds = [inGroup(before, `b${seed}.gate.test`), inGroup(after, `a${seed}.gate.test`)];
    pairs.push({ seed, spec, crds, findings: verify(before, after, { breaking: true }).findings });
  }
  return pairs;
}

/** An object or an update that the first CRD takes, and that the second refuses or does not store whole. */
async function findBreak({ seed, spec, crds: [before, after] }, tally) {
  const objects = Array.from({ length: OBJECTS }, (_, index) =>
    widget({ spec: valueFor(diceFor(seed + index * 7919), spec) }),
  );
  const stored = await Promise.all(objects.map((object) => tryObject(before, object)));
  const valid = objects.filter((_object, index) => stored[index]);
  tally.objects += valid.length;
  for (const object of valid) {
    const now = await tryObject(after, object);
    if (!now || !isMatch(now, { spec: stored[objects.indexOf(object)].spec })) return object;
  }
  if (!JSON.stringify(after).includes('oldSelf')) return undefined;
  for (const [index, update] of valid.slice(1, UPDATES + 1).entries()) {
    tally.updates++;
    const [was, is] = await Promise.all([before, after].map((crd) => tryUpdate(crd, valid[index], update)));
    if (was && !is) return [valid[index], update];
  }
  return undefined;
}

test('no object breaks under a change that --breaking passes without a warning, and each witness shows', async () => {
  const faults = [];
  const tally = { passed: 0, warned: 0, breaking: 0, undecided: 0, objects: 0, updates: 0, witnesses: 0 };
  const check = async (pair) => {
    const { crds, findings } = pair;
    const schemas = crds.map((crd) => crd.spec.versions[0].schema);
    const errors = findings.filter(({ severity }) => severity === 'error');
    for (const finding of errors.filter(({ witness }) => witness)) {
      tally.witnesses++;
      if (!(await showsDifference(crds, finding))) faults.push(`a witness shows nothing: ${show(...schemas, finding)}`);
    }
    if (errors.length > 0) tally[errors.some(({ impact }) => impact === 'breaking') ? 'breaking' : 'undecided']++;
    else if (findings.some(({ severity }) => severity === 'warning')) tally.warned++;
    else {
      tally.passed++;
      const broken = await findBreak(pair, tally);
      if (broken) faults.push(`a break passed: ${show(...schemas, broken)}`);
    }
  };

  for (const batch of chunk(await validPairs(faults), 60)) {
    const installed = batch.flatMap(({ crds }) => crds);
    await install(...installed);
    for (const pair of batch) await check(pair);
    for (const crd of installed) await deleteCrd(crd);
  }
  console.log(`figure: ${JSON.stringify({ ...tally, faults: faults.length })}`);
  const shortest = faults.toSorted((a, b) => a.length - b.length).slice(0, 10);
  assert.is(shortest.join('\n'), '');
  assert.ok(tally.passed > PAIRS / 4 && tally.objects > tally.passed, 'too little passed to show anything');
});

test.run();
