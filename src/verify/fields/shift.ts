import { isSameJson } from '../../json.js';
import { operandsOf, partsOf, type Expression } from '../../kubernetes/cel/expression.js';
import { isReadable } from '../../kubernetes/cel/values/from-json.js';
import { hasFields, type CelType } from '../../kubernetes/cel/values/types.js';
import { altered, ANYTHING, type Schema } from '../../kubernetes/schema/schema.js';
import type { Check } from '../../kubernetes/schema/validate-value.js';
import { mapPair } from '../pair.js';
import type { Field, Side } from './field.js';
import { differsIn, EFFECTS } from './keywords.js';
import { filledDefault, keeps, takesNullOut } from './treatment.js';

// The one rule of dependency: whatever changes a value on its way to the checks reopens every check that reads it.

/** How the same request can reach the checks of the two CRDs with other content in a field. */
export interface Shift {
  /** The fields in it, at any depth, that one CRD has where the other has none, or another value. */
  moved: Field[];
  /** The new fields that it gains by default. Every object gains the same, so values that were equal stay equal. */
  defaulted: Field[];
  /** The fields in it that rules see as another type, and so may compare otherwise. */
  retyped: Field[];
}

const shifts = new WeakMap<Field, Shift>();

export function shiftIn(field: Field): Shift {
  const known = shifts.get(field);
  if (known) return known;
  const shift: Shift = { moved: [], defaulted: [], retyped: [] };
  for (const inner of field.isSettled ? [] : fieldsIn(field)) {
    if (isMoved(inner)) shift.moved.push(inner);
    else if (inner.isUnused) shift.defaulted.push(...(inner.schemas[1]?.default === undefined ? [] : [inner]));
    else if (inner.schemasInPlay.length > 0 && inner.sides.every(({ own }) => keeps(own))) {
      shift.moved = shift.moved.concat(shiftIn(inner).moved);
      shift.defaulted = shift.defaulted.concat(shiftIn(inner).defaulted);
      shift.retyped = shift.retyped.concat(isRetyped(inner) ? [inner] : [], shiftIn(inner).retyped);
    }
  }
  shifts.set(field, shift);
  return shift;
}

/** Whether rules see the field, or anything in it, as another type. */
export function hasRetypedPart(field: Field): boolean {
  return isRetyped(field) || shiftIn(field).retyped.length > 0;
}

function isRetyped(field: Field): boolean {
  const [before = ANYTHING, after = ANYTHING] = field.schemas;
  return differsIn('rules', asRulesSeeIt(before), asRulesSeeIt(after));
}

/** A list is atomic unless it says otherwise. */
function asRulesSeeIt(schema: Schema): Schema {
  return schema.listType === 'atomic' ? altered(schema, { listType: undefined }) : schema;
}

function fieldsIn(field: Field): Field[] {
  const keys = field.holdsKeys ? [...field.names.map((name) => field.below(name)), field.otherKeys] : [];
  return field.holdsItems ? [...keys, field.items] : keys;
}

/** Whether the field itself can be there for one CRD alone, or with another value. */
export function isMoved(field: Field): boolean {
  const [before, after] = field.sides;
  if (field.isUnused) return !field.hasEvenDefault || hasUnreadableDefault(field);
  if (isStrayDropped(field) || !(keeps(before.own) || keeps(after.own))) return false;
  if (keeps(before.own) !== keeps(after.own) || keeps(before.storage) !== keeps(after.storage)) return true;

  const keepsNullNow = (of: (side: Side) => Side['own']): boolean =>
    takesNullOut(of(before)) && !takesNullOut(of(after));
  if (keepsNullNow(({ own }) => own) || keepsNullNow(({ storage }) => storage)) return true;
  if (dropsNullSooner(field)) return true;
  const defaults = mapPair(field.sides, ({ own, storage }) => [
    own.schema?.default ?? null,
    storage.schema?.default ?? null,
  ]);
  return !isSameJson(...defaults);
}

/** Comparing an object that has it is then an error. */
function hasUnreadableDefault({ sides: [, { own }] }: Field): boolean {
  const value = filledDefault(own);
  return value !== undefined && own.schema !== undefined && !isReadable(value, own.schema);
}

/** Whether a null that only the storage version dropped is now gone before validation, where it may be required. */
export function dropsNullSooner({ sides: [before, after] }: Field): boolean {
  const wasNeverStored = takesNullOut(before.storage) || !keeps(before.storage);
  return wasNeverStored && keeps(before.own) && !takesNullOut(before.own) && takesNullOut(after.own);
}

/** The loss of an undeclared field is reported as that. Checks are compared as if it stayed. */
export function isStrayDropped({ sides: [before, after] }: Field): boolean {
  return keeps(before.own) && !before.own.schema && !keeps(after.own);
}

/** Whether a check of `schema` on `field` can see a difference in it. */
export function checkReadsShift(check: Check, schema: Schema, field: Field): boolean {
  const { looksInside, reads } = EFFECTS[check.keyword];
  const hasShift = (each: Field): boolean => shiftIn(each).moved.length > 0 || shiftIn(each).defaulted.length > 0;
  // A null that is no longer dropped now meets the field's own checks.
  if (field.parent && isMoved(field)) return true;
  const names = reads?.(schema, check);
  if (!looksInside || !names) return looksInside === true && hasShift(field);
  const holder = schema.items ? field.items : field;
  return names
    .map((name) => holder.below(name))
    .some((inner) => isMoved(inner) || inner.isUnused || (check.name === undefined && hasShift(inner)));
}

/** Whether a rule on `field` can see a difference in it. */
export function ruleReadsShift(expression: Expression | undefined, field: Field): boolean {
  if (isRetyped(field)) return true;
  const { moved, retyped, defaulted } = shiftIn(field);
  const changed = [...moved, ...retyped];
  if (changed.length === 0 && defaulted.length === 0) return false;
  if (!expression || escapesTypes(expression)) return true;
  if (changed.length === 0) return false;
  const names = namesIn(expression);
  const isRead = ({ key, name }: Field): boolean =>
    typeof key === 'number' || name.endsWith('.*') || names.has(String(key));
  return changed.some(isRead) || partsOf(expression).some(usesWhole);
}

/** Whether it treats an object, a list or a map as `dyn`. It can then read fields that it does not name, as any type. */
export function escapesTypes(expression: Expression): boolean {
  const isDyn = ({ name, parameters }: CelType): boolean => name === 'dyn' || parameters.some(isDyn);
  return partsOf(expression).some((part) => {
    if (part.kind !== 'call' && part.kind !== 'list' && part.kind !== 'map') return false;
    const types = [part, ...operandsOf(part)].map(({ type }) => type);
    const isCast = part.kind === 'call' && part.name === 'dyn';
    const hasParts = (type: CelType): boolean => (isCast && type.parameters.length > 0) || hasFieldsAnywhere(type);
    return types.some(isDyn) && types.some(hasParts);
  });
}

function hasFieldsAnywhere(type: CelType): boolean {
  return hasFields(type) || type.parameters.some(hasFieldsAnywhere);
}

export function namesIn(expression: Expression): Set<string> {
  return new Set(
    partsOf(expression).flatMap((part) => (part.kind === 'select' || part.kind === 'has' ? [part.field] : [])),
  );
}

/** Whether it hands an object or a map to a function, which may then read any key of it. */
function usesWhole(part: Expression): boolean {
  const overKeys = part.kind === 'loop' && part.range.type.name !== 'list';
  const byKey = part.kind === 'index' && part.of.type.name !== 'list';
  if (overKeys || byKey) return true;
  if (part.kind !== 'call') return false;
  const countsItems = /^\.?size$/.test(part.name) && part.args[0]?.type.name === 'list';
  return (
    !countsItems && !/^(\.hasValue|\.value|\?:)$/.test(part.name) && operandsOf(part).some(({ type }) => hasKeys(type))
  );
}

function hasKeys({ name, parameters }: CelType): boolean {
  return ['object', 'map', 'dyn', 'metadata'].includes(name) || parameters.some(hasKeys);
}

/**
 * Whether an update that leaves the field as it was stored still counts as doing so, and is ratcheted what it was
 * ratcheted before. In a list without keys, that takes the whole list.
 */
export function staysRatcheted(field: Field): boolean {
  let whole = field;
  for (let above = field.parent; above; above = above.parent) {
    const isPlainList = above.schemas[1]?.type === 'array' && above.schemas[1].listType !== 'map';
    if (isPlainList) whole = above;
  }
  return keeps(field.sides[0].own) && !isMoved(whole) && shiftIn(whole).moved.length === 0;
}
