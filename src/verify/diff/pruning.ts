import { RESOURCE_FIELDS } from '../../kubernetes/schema/prune.js';
import { allowsType } from '../../kubernetes/schema/schema.js';
import type { FieldChange, Keys, NewDefault } from '../changes.js';
import type { Field, Side } from '../fields/field.js';
import { isRequired } from '../fields/keywords.js';
import { keeps } from '../fields/treatment.js';
import { storeDifferently } from '../counterexamples/outcomes.js';
import { changeIn, type Comparison } from './comparison.js';

export function isStored({ own, storage }: Side): boolean {
  return keeps(own) && keeps(storage);
}

/** A declared field leaves the API even where its value is still kept. One that is now pruned is found as that. */
export function findRemovedField(field: Field, parent: Field, comparison: Comparison): FieldChange[] {
  const [wasDeclared, isDeclared] = parent.schemas.map((schema) => schema?.properties?.has(String(field.key)) === true);
  const isOfResource = parent.schemas[1]?.embeddedResource === true && RESOURCE_FIELDS.includes(String(field.key));
  const isRemoved = wasDeclared && !isDeclared && !isOfResource && isStored(field.sides[1]);
  return comparison.intent.isBreakingCheck && comparison.isServed && isRemoved
    ? [changeIn(field, comparison, { kind: 'field-removed', isMapEntry: field.schemas[1] !== undefined })]
    : [];
}

/** Finds a key of `parent` that only one CRD stores. One that is not named stands for all such keys. */
export function comparePruning(field: Field, parent: Field, comparison: Comparison, isNamed: boolean): FieldChange[] {
  const [before, after] = field.sides;
  if (field.isUnused && keeps(before.own))
    return [changeIn(field, comparison, { kind: 'field-declared', ...newDefault(field) })];
  if (isStored(before) === isStored(after)) return [];

  const unnamedKeys = field.schemas[0] ? 'map-keys' : 'undeclared';
  const keys: Keys = isNamed ? 'named' : unnamedKeys;
  const subject = { at: field.at, path: field.path, name: isNamed ? field.name : parent.name };
  const search = { values: () => [comparison.counterexamples.objects.valueAt(field.path)], shows: storeDifferently };
  if (isStored(after))
    return [changeIn(subject, comparison, { kind: 'field-kept', keys, ...(isNamed && newDefault(field)) }, search)];

  const byStorageVersion = keeps(after.own);
  const oldParent = parent.schemas[0];
  const storageParent = parent.sides[1].storage.schema;
  if (byStorageVersion && !oldParent && !allowsType(storageParent, 'object')) {
    return [changeIn(subject, comparison, { kind: 'storage-type-mismatch' }, search)];
  }

  // Whoever turns pruning on expects to lose stray fields beside declared ones, but not the content of a free-form object.
  const wasKnown = field.schemas[0] !== undefined || isRequired(oldParent, String(field.key));
  const isFreeForm = oldParent !== undefined && parent.schemas.every((schema) => !schema?.properties);
  const isExpectedOfPruning = !wasKnown && !isFreeForm;
  const difference = {
    kind: 'field-dropped',
    keys,
    parent: parent.name,
    wasDeclared: isNamed && field.schemas[0] !== undefined,
    byStorageVersion,
    isExpectedOfPruning,
  } as const;
  return [changeIn(subject, comparison, difference, search)];
}

/** Server-side apply replaces an atomic list as a whole, so a default in it differs from every manifest for good. */
function newDefault(field: Field): NewDefault {
  const isAtomic = ({ schemas: [, schema] }: Field): boolean =>
    schema?.type === 'array' ? schema.listType !== 'map' : schema?.mapType === 'atomic';
  let atomic = field.parent;
  while (atomic && !isAtomic(atomic)) atomic = atomic.parent;
  const value = field.schemas[1]?.default;
  return value === undefined ? {} : { newDefault: { value, inAtomic: atomic?.name } };
}
