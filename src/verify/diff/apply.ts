import isEqual from 'lodash/isEqual.js';
import type { Json } from '../../json.js';
import type { Version } from '../../kubernetes/definition.js';
import { hasTypeForApply } from '../../kubernetes/objects/patch.js';
import { ANYTHING, schemaFor, type Schema } from '../../kubernetes/schema/schema.js';
import { checksOf } from '../../kubernetes/schema/validate-value.js';
import type { FieldChange, MergeStrategy } from '../changes.js';
import { keeps } from '../fields/treatment.js';
import { mapPair } from '../pair.js';
import { nowRefused } from '../counterexamples/outcomes.js';
import { scalarCandidates } from '../counterexamples/scalar-candidates.js';
import { changeIn, type Comparator } from './comparison.js';
import { leftOut } from './defaults.js';

const DEFAULT: MergeStrategy = { by: 'default' };
/** These are all that validation lets pass under another `type`. */
const EXAMPLES: Json[] = [1, 'a'];

/** How server-side apply shares the field between its managers, and which types it takes. */
export const compareApply: Comparator = (field, comparison) => {
  const changes: FieldChange[] = [];
  const [before, after] = mapPair(field.schemas, strategyOf);
  if (!isEqual(before, after)) changes.push(changeIn(field, comparison, { kind: 'merge-strategy', before, after }));

  const [was = ANYTHING, is = ANYTHING] = field.schemas;
  // In the metadata of a resource, finalizers are a set and owner references have keys.
  if (was.embeddedResource && !is.embeddedResource && after.by !== 'whole' && changes.length === 0)
    changes.push(changeIn(field, comparison, { kind: 'merge-strategy', before: { by: 'resource' }, after }));
  const isRefusedNow = (value: Json): boolean =>
    hasTypeForApply(was, value) && !hasTypeForApply(is, value) && hasType(was, value) && hasType(is, value);
  const example = was.type === is.type ? undefined : EXAMPLES.find(isRefusedNow);
  if (example === undefined) return changes;
  const values = (): Json[] => scalarCandidates([was]).filter((value) => typeof value === typeof example);
  const search = { values, shows: nowRefused, way: 'apply' } as const;
  return [
    ...changes,
    changeIn(field, comparison, { kind: 'apply-refused', example, cause: `it goes by the type, ${is.type}` }, search),
  ];
};

/** Apply rejects an undeclared field, so even one that was never stored cannot go. */
export const findUndeclared: Comparator = (field, comparison) => {
  const [before, after] = field.sides;
  if (!keeps(before.own) || keeps(before.storage) || keeps(after.own)) return [];
  const search = {
    values: () => [comparison.counterexamples.objects.valueAt(field.path)],
    shows: nowRefused,
    way: 'apply',
  } as const;
  return [changeIn(field, comparison, { kind: 'apply-refused', cause: 'it is no longer declared' }, search)];
};

/** Apply rejects an object with a field that the version of one of its managers does not declare, and a default gives it one. */
export const findDefaultUnknownToOthers: Comparator = (field, comparison) => {
  const { parent } = field;
  const [{ crd: before }, { crd, version }] = field.endpoints.sides;
  const { own, storedIn } = field.sides[1];
  const getsDefault = keeps(own) && [own, ...storedIn].some(({ schema }) => schema?.default !== undefined);
  if (!parent || !getsDefault || crd.conversion.strategy === 'Webhook') return [];

  const wasServed = ({ name }: Version): boolean => before.versions.some((old) => old.served && old.name === name);
  const refusesIt = ({ schema }: Version): boolean => {
    const holders = parent.path.map((_key, index) => parent.path.slice(0, index + 1).reduce(schemaFor, schema));
    const holder = parent.path.reduce(schemaFor, schema);
    const isOpen =
      [schema, ...holders].some((each) => each?.preserveUnknown) || holder?.additionalProperties !== undefined;
    return !isOpen && holder?.properties?.has(String(field.key)) === false;
  };
  const other = crd.versions.find((each) => each !== version && wasServed(each) && refusesIt(each));
  if (!other) return [];
  const cause = `every custom resource gets its default, also one that was written through ${other.name}, which lacks the field; declare it there too, or remove the default`;
  const search = { ...leftOut(field, comparison), shows: nowRefused, way: { after: other } };
  return [changeIn(field, comparison, { kind: 'apply-refused', cause }, search)];
};

function hasType(schema: Schema, value: Json): boolean {
  return checksOf(schema).every(
    (check) => (check.keyword !== 'type' && check.keyword !== 'intOrString') || check.holds(value),
  );
}

function strategyOf(schema: Schema | undefined): MergeStrategy {
  if (schema?.listType === 'map') return { by: 'keys', keys: schema.listMapKeys?.toSorted() ?? [] };
  if (schema?.listType === 'set') return { by: 'set' };
  return schema?.mapType === 'atomic' ? { by: 'whole' } : DEFAULT;
}
