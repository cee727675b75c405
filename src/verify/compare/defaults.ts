import isEqual from 'lodash/isEqual.js';
import { mapPair } from '../pair.js';
import { storeDifferently } from '../witnesses/outcomes.js';
import { changeIn, type Comparator } from './field.js';

export const compareDefaults: Comparator = (field, comparison) => {
  const [before, after] = mapPair(field.schemas, (schema) => schema?.default);
  if (isEqual(before, after)) return [];

  // A key gets its default when it is left out of its object, and a list item when it is null.
  const parent = field.path.slice(0, -1);
  const leftOut = { path: parent, values: () => comparison.witnesses.smallestObjectsAt(parent) };
  const search = typeof field.path.at(-1) === 'string' ? leftOut : { values: () => [null] };
  return [changeIn(field, comparison, { kind: 'default', before, after }, { ...search, shows: storeDifferently })];
};
