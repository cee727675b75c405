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
 * An update may keep a stored value that its own version would refuse. These are the writers of such values. There are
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
