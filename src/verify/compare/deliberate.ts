import { matches } from '../../kubernetes/patterns.js';
import { altered, mapValues, withBranches, type Schema } from '../../kubernetes/schema.js';
import type { FieldChange } from '../changes.js';
import { nowAccepted, nowRefused } from '../witnesses/outcomes.js';
import { numberCandidates } from '../witnesses/scalar-candidates.js';
import { changeIn, type Comparator } from './field.js';

// The changes that a migration makes on purpose, as the verifier recognises them from the two CRDs alone: object types,
// quantities, and list keys that no server takes. Dead rules show in the search for values, in values.ts.

/** The end of a field's name, where the Kubernetes API has quantities. */
const QUANTITY_FIELD =
  /\.(sizeLimit|divisor|cpu|memory|storage|ephemeral-storage)$|\.(limits|requests|hard|used|overhead|capacity|allocatable|podFixed|\w+Allowed|allocatedResources|default\w*|max\w*|min)\.\*$/;

function gainsObjectType(before: Schema, after: Schema, isMigration: boolean): boolean {
  const wasUntyped = !before.type && !before.intOrString;
  return isMigration && wasUntyped && before.properties !== undefined && after.type === 'object' && !after.intOrString;
}

/** In a migration the user may name any field as a quantity. Between two v1 CRDs the field has to look like one. */
function becomesQuantity(before: Schema, after: Schema, name: string, isMigration: boolean): boolean {
  if (before.type !== 'string' || before.intOrString || !after.intOrString) return false;
  return isMigration || QUANTITY_FIELD.test(name) || isQuantityPattern(before.pattern);
}

function isQuantityPattern(pattern: string | undefined): boolean {
  return pattern !== undefined && matches(pattern, '1Gi') && matches(pattern, '100m') && !matches(pattern, 'word');
}

/** No server since 1.18 takes such a list, so there is no behaviour to keep. */
function losesUnusableKeys({ listMapKeys, items }: Schema, after: Schema): boolean {
  const isOptional = (key: string): boolean =>
    !items?.required?.includes(key) && items?.properties?.get(key)?.default === undefined;
  return listMapKeys !== undefined && !after.listType && listMapKeys.some(isOptional);
}

/** `before` with the deliberate changes of `after`, so that what still differs is unexplained. */
export function withDeliberateChanges(
  before: Schema,
  after: Schema | undefined,
  name: string,
  isMigration: boolean,
): Schema {
  if (!after) return before;
  const changes: Partial<Schema> = {};
  if (gainsObjectType(before, after, isMigration)) Object.assign(changes, { type: 'object', nullable: true });
  if (becomesQuantity(before, after, name, isMigration)) Object.assign(changes, { type: undefined, intOrString: true });
  if (losesUnusableKeys(before, after)) Object.assign(changes, { listType: undefined, listMapKeys: undefined });

  const items = before.items && withDeliberateChanges(before.items, after.items, `${name}[*]`, isMigration);
  if (items !== before.items) changes.items = items;

  const values = mapValues(before);
  const changedValues = values && withDeliberateChanges(values, mapValues(after), `${name}.*`, isMigration);
  if (changedValues !== values) changes.additionalProperties = changedValues;

  for (const [key, property] of before.properties ?? []) {
    const changed = withDeliberateChanges(property, after.properties?.get(key), `${name}.${key}`, isMigration);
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
    gainsObjectType(before, after, comparison.isMigration) &&
    !withBranches(before).some(({ type }) => type === 'object')
  ) {
    const search = { values: () => ['a', 1, true, []], shows: nowRefused };
    changes.push(changeIn(field, comparison, { kind: 'object-type-added' }, search));
  }
  if (losesUnusableKeys(before, after)) changes.push(changeIn(field, comparison, { kind: 'list-keys-dropped' }));
  if (becomesQuantity(before, after, field.name, comparison.isMigration)) {
    const search = { values: () => [2, ...numberCandidates([after])], shows: nowAccepted };
    changes.push(changeIn(field, comparison, { kind: 'quantity-widened' }, search));
  }
  return changes;
};
