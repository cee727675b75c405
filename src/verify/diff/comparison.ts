import once from 'lodash/once.js';
import type { Json, Path } from '../../json.js';
import type { Releases } from '../../kubernetes/server.js';
import type { Budget } from '../budget.js';
import type { FieldChange, FieldDifference } from '../changes.js';
import type { Field } from '../fields/field.js';
import type { SearchResult, Search, Counterexamples } from '../counterexamples/counterexamples.js';

/** What may have been changed on purpose. */
export interface Intent {
  /** Whether the first CRD has the meaning of a v1beta1 one. */
  isMigration: boolean;
  /** The fields that the user named with `--quantity`. */
  quantities: readonly string[];
  /** Whether the question is only what can break users. */
  isBreakingCheck: boolean;
  releases: Releases;
}

/** What the comparators of one version share. */
export interface Comparison {
  version: string;
  isServed: boolean;
  intent: Intent;
  budget: Budget;
  counterexamples: Counterexamples;
}

/** Looks at one aspect of one field. */
export type Comparator = (field: Field, comparison: Comparison) => FieldChange[];

/** Values to try in the field, or at `path`. */
export interface ValueSearch extends Pick<Search, 'shows' | 'way'> {
  values: () => readonly Json[];
  path?: Path;
}

export function changeIn(
  field: Pick<Field, 'at' | 'name' | 'path'>,
  { version, isServed, counterexamples }: Comparison,
  difference: FieldDifference,
  search?: ValueSearch | (() => SearchResult),
): FieldChange {
  const findCounterexample =
    typeof search === 'object'
      ? once(() =>
          counterexamples.find({
            path: field.path,
            ...search,
            candidates: search.values().map((value) => ({ value })),
          }),
        )
      : search;
  return { about: 'field', at: field.at, version, isServed, field: field.name, findCounterexample, ...difference };
}
