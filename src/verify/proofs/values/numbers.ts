import range from 'lodash/range.js';
import sortBy from 'lodash/sortBy.js';
import { isMultiple } from '../../../kubernetes/schema/numbers.js';
import { kindOfNumber, subsetsOf, TooHard, type Choice, type Test } from './tests.js';

const LONGEST_PERIOD = 100_000;
/** Up to this, a fraction that passes for a multiple of a factor passes for one of its divisors too. */
const LARGEST_SAFE_FACTOR = 1000;
const BEYOND_INT64 = 1e19;

/** A number for each way in which the tests can come out, the plainest first. */
export function numberChoices(tests: readonly Test[]): Choice[] {
  const marks = [...new Set(tests.flatMap((test) => (test.on === 'number' ? test.marks : [])))];
  const factors = [...new Set(tests.flatMap((test) => (test.on === 'multiple' ? [test.factor] : [])))];
  // The multiples among integers repeat with this period, so one period on each side of a mark has them all.
  const period = factors.map(Math.trunc).reduce(leastCommonMultiple, 1);
  if (period * (marks.length + 1) > LONGEST_PERIOD) throw new TooHard();
  const steps = range(-period - 1, period + 2);
  const integers = [0, ...marks].flatMap((mark) => steps.map((step) => Math.trunc(mark) + step));

  const edges = sortBy([0, ...marks].flatMap((mark) => [mark, ...[-1, 0, 1].map((step) => Math.trunc(mark) + step)]));
  const between = edges.map((edge, index) => edge / 2 + (edges[index + 1] ?? edge + 1) / 2);
  const outside = [(edges[0] ?? 0) - 0.5, BEYOND_INT64, -BEYOND_INT64];
  const ofLargeMarks = marks
    .filter((mark) => Math.abs(mark) > 2 ** 52)
    .flatMap((mark) => [mark * (1 - 2 ** -52), mark * (1 + 2 ** -52)]);
  const ofFactors = factors.flatMap((factor) => [factor, 3 * factor]);
  const plain = (values: number[]): number[] => sortBy(values, (value) => Math.abs(value - 0.75));
  const values = [
    ...new Set([...plain(integers), ...plain([...between, ...marks, ...ofFactors]), ...outside, ...ofLargeMarks]),
  ];

  // Whether a fraction counts as a multiple is a matter of rounding, so every combination is allowed for.
  const fractions = factors.length > 0 ? values.filter((value) => kindOfNumber(value) === 'fraction') : [];
  const combinations = subsetsOf(factors).filter((some) =>
    some.every((factor) => hasItsDivisors(factor, some, factors)),
  );
  return [
    ...values.map((value) => choiceOf(value)),
    ...fractions.flatMap((value) => combinations.map((some) => choiceOf(value, some))),
  ];
}

function hasItsDivisors(factor: number, some: readonly number[], all: readonly number[]): boolean {
  const divides = (other: number): boolean => Number.isInteger(other) && other > 0 && factor % other === 0;
  return factor > LARGEST_SAFE_FACTOR || all.filter(divides).every((divisor) => some.includes(divisor));
}

function choiceOf(value: number, supposedFactors?: readonly number[]): Choice {
  return {
    kind: kindOfNumber(value),
    size: 0,
    isReal: supposedFactors === undefined,
    example: () => value,
    passes(test) {
      if (test.on === 'multiple') return supposedFactors?.includes(test.factor) ?? isMultiple(value, test.factor);
      return test.on === 'number' && test.holds(value);
    },
  };
}

function leastCommonMultiple(a: number, b: number): number {
  const divisor = (x: number, y: number): number => (y === 0 ? x : divisor(y, x % y));
  return b < 1 ? a : (a / divisor(a, b)) * b;
}
