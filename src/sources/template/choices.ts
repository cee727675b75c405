import uniqBy from 'lodash/uniqBy.js';
import { LIMITS } from '../../limits.js';
import type { Decide } from './evaluation.js';

/** Which of a template's unknown conditions are true. */
export type Choices = ReadonlyMap<string, boolean>;

/** Evaluates part of a template, and so meets the conditions that it depends on. Returns the outcome. */
export type Question<Outcome = unknown> = (decide: Decide) => Outcome;

export function decideBy(choices: Choices): Decide {
  return (name) => choices.get(name) ?? true;
}

/** Each way of deciding the conditions that a question meets, with the outcome. */
export function* everyChoice<Outcome>(question: Question<Outcome>): Generator<{ choices: Choices; outcome: Outcome }> {
  let given: [string, boolean][] = [];
  for (;;) {
    const choices = new Map(given);
    const outcome = question((name) => {
      if (!choices.has(name)) choices.set(name, true);
      return choices.get(name) === true;
    });
    yield { choices, outcome };

    // Like counting down in binary: the last true becomes false, and what follows it is met afresh.
    const made = [...choices];
    const last = made.findLastIndex(([, holds]) => holds);
    const [name] = made[last] ?? [];
    if (name === undefined) return;
    given = [...made.slice(0, last), [name, false]];
  }
}

function take<Item>(count: number, items: Iterable<Item>): Item[] {
  const taken: Item[] = [];
  for (const item of items) {
    taken.push(item);
    if (taken.length === count) break;
  }
  return taken;
}

/** Every choice that the questions can tell apart or, past the limit, enough to meet each pair of their outcomes. */
export function choicesToTry(questions: readonly Question[]): Choices[] {
  const all = take(
    LIMITS.branchChoices + 1,
    everyChoice((decide) => questions.map((question) => question(decide))),
  );
  return all.length <= LIMITS.branchChoices ? all.map(({ choices }) => choices) : pairwise(questions);
}

function pairwise(questions: readonly Question[]): Choices[] {
  const ways = questions.flatMap((question) => {
    const tried = take(LIMITS.branchChoices, everyChoice(question));
    return uniqBy(tried, ({ outcome }) => outcome).map(({ choices }) => choices);
  });
  // Sorted, so that a template gives the same choices after its blocks have moved.
  const keyOf = (choices: Choices): string => JSON.stringify([...choices]);
  const sorted = uniqBy(ways, keyOf).toSorted((a, b) => (keyOf(a) < keyOf(b) ? -1 : 1));

  const packed: Map<string, boolean>[] = [];
  for (const [index, first] of sorted.entries()) {
    for (const second of sorted.slice(index)) {
      if (agree(first, second)) pack(new Map([...first, ...second]), packed);
    }
  }
  // What no pair asked for is true, as `decideBy` has it.
  const names = sorted.flatMap((choices) => [...choices.keys()]);
  return packed.map((choices) => new Map([...names.map((name): [string, boolean] => [name, true]), ...choices]));
}

/** Puts the wanted choices into the first set that has room for them. */
function pack(wanted: Map<string, boolean>, packed: Map<string, boolean>[]): void {
  if (packed.some((choices) => [...wanted].every(([name, holds]) => choices.get(name) === holds))) return;
  const roomy = packed.find((choices) => agree(wanted, choices));
  if (!roomy) packed.push(wanted);
  for (const [name, holds] of wanted) roomy?.set(name, holds);
}

/** Whether no condition is true in one and false in the other. */
export function agree(a: Choices, b: Choices): boolean {
  return [...a].every(([name, holds]) => (b.get(name) ?? holds) === holds);
}

/** Real guards have a handful of conditions. */
const MOST_TRIES = 4096;

/** Whether some choice gives the answer true. */
export function isPossible(question: Question<boolean>): boolean {
  let tries = 0;
  for (const { outcome } of everyChoice(question)) {
    tries++;
    // What cannot be ruled out counts as possible.
    if (outcome || tries === MOST_TRIES) return true;
  }
  return false;
}
