// Mirrors cel-go: parser/macro.go, ext/comprehensions.go and the optional macros of cel/library.go.
import { BOOL, celType, DYN, type CelType } from './types.js';

export interface Macro {
  /** How many of its arguments name variables, and how many of those that follow are conditions. */
  variables: number;
  conditions: number;
  result(firstVariable: CelType, lastArgument: CelType): CelType;
}

const quantifier = (variables: number): Macro => ({ variables, conditions: 1, result: () => BOOL });
const toList = (variables: number, conditions: number): Macro => ({
  variables,
  conditions,
  result: (_item, transformed) => celType('list', transformed),
});
const toMap = (conditions: number): Macro => ({
  variables: 2,
  conditions,
  result: (key, transformed) => celType('map', key, transformed),
});
const toEntries = (conditions: number): Macro => ({
  variables: 2,
  conditions,
  result: (_key, entry) => (entry.name === 'map' ? entry : celType('map', DYN, DYN)),
});

/** By name and number of arguments. */
export const MACROS = new Map<string, Macro>([
  ['all/2', quantifier(1)],
  ['all/3', quantifier(2)],
  ['exists/2', quantifier(1)],
  ['exists/3', quantifier(2)],
  ['exists_one/2', quantifier(1)],
  ['exists_one/3', quantifier(2)],
  ['existsOne/3', quantifier(2)],
  ['filter/2', { variables: 1, conditions: 1, result: (item) => celType('list', item) }],
  ['map/2', toList(1, 0)],
  ['map/3', toList(1, 1)],
  ['transformList/3', toList(2, 0)],
  ['transformList/4', toList(2, 1)],
  ['transformMap/3', toMap(0)],
  ['transformMap/4', toMap(1)],
  ['transformMapEntry/3', toEntries(0)],
  ['transformMapEntry/4', toEntries(1)],
  ['optMap/2', { variables: 1, conditions: 0, result: (_value, mapped) => celType('optional', mapped) }],
  ['optFlatMap/2', { variables: 1, conditions: 0, result: (_value, mapped) => mapped }],
]);
