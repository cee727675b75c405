import { Clauses } from '../../src/verify/proofs/logic/clauses.ts';
import { diceFor } from '../support/dice.js';
import { assert, suite } from '../support/suite.js';

const test = suite('the SAT solver');

const FORMULAS = Number(process.env.FORMULAS ?? 400);

test('agrees with trying every assignment, and its own assignment satisfies each clause', () => {
  const dice = diceFor(1);
  const answers = new Set();
  for (let index = 0; index < FORMULAS; index++) {
    const count = 3 + dice.below(8);
    // Near four clauses for each variable, about half can be satisfied and the solver has to learn.
    const formula = dice.times(3 * count, 5 * count, () => dice.times(2, 4, () => dice.below(2 * count)));
    const isSatisfiedBy = (holds) => formula.every((clause) => clause.some(holds));
    const assignments = Array.from(
      { length: 2 ** count },
      (_, bits) => (literal) => ((bits >> (literal >> 1)) & 1) !== (literal & 1),
    );

    const clauses = new Clauses(Infinity);
    for (let variable = 0; variable < count; variable++) clauses.variable(dice.chance(50));
    for (const clause of formula) clauses.add(clause);
    const isSatisfiable = clauses.solve();
    assert.is(isSatisfiable, assignments.some(isSatisfiedBy), JSON.stringify(formula));
    if (isSatisfiable) assert.ok(isSatisfiedBy((literal) => clauses.holds(literal)));
    answers.add(isSatisfiable);
  }
  assert.is(answers.size, 2);
});

test.run();
