import { verify } from '../../src/index.ts';
import { validateCrd } from '../../src/kubernetes/crd/validate-crd.ts';
import { diceFor } from '../support/dice.js';
import { apiFor, changed } from '../support/generated/apis.js';
import { breaks, modelledObject, upgradeHistory } from '../support/generated/histories.js';
import { assert, suite } from '../support/suite.js';

const test = suite('the breaking-change check against generated histories in the model');

const SEED = Number(process.env.SEED ?? 1);
const PAIRS = Number(process.env.PAIRS ?? 120);
const OBJECTS = 10;

/** A request that works under the first CRD, and that an upgrade to the second breaks. */
function findBreak(crds, decoded, dice) {
  const halves = upgradeHistory(dice, crds, (step) => modelledObject()(decoded[0], step) !== 'refused');
  const [kept, upgraded] = [modelledObject(), modelledObject()];
  for (const [half, steps] of halves.entries()) {
    for (const step of steps) {
      const was = step.isNew ? 'refused' : kept(decoded[0], step);
      if (was === 'refused' && !step.isNew) continue;
      if (breaks(was, upgraded(decoded[half], step))) return step;
    }
  }
  return undefined;
}

test('each change under which a history breaks fails', () => {
  let broken = 0;
  for (let index = 0; index < PAIRS; index++) {
    const seed = SEED * 1_000_000 + 3 * index;
    const before = apiFor(diceFor, seed);
    const crds = [before, changed(diceFor, before, seed)];
    const results = crds.map((crd) => validateCrd(crd));
    if (results.some(({ problems }) => problems.length > 0)) continue;
    const dice = diceFor(seed + 2);
    const step = dice
      .times(OBJECTS, OBJECTS, () =>
        findBreak(
          crds,
          results.map(({ crd }) => crd),
          dice,
        ),
      )
      .find(Boolean);
    if (!step) continue;
    broken++;
    assert.is(verify(...crds, { breaking: true }).status, 'blocked', `${seed}: ${JSON.stringify(step)}`);
  }
  assert.ok(broken > PAIRS / 10, 'too few broke to show anything');
});

test.run();
