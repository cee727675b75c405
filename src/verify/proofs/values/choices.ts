import uniqBy from 'lodash/uniqBy.js';
import { remembered } from '../../../../transforms/plain/remembered.js';
import { numberChoices } from './numbers.js';
import { stringChoices } from './strings.js';
import { passes, sizesFor, type Choice, type Kind, type Test } from './tests.js';

/**
 * One choice for each way in which the tests can come out on any JSON value, or on none. The plainest come first.
 * For "at most 3" and "at most 5", the numbers are one up to 3, one from there to 5, and one above.
 */
export function choicesFor(tests: readonly Test[]): Choice[] {
  const known = knownChoices(JSON.stringify(tests));
  known.choices ??= findChoices(tests);
  return known.choices;
}

const knownChoices = remembered((): { choices?: Choice[] } => ({}));

function findChoices(tests: readonly Test[]): Choice[] {
  const sized = (kind: Kind): Choice[] => sizesFor(tests).map((size) => ({ kind, size, isReal: true }));
  const only = (kind: Kind, value: boolean | null): Choice => ({ kind, size: 0, isReal: true, example: () => value });
  const all: Choice[] = [
    { kind: 'absent', size: 0, isReal: true },
    ...stringChoices(tests),
    ...numberChoices(tests),
    only('true', true),
    only('false', false),
    ...sized('object'),
    ...sized('list'),
    only('null', null),
  ];
  const realFirst = all.toSorted((a, b) => Number(b.isReal) - Number(a.isReal));
  return uniqBy(realFirst, (choice) => tests.map((test) => Number(passes(choice, test))).join(''));
}
