import { canonicalJson, isSameJson, type Json } from '../../json.js';
import { validateRules } from '../../kubernetes/cel/validate-rules.js';
import { applyDefaults } from '../../kubernetes/schema/prune.js';
import { Correlation } from '../../kubernetes/schema/ratcheting.js';
import { exactly, type Schema } from '../../kubernetes/schema/schema.js';
import { violations, type Violation } from '../../kubernetes/schema/validate-value.js';
import { holdsLargeNumber } from '../../large-integers.js';
import type { Field, Side } from '../fields/field.js';
import { keeps } from '../fields/treatment.js';
import { mapPair, type Pair } from '../pair.js';
import { nowRefused, storeDifferently } from '../counterexamples/outcomes.js';
import { changeIn, type Comparator, type Comparison, type ValueSearch } from './comparison.js';

export const compareDefaults: Comparator = (field, comparison) => {
  const [was, is] = mapPair(field.schemas, (schema) => schema && exactly(schema, 'default'));
  const seen = defaultsSeen(field);
  // Two integers past 2^53 may be rounded to the same number.
  const isRoundedAlike = holdsLargeNumber(field.schemas[1]?.default) && was !== undefined && !isSameJson(was, is);
  const changed =
    seen.find((defaults) => !isSameJson(...defaults)) ??
    (isRoundedAlike ? mapPair([was, is], canonicalJson) : undefined);
  if (changed) {
    const [before, after] = changed;
    return [
      changeIn(
        field,
        comparison,
        { kind: 'default', before, after },
        { ...leftOut(field, comparison), shows: storeDifferently },
      ),
    ];
  }
  const search = { values: () => [null], shows: storeDifferently };
  return losesDefaultForNull(field) ? [changeIn(field, comparison, { kind: 'null-not-defaulted' }, search)] : [];
};

/** With no conversion webhook, the storage version's default reaches the clients of every version that has the field. */
function defaultsSeen({ sides, path, endpoints }: Field): Pair<Json | undefined>[] {
  const onRead = ({ storage }: Side): Json | undefined => storage.schema?.default;
  const onWrite = (side: Side): Json | undefined => side.own.schema?.default ?? onRead(side);
  // What another version wrote, and a status that a create dropped, has only that one.
  const mayBeStoredWithout =
    sides[0].others.length > 0 || (path[0] === 'status' && endpoints.sides[0].version.hasStatus);
  return [mapPair(sides, onWrite), ...(mayBeStoredWithout ? [mapPair(sides, onRead)] : [])];
}

/** The default of a field that is new to this version reaches the clients of another that has it already. */
export const compareNewDefault: Comparator = (field, comparison) => {
  const [before, { own, storage, others }] = field.sides;
  const after = own.schema?.default;
  const isSeen = after !== undefined && keeps(storage) && before.others.some(keeps);
  const other = isSeen ? others.find((each) => keeps(each) && !isSameJson(each.schema?.default, after)) : undefined;
  return other ? [changeIn(field, comparison, { kind: 'default', before: other.schema?.default, after })] : [];
};

/** A key gets its default when it is left out of its object, and a list item or a map's value when it is null. */
export function leftOut(field: Field, { counterexamples }: Comparison): Omit<ValueSearch, 'shows'> {
  const { parent, key } = field;
  if (!parent || typeof key === 'number' || field === parent.otherKeys) return { values: () => [null] };
  return { path: parent.path, values: () => counterexamples.objects.smallestAt(parent.path) };
}

/** A null gets the field's default unless the field is nullable. */
export function losesDefaultForNull({ schemas: [before, after] }: Field): boolean {
  return before?.default !== undefined && !before.nullable && after?.nullable === true;
}

/** The API server that admits a CRD looks at no default in a map, and at none with the defaults of its own fields. */
export const checkDefault: Comparator = (field, comparison) => {
  const [before, after] = field.sides;
  const { schema } = after.own;
  // A field that no object has yet can also get its first value from the default of another version.
  const givers = field.isUnused ? [after.own, ...after.others] : [after.own];
  const [rule] = schema ? givers.flatMap((giver) => faultsOfDefault(giver.schema, schema)) : [];
  const wasRefused = before.own.schema && faultsOfDefault(before.own.schema, before.own.schema).length > 0;
  if (!rule || wasRefused) return [];
  return [
    changeIn(
      field,
      comparison,
      { kind: 'default-refused', rule },
      { ...leftOut(field, comparison), shows: nowRefused },
    ),
  ];
};

/** As a new value, and as an update of itself. */
function faultsOfDefault(giver: Schema | undefined, schema: Schema): Pick<Violation, 'path' | 'message'>[] {
  if (giver?.default === undefined) return [];
  const value = applyDefaults(schema, applyDefaults(giver, giver.default));
  const results = [undefined, new Correlation(schema, value, value)].map((update) =>
    validateRules(schema, value, update),
  );
  const undecided = results
    .flatMap((result) => result.undecided)
    .map(({ source }) => ({ path: [], message: `may break the rule ${source}` }));
  return [...violations(schema, value), ...results.flatMap((result) => result.violations), ...undecided];
}
