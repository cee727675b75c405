export type Pair<Item> = readonly [before: Item, after: Item];

export function mapPair<Item, Result>([before, after]: Pair<Item>, map: (item: Item) => Result): Pair<Result> {
  return [map(before), map(after)];
}
