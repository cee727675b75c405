import { readdirSync, readFileSync } from 'node:fs';
import { join } from 'node:path';
import { KEYWORDS } from '../../src/kubernetes/schema/validate-value.ts';
import { BREAKING, crdsOf, HARMLESS, UNSHOWN } from '../support/change-cases.js';
import { fromYaml } from '../support/crds.js';
import { diceFor } from '../support/dice.js';
import { KEYWORD_SETTINGS, pairFor, PLACES } from '../support/generated/keyword-places.js';
import { Agreement } from '../support/prover-agreement.js';
import { assert, suite } from '../support/suite.js';

// The prover states the API server's behaviour as formulas, and the model as code. docs/figures.md has the long run.
const test = suite('the prover against the model');

const SEED = Number(process.env.SEED ?? 1);
/** Pairs of CRDs for each keyword at each place. */
const PAIRS = Number(process.env.PAIRS ?? 1);
const HISTORIES = process.env.PAIRS ? 4 : 2;

function assertAgreement({ disagreements, evaluations }) {
  if (process.env.PAIRS) console.log(`figure: ${evaluations} evaluations, ${disagreements.length} disagreements`);
  if (process.env.DUMP) for (const each of disagreements) console.log('DIS', JSON.stringify(each));
  assert.ok(evaluations > 1000);
  assert.equal(disagreements.slice(0, 3), []);
}

test('the generator has each keyword of the model', () => assert.equal(Object.keys(KEYWORD_SETTINGS), [...KEYWORDS]));

test('each keyword at each place', () => {
  const agreement = new Agreement();
  let seed = SEED * 10_000_000;
  for (const place of Object.keys(PLACES)) {
    const neverExercised = KEYWORDS.filter((keyword) => {
      const exercised = Array.from({ length: keyword === 'celRules' ? 12 * PAIRS : PAIRS }, () => {
        seed += 3;
        return agreement.check(pairFor(diceFor, seed, keyword, place), diceFor(seed + 2), HISTORIES);
      });
      return !exercised.includes(true);
    });
    if (process.env.PAIRS) console.log(`figure: never exercised at ${place}: ${neverExercised.join(' ')}`);
  }
  assertAgreement(agreement);
});

test('the changes that other tests name, which have the pairs of keywords that are too rare to draw', () => {
  const agreement = new Agreement();
  const changes = Object.values({ ...HARMLESS, ...BREAKING, ...UNSHOWN }).map(crdsOf);
  const namesOf = ({ spec }) => spec.versions.map(({ name }) => name).join();
  for (const [index, crds] of changes.filter(([before, after]) => namesOf(before) === namesOf(after)).entries())
    agreement.check(crds, diceFor(SEED * 1000 + index), HISTORIES * PAIRS);
  assertAgreement(agreement);
});

// A directory of directories, each with a crd.yaml, and a verdicts.json that lists objects for it.
if (process.env.REAL_CRDS) {
  test('real CRDs, each against itself', () => {
    const agreement = new Agreement();
    for (const [index, name] of readdirSync(process.env.REAL_CRDS).entries()) {
      const read = (file) => readFileSync(join(process.env.REAL_CRDS, name, file), 'utf8');
      const [crd] = fromYaml(read('crd.yaml'));
      const seeds = JSON.parse(read('verdicts.json')).map(({ object }) => object);
      agreement.check([crd, crd], diceFor(SEED + index), seeds.length, seeds);
    }
    assertAgreement(agreement);
  });
}

test.run();
