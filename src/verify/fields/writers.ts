import mapValues from 'lodash/mapValues.js';
import { isSameJson } from '../../json.js';
import type { Field } from './field.js';
import { isSameTreatment, keeps, type Treatment } from './treatment.js';

/** A version of the first CRD that may have written the stored value of a field. */
export interface Writer {
  /** Among the side's `others`. Undefined for its own version. */
  index: number | undefined;
  treatment: Treatment;
  /** Whether what it wrote is stored as it is. Otherwise its checks of the parts say nothing of the stored value. */
  isStoredWhole: boolean;
}

/**
 * An update may keep a stored value that its own version would reject. These are the writers of such values. There are
 * none where all versions treat the field alike.
 */
export function otherWriters({ sides: [{ own, storage, storedIn, others }] }: Field): Writer[] {
  const isAlike = (other: Treatment): boolean => !keeps(other) || isSameTreatment(other, own);
  if (others.every(isAlike)) return [];
  return [undefined, ...others.keys()].flatMap((index) => {
    const treatment = (index === undefined ? own : others[index]) ?? own;
    const isStoredWhole = [storage, ...storedIn].every((each) => !keeps(each) || isSameTreatment(each, treatment));
    return keeps(treatment) ? [{ index, treatment, isStoredWhole }] : [];
  });
}

const withDuplicates = new WeakMap<Field, boolean>();

/** One stored duplicate, in any list, turns off every check of a list type. Another version may have stored one. */
export function mayStoreDuplicates(field: Field): boolean {
  if (field.parent) return mayStoreDuplicates(field.parent);
  const known = withDuplicates.get(field) ?? hasListWithDuplicates(field);
  withDuplicates.set(field, known);
  return known;
}

function hasListWithDuplicates(field: Field): boolean {
  const [schema] = field.schemas;
  const writers = otherWriters(field);
  if (!schema || writers.length === 0) return false;
  if (schema.listType === 'set' || schema.listType === 'map') {
    const keys = schema.listMapKeys?.map((name) => field.items.below(name)) ?? [field.items];
    const isKeyedAlike = ({ treatment }: Writer): boolean =>
      treatment.schema?.listType === schema.listType && isSameJson(treatment.schema?.listMapKeys, schema.listMapKeys);
    // The storage version may prune or default what told two items apart.
    const areKeysAlike = keys.every(({ sides: [{ own, storedIn, others }] }) =>
      [...storedIn, ...others.filter(keeps)].every((each) => isSameTreatment(each, own)),
    );
    if (!writers.every(isKeyedAlike) || !areKeysAlike) return true;
  }
  const named = [...(schema.properties?.keys() ?? [])].map((name) => field.below(name));
  return [...named, ...(schema.items ? [field.items] : []), ...(mapValues(schema) ? [field.otherKeys] : [])].some(
    hasListWithDuplicates,
  );
}
