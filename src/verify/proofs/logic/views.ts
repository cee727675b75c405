import type { Json } from '../../../json.js';
import { stepsOf } from '../../../kubernetes/objects/scale.js';
import type { Field } from '../../fields/field.js';
import { isRequired } from '../../fields/keywords.js';
import { isStrayDropped, shiftIn } from '../../fields/shift.js';
import { filledDefault, keeps, takesNullOut, type Treatment } from '../../fields/treatment.js';
import {
  and,
  atLeast,
  flag,
  hasSize,
  inSomeCase,
  is,
  isNot,
  not,
  or,
  TRUE,
  type Case,
  type Formula,
} from './formula.js';
import type { Place } from './place.js';

// A place holds what a client sends. The checks of a version see it after that version's pruning and defaults.

/** The version whose checks look at a value: in the first or the second CRD, its own or one of the `others`. */
export interface Reader {
  side: 0 | 1;
  other?: number;
}

export interface View {
  place: Place;
  reader: Reader;
}

/** What a reader finds at a place: what was sent, or a default in its stead. */
export interface Found extends View {
  fixed?: { value: Json };
}

export function treatmentOf(field: Field, { side, other }: Reader): Treatment {
  const { own, others } = field.sides[side];
  return (other === undefined ? own : others[other]) ?? own;
}

function isKept({ place: { field, isStored }, reader }: View): boolean {
  if (reader.side === 1 && isStrayDropped(field)) return true;
  return keeps(treatmentOf(field, reader)) && (!isStored || keeps(field.sides[reader.side].storage));
}

/** That the reader finds the exact value that was sent. */
export function isSent({ place, reader }: View): Formula {
  const losesNull = typeof place.field.key === 'string' && takesNullOut(treatmentOf(place.field, reader));
  return losesNull ? isNot(place, 'absent', 'null') : isNot(place, 'absent');
}

/** Where no case holds, the reader finds nothing. */
export function foundAt(view: View): Case<Found>[] {
  const { place, reader } = view;
  if (!isKept(view)) return [];
  const sent = { when: isSent(view), what: view };
  const value = filledDefault(treatmentOf(place.field, reader));
  if (value === undefined || place.step !== 'name' || !place.parent) return [sent];
  // The default for the values of a map takes the place of a null, and makes no key.
  const isDeclared = treatmentOf(place.parent.field, reader).schema?.properties?.has(String(place.key));
  const isMissing = isDeclared ? not(sent.when) : and(not(sent.when), is(place, 'null'));
  const isDefaulted = mayLackDefault(view) ? not(flag(`lacks ${place.id}`, place)) : TRUE;
  return [sent, { when: and(is(place.parent, 'object'), isMissing, isDefaulted), what: { ...view, fixed: { value } } }];
}

/** A create loses its status after the defaults, and what comes from storage has only the defaults of that version. */
function mayLackDefault({ place: { field }, reader }: View): boolean {
  const isStatus = field.name === '.status' && field.endpoints.sides[reader.side].version.hasStatus;
  return (
    isStatus ||
    isMadeByScale(field.parent) ||
    field.sides[reader.side].storedIn.some(({ schema }) => schema?.default === undefined)
  );
}

/** A write to /scale makes the objects on the way to the replicas that are missing, and gives them no defaults. */
function isMadeByScale(field: Field | undefined): boolean {
  const scale = field?.endpoints.sides[0].version.scale;
  if (!field?.parent || !scale?.specReplicasPath.startsWith(`${field.name}.`)) return false;
  const [schema] = field.schemas;
  const next = stepsOf(scale.specReplicasPath)[field.path.length];
  const isAlwaysThere = isRequired(field.parent.schemas[0], String(field.key)) || schema?.default !== undefined;
  return (schema?.required ?? []).every((name) => name === next) && (!isAlwaysThere || isMadeByScale(field.parent));
}

export function foundUnder({ place, reader }: View, name: string): Case<Found>[] {
  return foundAt({ place: place.named(name), reader });
}

/** That an object has at least so many keys for the reader. */
export function hasKeys(view: View, least: number): Formula {
  const { place, reader } = view;
  const named = place.field.names.map((name) => inSomeCase(foundUnder(view, name)));
  const other = place.slot('entry', 0);
  if (!isKept({ place: other, reader })) return atLeast(least, named);
  // How many of the other keys are null, and dropped, is not known.
  const losesNulls = takesNullOut(treatmentOf(other.field, reader)) && !takesNullOut(other.field.sides[1].own);
  if (losesNulls) return flag(`${least} keys ${identityOf(view)}`, place);
  const counts = Array.from({ length: Math.min(least, named.length) + 1 }, (_, count) => count);
  return or(...counts.map((count) => and(atLeast(count, named), hasSize(place, least - count))));
}

/** Equal for two readers that find the same in a place. Unless `isExact`, it may gain defaults that every object gets. */
export function identityOf({ place, reader }: View, isExact = false): string {
  const { moved, defaulted, retyped } = shiftIn(place.field);
  const isAlike = reader.other === undefined && moved.length === 0 && (isExact ? defaulted : retyped).length === 0;
  return isAlike ? place.id : `${place.id} for ${reader.side} ${reader.other}`;
}
