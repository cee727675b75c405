import { dropsNull, RESOURCE_FIELDS, type Pruning } from '../../kubernetes/prune.js';
import { accepts } from '../../kubernetes/validate-value.js';
import type { FieldChange } from '../changes.js';
import { mapPair } from '../pair.js';
import { storeDifferently } from '../witnesses/outcomes.js';
import { changeIn, type Comparison, type Field } from './field.js';

const SEARCH = { values: () => [null], shows: storeDifferently };

/** Finds a null that only one CRD stores. */
export function compareNulls(field: Field, comparison: Comparison, isUnderJunctor: boolean): FieldChange[] {
  if (!isKeyOfObject(field)) return [];
  const [wasDropped, isDropped] = mapPair(
    field.pruning,
    ({ own, storage }) => takesNullOut(own) || takesNullOut(storage),
  );
  if (wasDropped === isDropped) return [];
  if (wasDropped)
    return accepts(field.schemas[1], null) ? [changeIn(field, comparison, { kind: 'null-kept' }, SEARCH)] : [];

  if (!accepts(field.schemas[0], null)) return [];
  // A junctor above may have refused the null, which only a whole object can show.
  if (isUnderJunctor && !comparison.witnesses.wasAccepted(field.path, null)) return [];
  const byStorageVersion = !takesNullOut(field.pruning[1].own);
  if (byStorageVersion && !field.schemas[0])
    return [changeIn(field, comparison, { kind: 'storage-type-mismatch' }, SEARCH)];
  return [changeIn(field, comparison, { kind: 'null-dropped', byStorageVersion }, SEARCH)];
}

/** Whether a null in this field gets as far as the rules of both schemas. */
export function isNullValidated(field: Field): boolean {
  if (!isKeyOfObject(field)) return true;
  // The server reads these itself, and a null there is an empty value.
  if (RESOURCE_FIELDS.includes(String(field.path[0]))) return false;
  return !field.pruning.some(({ own }) => takesNullOut(own));
}

/** A null is only ever dropped from an object, never from a list. */
function isKeyOfObject({ path }: Field): boolean {
  return typeof path.at(-1) === 'string';
}

function takesNullOut(pruning: Pruning | undefined): boolean {
  return pruning !== undefined && dropsNull(pruning);
}
