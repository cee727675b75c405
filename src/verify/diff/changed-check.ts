import { child, isSameJson } from '../../json.js';
import { spellingOf } from '../../kubernetes/crd/decode-schema.js';
import { isLater } from '../../kubernetes/schema/later-formats.js';
import type { Keyword } from '../../kubernetes/schema/schema.js';
import type { Check } from '../../kubernetes/schema/validate-value.js';
import { FIRST_RELEASE } from '../../kubernetes/server.js';
import type { ChangedCheck, ChangedSetting } from '../changes.js';
import type { Field } from '../fields/field.js';
import { EFFECTS, hasSameCheck } from '../fields/keywords.js';
import { shiftIn } from '../fields/shift.js';
import { inDirection, mapPair } from '../pair.js';
import type { Claim } from '../proofs/prove.js';

/** What was edited, for a check that was not proven. */
export function changedCheck({ field, direction, constraint }: Claim, check: Check): ChangedCheck {
  const { keyword, message, name } = check;
  const [taking, refusing] = inDirection(field.schemas, direction);
  // The scale subresource has checks that no schema has.
  if (constraint.schema !== refusing)
    return { message, setting: { key: 'scale', before: undefined, after: message }, qualifiers: [], nowSees: [] };

  const settingOf = (each: Keyword): ChangedSetting => {
    const key = spellingOf(each);
    const [before, after] = mapPair(field.schemas, (schema) => child(schema?.written, key));
    return { key, before, after };
  };
  const others = (EFFECTS[keyword].qualifiers ?? []).filter((each) => each !== 'properties').map(settingOf);
  const nowSees = hasSameCheck(taking, constraint.schema, check) ? namesOfShifted(field) : [];
  return {
    message,
    name,
    ...(isLater(check) && { firstRelease: FIRST_RELEASE[check.feature] }),
    setting: settingOf(keyword),
    qualifiers: others.filter(({ before, after }) => !isSameJson(before, after)),
    nowSees,
  };
}

/** The field itself, where it is not for the fields in it. */
export function namesOfShifted(field: Field): string[] {
  const { moved, defaulted } = shiftIn(field);
  const shifted = [...moved, ...defaulted];
  return (shifted.length > 0 ? shifted : [field]).map(({ name }) => name || '.').toSorted();
}
