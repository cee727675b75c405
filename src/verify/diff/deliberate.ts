import { isNamedBy } from '../../../transforms/plain/field-names.js';
import { typeOfSchema } from '../../kubernetes/cel/values/types.js';
import { matches } from '../../kubernetes/schema/patterns.js';
import { altered, ANYTHING, mapValues, withBranches, type Schema } from '../../kubernetes/schema/schema.js';
import { accepts } from '../../kubernetes/schema/validate-value.js';
import type { FieldChange } from '../changes.js';
import { nowAccepted, nowRefused } from '../counterexamples/outcomes.js';
import { numberCandidates } from '../counterexamples/scalar-candidates.js';
import { changeIn, type Comparator, type Intent } from './comparison.js';

// The changes that a migration makes on purpose, as the verifier recognises them from the two CRDs alone: object types,
// quantities, and list keys that no API server accepts. Dead rules show among the checks, in checks.ts.

/** The end of a field's name, where the Kubernetes API has quantities. */
const QUANTITY_FIELD =
  /\.(sizeLimit|divisor|cpu|memory|storage|ephemeral-storage)$|\.(limits|requests|hard|used|overhead|capacity|allocatable|podFixed|\w+Allowed|allocatedResources|default\w*|max\w*|min)\.\*$/;

const ofType = (type: string): Schema => altered(ANYTHING, { type });
const NO_FRACTION = altered(ANYTHING, { anyOf: [ofType('integer'), altered(ANYTHING, { not: ofType('number') })] });

function gainsObjectType(before: Schema, after: Schema, intent: Intent): boolean {
  const wasUntyped = !before.type && !before.intOrString;
  return (
    intent.isMigration && wasUntyped && before.properties !== undefined && after.type === 'object' && !after.intOrString
  );
}

/** In a migration any field may have been named as a quantity. Otherwise it has to be named, or look like one. */
function becomesQuantity(before: Schema, after: Schema, name: string, intent: Intent): boolean {
  if (before.type !== 'string' || before.intOrString || !after.intOrString) return false;
  // Rules read a duration or a date as that, and an int-or-string as text.
  if (!intent.isMigration && typeOfSchema(before)?.name !== 'string') return false;
  return (
    intent.isMigration ||
    isNamedBy(intent.quantities, name) ||
    QUANTITY_FIELD.test(name) ||
    isQuantityPattern(before.pattern)
  );
}

/** A choice between a string and a number that the user asked to be int-or-string. */
function losesFractions(before: Schema, after: Schema, name: string, { quantities }: Intent): boolean {
  if (before.type || before.intOrString || !after.intOrString || !isNamedBy(quantities, name)) return false;
  return fractionsOf(before).length > 0;
}

function fractionsOf(schema: Schema): number[] {
  return numberCandidates(withBranches(schema)).filter((value) => !Number.isInteger(value) && accepts(schema, value));
}

function isQuantityPattern(pattern: string | undefined): boolean {
  return pattern !== undefined && matches(pattern, '1Gi') && matches(pattern, '100m') && !matches(pattern, 'word');
}

/** No API server since 1.18 takes such a list, so there is no behaviour to keep. */
function losesUnusableKeys({ listMapKeys, items }: Schema, after: Schema): boolean {
  const isOptional = (key: string): boolean =>
    !items?.required?.includes(key) && items?.properties?.get(key)?.default === undefined;
  return listMapKeys !== undefined && !after.listType && listMapKeys.some(isOptional);
}

/** `before` with the deliberate changes of `after`, so that what still differs is unexplained. */
export function withDeliberateChanges(before: Schema, after: Schema | undefined, name: string, intent: Intent): Schema {
  if (!after) return before;
  const changes: Partial<Schema> = {};
  if (gainsObjectType(before, after, intent)) Object.assign(changes, { type: 'object', nullable: true });
  if (becomesQuantity(before, after, name, intent)) Object.assign(changes, { type: undefined, intOrString: true });
  if (losesFractions(before, after, name, intent)) changes.allOf = [...(before.allOf ?? []), NO_FRACTION];
  if (losesUnusableKeys(before, after)) Object.assign(changes, { listType: undefined, listMapKeys: undefined });

  const items = before.items && withDeliberateChanges(before.items, after.items, `${name}[*]`, intent);
  if (items !== before.items) changes.items = items;

  const values = mapValues(before);
  const changedValues = values && withDeliberateChanges(values, mapValues(after), `${name}.*`, intent);
  if (changedValues !== values) changes.additionalProperties = changedValues;

  for (const [key, property] of before.properties ?? []) {
    const changed = withDeliberateChanges(property, after.properties?.get(key), `${name}.${key}`, intent);
    if (changed === property) continue;
    changes.properties ??= new Map(before.properties);
    changes.properties.set(key, changed);
  }
  return Object.keys(changes).length > 0 ? altered(before, changes) : before;
}

/** Reports what `withDeliberateChanges` explains away. */
export const findDeliberateChanges: Comparator = (field, comparison) => {
  const before = field.original;
  const after = field.schemas[1];
  if (!before || !after || field.path.length === 0) return [];
  const changes: FieldChange[] = [];

  // Where a junctor asks for an object, the search for differing values says whether anything else passed.
  if (
    gainsObjectType(before, after, comparison.intent) &&
    !withBranches(before).some(({ type }) => type === 'object')
  ) {
    const search = { values: () => ['a', 1, true, []], shows: nowRefused };
    changes.push(changeIn(field, comparison, { kind: 'object-type-added' }, search));
  }
  if (losesUnusableKeys(before, after)) changes.push(changeIn(field, comparison, { kind: 'list-keys-dropped' }));
  if (becomesQuantity(before, after, field.name, comparison.intent)) {
    const search = { values: () => [2, ...numberCandidates([after])], shows: nowAccepted };
    changes.push(changeIn(field, comparison, { kind: 'quantity-widened' }, search));
  }
  if (losesFractions(before, after, field.name, comparison.intent)) {
    const search = { values: () => fractionsOf(before), shows: nowRefused };
    changes.push(changeIn(field, comparison, { kind: 'fractions-refused' }, search));
  }
  return changes;
};
