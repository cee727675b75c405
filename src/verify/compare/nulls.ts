import { dropsNull, RESOURCE_FIELDS, type Pruning } from '../../kubernetes/schema/prune.js';
import { accepts } from '../../kubernetes/schema/validate-value.js';
import type { FieldChange } from '../changes.js';
import { mapPair } from '../pair.js';
import { nowRefused, storeDifferently } from '../witnesses/outcomes.js';
import { losesDefaultForNull } from './defaults.js';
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
  if (wasDropped) return [...findNullNowRefused(field, comparison), ...findNullNowKept(field, comparison)];

  if (!accepts(field.schemas[0], null)) return [];
  // A junctor above may have refused the null, which only a whole object can show.
  if (isUnderJunctor && !comparison.witnesses.wasAccepted(field.path, null)) return [];
  const byStorageVersion = !takesNullOut(field.pruning[1].own);
  if (byStorageVersion && !field.schemas[0])
    return [changeIn(field, comparison, { kind: 'storage-type-mismatch' }, SEARCH)];
  return [changeIn(field, comparison, { kind: 'null-dropped', byStorageVersion }, SEARCH)];
}

function findNullNowKept(field: Field, comparison: Comparison): FieldChange[] {
  // A null that used to get a default is a matter of defaults.
  const isKept = accepts(field.schemas[1], null) && !losesDefaultForNull(field);
  return isKept ? [changeIn(field, comparison, { kind: 'null-kept' }, SEARCH)] : [];
}

/** No rule saw a null that was dropped. One that stays meets the field's enum, and the rules of the objects around it. */
function findNullNowRefused(field: Field, comparison: Comparison): FieldChange[] {
  const isNowValidated = takesNullOut(field.pruning[0].own) && !takesNullOut(field.pruning[1].own);
  const passesOwnRules = accepts(field.schemas[1], null);
  if (!isNowValidated || (passesOwnRules && !field.isWatched)) return [];

  const search = { values: () => [null], shows: nowRefused };
  const isShown = typeof comparison.witnesses.find(field.path, search.values, search.shows) === 'object';
  if (isShown || !passesOwnRules) {
    const rule = { path: [], message: 'is now validated, where it was dropped first' };
    const refused = { kind: 'value', direction: 'narrowed', example: null, holdsNull: false, rule } as const;
    return [changeIn(field, comparison, refused, search)];
  }
  const rule = 'the rules of the objects around it now see a null that was dropped';
  return [changeIn(field, comparison, { kind: 'undecided-rule', direction: 'narrowed', rule })];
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
