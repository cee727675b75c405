import { accepts } from '../../kubernetes/schema/validate-value.js';
import type { Field, Side } from '../fields/field.js';
import { takesNullOut } from '../fields/treatment.js';
import { isPossible } from '../proofs/prove.js';
import { storeDifferently } from '../counterexamples/outcomes.js';
import { changeIn, type Comparator } from './comparison.js';
import { losesDefaultForNull } from './defaults.js';

const SEARCH = { values: () => [null], shows: storeDifferently };

/** Finds a null that only one CRD stores. It is only ever dropped from an object, never from a list. */
export const compareNulls: Comparator = (field, comparison) => {
  const [before, after] = field.sides;
  if (typeof field.key !== 'string' || losesNull(before) === losesNull(after)) return [];
  if (losesNull(before)) {
    // A null that used to get a default is a matter of defaults.
    const isKept = accepts(field.schemas[1], null) && !losesDefaultForNull(field);
    return isKept ? [changeIn(field, comparison, { kind: 'null-kept' }, SEARCH)] : [];
  }

  // A junctor above may have rejected the null.
  if (!storesNull(field) || !isPossible(field, 'null', comparison.budget)) return [];
  const byStorageVersion = !takesNullOut(after.own);
  const difference =
    byStorageVersion && !field.schemas[0]
      ? ({ kind: 'storage-type-mismatch' } as const)
      : ({ kind: 'null-dropped', byStorageVersion } as const);
  return [changeIn(field, comparison, difference, SEARCH)];
};

function losesNull({ own, storage }: Side): boolean {
  return takesNullOut(own) || takesNullOut(storage);
}

/** Whether the first CRD does, through its own version or another. */
export function storesNull({ sides: [before] }: Field): boolean {
  const writers = [before.own, ...before.others].filter(({ pruning }) => pruning);
  return !losesNull(before) && writers.some((writer) => !takesNullOut(writer) && accepts(writer.schema, null));
}
