import isEqual from 'lodash/isEqual.js';
import type { Json } from '../../json.js';
import { mapPair } from '../pair.js';
import { storeDifferently } from '../witnesses/outcomes.js';
import { changeIn, type Comparator, type Field } from './field.js';

export const compareDefaults: Comparator = (field, comparison) => {
  const [before, after] = mapPair([0, 1] as const, (side) => defaultOf(field, side));
  if (isEqual(before, after)) {
    const search = { values: () => [null], shows: storeDifferently };
    return losesDefaultForNull(field) ? [changeIn(field, comparison, { kind: 'null-not-defaulted' }, search)] : [];
  }

  // A key gets its default when it is left out of its object, and a list item when it is null.
  const parent = field.path.slice(0, -1);
  const leftOut = { path: parent, values: () => comparison.witnesses.smallestObjectsAt(parent) };
  const where = typeof field.path.at(-1) === 'string' ? leftOut : { values: () => [null] };
  return [changeIn(field, comparison, { kind: 'default', before, after }, { ...where, shows: storeDifferently })];
};

/** With no conversion webhook, the storage version's default reaches the clients of every version that has the field. */
function defaultOf({ schemas, pruning }: Field, side: 0 | 1): Json | undefined {
  return schemas[side]?.default ?? pruning[side].storage?.schema?.default;
}

/** A null gets the field's default unless the field is nullable. */
export function losesDefaultForNull({ schemas: [before, after] }: Field): boolean {
  return before?.default !== undefined && !before.nullable && after?.nullable === true;
}
