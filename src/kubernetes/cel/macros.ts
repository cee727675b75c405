// Mirrors cel-go: parser/macro.go, ext/comprehensions.go and the optional macros of cel/library.go.
import type { ExpressionOf } from './expression.js';
import { CompileError, fail } from './values/errors.js';
import { BOOL, celType, DYN, type CelType } from './values/types.js';
import { Optional, type Value } from './values/values.js';

/** What a literal costs, without its items. */
export const NEW_LIST = 10;
export const NEW_MAP = 30;

export interface Macro {
  /** How many of its arguments name variables, and how many of those that follow are conditions. */
  variables: number;
  conditions: number;
  result(firstVariable: CelType, lastArgument: CelType): CelType;
  /** Makes its value from the rounds that met the condition. */
  collect(kept: [key: Value, result: Value][]): Value;
  /** What its expansion adds to the cost of its arguments: once, in each round, and in each that meets the condition. */
  cost: { once: number; perItem: number; perResult: number };
}

function quantifier(variables: number, perItem: number): Macro {
  const cost = { once: 1, perItem, perResult: 0 };
  return { variables, conditions: 1, result: () => BOOL, collect: ({ length }) => length > 0, cost };
}

function exactlyOne(variables: number): Macro {
  const cost = { once: 2, perItem: 0, perResult: 2 };
  return { variables, conditions: 1, result: () => BOOL, collect: ({ length }) => length === 1, cost };
}

function toList(variables: number, conditions: number): Macro {
  return {
    variables,
    conditions,
    result: (_item, transformed) => celType('list', transformed),
    collect: (kept) => kept.map(([, result]) => result),
    cost: { once: NEW_LIST + 1, perItem: 0, perResult: NEW_LIST + 2 },
  };
}

const FILTER: Macro = {
  ...toList(1, 1),
  result: (item) => celType('list', item),
  cost: { once: NEW_LIST + 1, perItem: 0, perResult: NEW_LIST + 3 },
};

function toMap(conditions: number): Macro {
  return {
    variables: 2,
    conditions,
    result: (key, transformed) => celType('map', key, transformed),
    collect: (kept) => new Map(kept),
    cost: { once: NEW_MAP + 1, perItem: 0, perResult: 3 },
  };
}

function toEntries(conditions: number): Macro {
  return {
    variables: 2,
    conditions,
    result: (_key, entry) => (entry.name === 'map' ? entry : celType('map', DYN, DYN)),
    collect(kept) {
      const entries = kept.flatMap(([, map]) => [...(map as Map<Value, Value>)]);
      const merged = new Map(entries);
      return merged.size === entries.length ? merged : fail('a key is repeated');
    },
    cost: { once: NEW_MAP + 1, perItem: 0, perResult: 2 },
  };
}

const OPTIONAL_MAP: Macro = {
  variables: 1,
  conditions: 0,
  result: (_value, mapped) => celType('optional', mapped),
  collect: ([round]) => new Optional(round?.[1]),
  cost: { once: 1, perItem: 0, perResult: NEW_LIST + 2 },
};

const OPTIONAL_FLAT_MAP: Macro = {
  ...OPTIONAL_MAP,
  result: (_value, mapped) => mapped,
  collect: ([round]) => round?.[1] ?? new Optional(),
  cost: { once: 1, perItem: 0, perResult: NEW_LIST + 1 },
};

/** By name and number of arguments. */
export const MACROS = new Map<string, Macro>([
  ['all/2', quantifier(1, 3)],
  ['all/3', quantifier(2, 3)],
  ['exists/2', quantifier(1, 4)],
  ['exists/3', quantifier(2, 4)],
  ['exists_one/2', exactlyOne(1)],
  ['exists_one/3', exactlyOne(2)],
  ['existsOne/3', exactlyOne(2)],
  ['filter/2', FILTER],
  ['map/2', toList(1, 0)],
  ['map/3', toList(1, 1)],
  ['transformList/3', toList(2, 0)],
  ['transformList/4', toList(2, 1)],
  ['transformMap/3', toMap(0)],
  ['transformMap/4', toMap(1)],
  ['transformMapEntry/3', toEntries(0)],
  ['transformMapEntry/4', toEntries(1)],
  ['optMap/2', OPTIONAL_MAP],
  ['optFlatMap/2', OPTIONAL_FLAT_MAP],
]);

export function macroOf({ name, variables, body }: ExpressionOf<'loop'>): Macro {
  const macro = MACROS.get(`${name}/${variables.length + body.length}`);
  if (!macro) throw new CompileError(`there is no macro ${name}`);
  return macro;
}
