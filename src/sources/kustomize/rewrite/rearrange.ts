import { copy, remove, set, type Edit } from '../../../../transforms/core/contract.js';
import type { Json, Path } from '../../../json.js';

/** An item of the list by its index, which keeps its comments, or a new one. */
export type ListItem = { index: number } | { value: Json };

/** Edits that make the list at `path`, which has `length` items, into `items`. */
export function rearrange(path: Path, length: number, items: readonly ListItem[]): Edit[] {
  const kept = items.flatMap((item) => ('index' in item ? [item.index] : []));
  const add = (item: ListItem, position: number): Edit =>
    'index' in item ? copy([...path, item.index], [...path, position]) : set([...path, position], item.value);

  const isInOrder = kept.every((index, position) => index > (kept[position - 1] ?? -1));
  const addsAtEndOnly = items.slice(0, kept.length).every((item) => 'index' in item);
  if (isInOrder && addsAtEndOnly) {
    const dropped = Array.from({ length }, (_, index) => index).filter((index) => !kept.includes(index));
    const additions = items.slice(kept.length).map((item, position) => add(item, length + position));
    return [...additions, ...dropped.toReversed().map((index) => remove([...path, index]))];
  }
  // There is no edit that inserts, so the new list is built behind the old one, which is then removed.
  return [
    ...items.map((item, position) => add(item, length + position)),
    ...Array.from({ length }, () => remove([...path, 0])),
  ];
}
