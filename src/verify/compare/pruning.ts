import { allowsType } from '../../kubernetes/schema/schema.js';
import type { FieldChange, Keys } from '../changes.js';
import { storeDifferently } from '../witnesses/outcomes.js';
import { changeIn, type Comparison, type Field, type FieldPruning } from './field.js';

export function isStored({ own, storage }: FieldPruning): boolean {
  return own !== undefined && storage !== undefined;
}

/** Finds a key of `parent` that only one CRD stores. One that is not named stands for all such keys. */
export function comparePruning(field: Field, parent: Field, comparison: Comparison, isNamed: boolean): FieldChange[] {
  const [before, after] = field.pruning;
  if (isStored(before) === isStored(after)) return [];

  const unnamedKeys = field.schemas[0] ? 'map-keys' : 'undeclared';
  const keys: Keys = isNamed ? 'named' : unnamedKeys;
  const subject = isNamed ? field : { ...field, name: parent.name };
  const search = { values: () => [comparison.witnesses.valueAt(field.path)], shows: storeDifferently };
  if (isStored(after)) return [changeIn(subject, comparison, { kind: 'field-kept', keys }, search)];

  const byStorageVersion = after.own !== undefined;
  const oldParent = parent.schemas[0];
  const storageParent = parent.pruning[1].storage?.schema;
  if (byStorageVersion && !oldParent && !allowsType(storageParent, 'object')) {
    return [changeIn(subject, comparison, { kind: 'storage-type-mismatch' }, search)];
  }

  // Whoever turns pruning on expects to lose stray fields beside declared ones, but not the content of a free-form object.
  const wasKnown = field.schemas[0] !== undefined || oldParent?.required?.includes(String(field.path.at(-1))) === true;
  const isFreeForm = oldParent !== undefined && parent.schemas.every((schema) => !schema?.properties);
  const isExpectedOfPruning = !wasKnown && !isFreeForm;
  const difference = {
    kind: 'field-dropped',
    keys,
    parent: parent.name,
    byStorageVersion,
    isExpectedOfPruning,
  } as const;
  return [changeIn(subject, comparison, difference, search)];
}
