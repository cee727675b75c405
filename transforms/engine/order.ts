import type { ListedTransform } from '../core/contract.js';

/**
 * The transforms in the order given, except that each comes after those in the list that it needs, and directly before
 * the first that it names in `before`. Throws a TypeError for an unknown name there, and for a cycle.
 */
export function inOrder(transforms: readonly ListedTransform[]): ListedTransform[] {
  const waiting = transforms.filter(({ before = [] }) => before.length === 0);
  for (const transform of transforms.filter(({ before = [] }) => before.length > 0)) {
    checkNames(transform, transforms);
    const next = waiting.findIndex((other) => isBefore(transform, other));
    waiting.splice(next < 0 ? waiting.length : next, 0, transform);
  }

  const ordered: ListedTransform[] = [];
  const blockerOf = (transform: ListedTransform): ListedTransform | undefined =>
    waiting.find(
      (other) =>
        isBefore(other, transform) ||
        (transform.needs?.includes(other.name) === true && !ordered.some(({ name }) => name === other.name)),
    );
  for (let [first] = waiting; first; [first] = waiting) {
    const next = transformToRun(first, waiting, blockerOf);
    ordered.push(...waiting.splice(waiting.indexOf(next), 1));
  }
  return ordered;
}

function isBefore(transform: ListedTransform, other: ListedTransform): boolean {
  return transform.before?.some((name) => name === other.name) === true;
}

/** The first that waits for none. Where all wait, following one of them leads into a cycle. */
function transformToRun(
  first: ListedTransform,
  waiting: readonly ListedTransform[],
  blockerOf: (transform: ListedTransform) => ListedTransform | undefined,
): ListedTransform {
  const ready = waiting.find((transform) => !blockerOf(transform));
  if (ready) return ready;
  const chain: ListedTransform[] = [];
  let current = first;
  for (; !chain.includes(current); current = blockerOf(current) ?? first) chain.push(current);
  const cycle = [...chain.slice(chain.indexOf(current)), current].map(({ name }) => name);
  throw new TypeError(`these transforms need each other, in a cycle: ${cycle.join(', which runs after ')}`);
}

function checkNames({ name, before = [] }: ListedTransform, all: readonly ListedTransform[]): void {
  const names = all.map((each) => each.name);
  const unknown = before.find((each) => !names.includes(each));
  if (unknown === undefined) return;
  throw new TypeError(`the transform "${name}" is to run before "${unknown}", which is none of: ${names.join(', ')}`);
}
