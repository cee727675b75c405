import type { Transform } from '../core/contract.js';

/** The transforms in the order given, except that each comes after those in the list that it needs. */
export function inOrderOfNeeds(transforms: readonly Transform[]): Transform[] {
  const waiting = [...transforms];
  const ordered: Transform[] = [];
  const isReady = ({ needs = [] }: Transform): boolean =>
    needs.every((needed) => ordered.some(isNamed(needed)) || !waiting.some(isNamed(needed)));

  while (waiting.length > 0) {
    const next = waiting.findIndex(isReady);
    if (next < 0)
      throw new TypeError(`these transforms need each other: ${waiting.map(({ name }) => name).join(', ')}`);
    ordered.push(...waiting.splice(next, 1));
  }
  return ordered;
}

function isNamed(name: string): (transform: Transform) => boolean {
  return (transform) => transform.name === name;
}
