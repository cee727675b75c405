import isEqual from 'lodash/isEqual.js';
import type { Schema } from '../../kubernetes/schema.js';
import { changeIn, type Comparator } from './field.js';

/** The rules are not evaluated, so all that can be said is whether they are the same, messages and order aside. */
export const compareCelRules: Comparator = (field, comparison) => {
  const [before, after] = field.schemas;
  return isEqual(rulesOf(before), rulesOf(after)) ? [] : [changeIn(field, comparison, { kind: 'cel-rules' })];
};

function rulesOf(schema: Schema | undefined): string[] | undefined {
  return schema?.celRules?.map((rule) => JSON.stringify(rule, ['rule', 'optionalOldSelf'])).toSorted();
}
