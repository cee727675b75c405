import fc from 'fast-check';

/** Seeded choices, for generators that are easier to write step by step than as arbitraries. */
export function diceFor(seed) {
  const roll = (from) => fc.sample(fc.noBias(fc.integer({ min: 0, max: 999_999 })), { seed: from, numRuns: 2000 });
  let rolls = roll(seed);
  const below = (limit) => {
    if (rolls.length === 1) rolls = roll(rolls[0]);
    return rolls.pop() % limit;
  };
  const pick = (...options) => options[below(options.length)];
  return {
    below,
    pick,
    chance: (percent) => below(100) < percent,
    /** Between `least` and `most` results of `make`, which is given their index. */
    times: (least, most, make) => Array.from({ length: least + below(most - least + 1) }, (_, index) => make(index)),
  };
}
