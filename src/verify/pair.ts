export type Pair<Item> = readonly [before: Item, after: Item];

/** Whether it is about what the second CRD rejects and the first took, or the reverse. */
export type Direction = 'narrowed' | 'widened';

export function mapPair<Item, Result>([before, after]: Pair<Item>, map: (item: Item) => Result): Pair<Result> {
  return [map(before), map(after)];
}

/** The side that takes a value, and then the side that may reject it. */
export function inDirection<Item>([before, after]: Pair<Item>, direction: Direction): Pair<Item> {
  return direction === 'narrowed' ? [before, after] : [after, before];
}
