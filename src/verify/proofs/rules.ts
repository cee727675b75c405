import { isObject, child, type Json } from '../../json.js';
import { isRoot, type Rule } from '../../kubernetes/cel/rules.js';
import { BOOL, typeOfSchema } from '../../kubernetes/cel/values/types.js';
import { escapesTypes, hasRetypedPart } from '../fields/shift.js';
import { gives, opaque, optional, read, type Outcomes } from './cel/terms.js';
import { translate } from './cel/translate.js';
import { and, digest, expand, inSomeCase, is, isNot, not, TRUE, type Case, type Formula } from './logic/formula.js';
import type { Place } from './logic/place.js';
import { foundAt, identityOf, treatmentOf, type Found, type View } from './logic/views.js';

/** Where a rule runs and does neither, it ends in an error. */
export interface Verdict {
  runs: Formula;
  holds: Formula;
  fails: Formula;
}

/**
 * What a rule makes of the value at a place, in an object that replaces the one at `storedRoot`, if there is one.
 * `self.a > 0` holds where `a` is above 0, fails where it is at most 0, and is an error where `a` is absent.
 */
export function verdictOf(rule: Rule, view: View, storedRoot: Place): Verdict {
  const { place, reader } = view;
  const { schema } = treatmentOf(place.field, reader);
  const type = schema && typeOfSchema(schema, isRoot(schema));
  const { expression } = rule.compiled;
  const old = rule.isTransition ? oldValues({ place: place.inStored(storedRoot), reader }) : [];
  const hasOld = inSomeCase(old);
  const runs = and(isNot(place, 'absent', 'null'), rule.isTransition && !rule.hasOptionalOldSelf ? hasOld : TRUE);

  // A rule that is not translated gives the same for both CRDs only on the same value, with the same types.
  const types = hasRetypedPart(place.field) ? `of ${reader.side}` : '';
  let outcomes: Outcomes = opaque(
    digest(rule.source, identityOf(view, true), types, String(rule.hasOptionalOldSelf)),
    BOOL,
    place,
  );
  if (expression && type && !escapesTypes(expression)) {
    const oldValue = expand(old, (found) => read(found, type));
    const asOptional = oldValue.map(({ when, what }) => ({ when, what: optional(what, place) }));
    const oldSelf = rule.hasOptionalOldSelf
      ? [{ when: not(hasOld), what: optional(undefined, place) }, ...asOptional]
      : oldValue;
    outcomes = translate(expression, { variables: { self: read(view, type), oldSelf }, near: place });
  }
  return { runs, holds: gives(outcomes, true), fails: gives(outcomes, false) };
}

/** A stored value may be part of the default of an object further up. */
function oldValues(view: View): Case<Found>[] {
  const { place, reader } = view;
  if (!place.parent) return [{ when: is(place, 'object'), what: view }];
  const own = foundAt(view);
  const found = expand(oldValues({ place: place.parent, reader }), ({ fixed }) => {
    if (!fixed || place.step !== 'name') return own;
    const value: Json | undefined = isObject(fixed.value) ? child(fixed.value, place.key) : undefined;
    return value === undefined ? [] : [{ when: TRUE, what: { ...view, fixed: { value } } }];
  });
  return expand(found, (what) =>
    what.fixed?.value === null ? [] : [{ when: what.fixed ? TRUE : isNot(place, 'null'), what }],
  );
}
