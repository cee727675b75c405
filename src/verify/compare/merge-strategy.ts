import isEqual from 'lodash/isEqual.js';
import type { Schema } from '../../kubernetes/schema/schema.js';
import type { MergeStrategy } from '../changes.js';
import { mapPair } from '../pair.js';
import { changeIn, type Comparator } from './field.js';

const DEFAULT: MergeStrategy = { by: 'default' };

/** How server-side apply shares the field between its managers. */
export const compareMergeStrategies: Comparator = (field, comparison) => {
  const [before, after] = mapPair(field.schemas, strategyOf);
  return isEqual(before, after) ? [] : [changeIn(field, comparison, { kind: 'merge-strategy', before, after })];
};

function strategyOf(schema: Schema | undefined): MergeStrategy {
  if (schema?.listType === 'map') return { by: 'keys', keys: schema.listMapKeys?.toSorted() ?? [] };
  if (schema?.listType === 'set') return { by: 'set' };
  return schema?.mapType === 'atomic' ? { by: 'whole' } : DEFAULT;
}
