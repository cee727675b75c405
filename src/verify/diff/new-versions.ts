import { isSameJson } from '../../json.js';
import type { Version } from '../../kubernetes/definition.js';
import { rootPruning } from '../../kubernetes/objects/storage.js';
import { allowsType, Schema } from '../../kubernetes/schema/schema.js';
import type { FieldChange } from '../changes.js';
import { freshKey, type Field } from '../fields/field.js';
import { isSameTreatment, keeps, takesNullOut, treatmentBelow, type Treatment } from '../fields/treatment.js';
import { mapPair } from '../pair.js';
import { storeDifferently } from '../counterexamples/outcomes.js';
import { changeIn, type Comparison, type ValueSearch } from './comparison.js';
import { leftOut } from './defaults.js';
import { storesNull } from './nulls.js';
import { isStored } from './pruning.js';

/** Without a webhook, a client that reads an object through a newly served version and writes it back must lose nothing. */
export function compareNewVersions(root: Field, comparison: Comparison): FieldChange[] {
  const [before, { crd }] = root.endpoints.sides;
  if (!comparison.isServed || crd.conversion.strategy === 'Webhook') return [];
  const wasServed = ({ name }: Version): boolean => before.crd.versions.some((old) => old.served && old.name === name);
  const added = crd.versions.filter((version) => version.served && !wasServed(version));
  return added.flatMap((through) => [
    ...lossesIn(root, { schema: through.schema, pruning: rootPruning(crd, through) }, through, comparison),
  ]);
}

function* lossesIn(field: Field, other: Treatment, through: Version, comparison: Comparison): Iterable<FieldChange> {
  if (isSameTreatment(field.sides[1].own, other)) return;
  const [own, its] = mapPair([field.schemas[1], other.schema], describeType);
  if (own && its && own !== its && field.parent) {
    const subject = { at: other.schema?.at ?? through.at, path: field.path, name: field.name };
    yield changeIn(subject, comparison, { kind: 'retyped-through', through: through.name, own, its });
    return;
  }
  if (field.holdsKeys) {
    const names = [...new Set([...field.names, ...(other.schema?.properties?.keys() ?? [])])];
    for (const name of names) yield* lossesOfKey(field.below(name), treatmentBelow(other, name), through, comparison);
    yield* lossesOfKey(field.otherKeys, treatmentBelow(other, freshKey([other.schema])), through, comparison);
  }
  const holdsLists = field.parent && field.schemas.every((schema) => allowsType(schema, 'array'));
  if (field.holdsItems || (holdsLists && other.schema))
    yield* lossesIn(field.items, treatmentBelow(other, 0), through, comparison);
}

/** Both versions read the same stored value, so whatever one writes, the other has to take as it is. */
function describeType(schema: Schema | undefined): string | undefined {
  if (schema?.embeddedResource) return 'an embedded resource';
  return schema && (schema.intOrString ? 'int-or-string' : `of ${schema.type ? `type ${schema.type}` : 'any type'}`);
}

function* lossesOfKey(field: Field, other: Treatment, through: Version, comparison: Comparison): Iterable<FieldChange> {
  if (field.isIdentity || field.isUnused || !field.sides.every(isStored)) return;
  const isNamed = field !== field.parent?.otherKeys;
  const lost = (
    loss: Extract<FieldChange, { kind: 'lost-through' }>['loss'],
    search: Omit<ValueSearch, 'shows'>,
  ): FieldChange => {
    const name = isNamed || loss === 'null' ? field.name : (field.parent?.name ?? '');
    const difference = { kind: 'lost-through', through: through.name, loss } as const;
    const subject = { at: other.schema?.at ?? through.at, path: field.path, name };
    return changeIn(subject, comparison, difference, { ...search, shows: storeDifferently, way: { through } });
  };

  if (!keeps(other)) {
    const keys = field.schemas[0] ? 'map-keys' : 'undeclared';
    yield lost(isNamed ? 'named' : keys, { values: () => [comparison.counterexamples.objects.valueAt(field.path)] });
    return;
  }
  if (takesNullOut(other) && storesNull(field)) yield lost('null', { values: () => [null] });
  const itsDefault = other.schema?.default;
  const [{ own, storage }] = field.sides;
  const isMissed = itsDefault !== undefined && !isSameJson(itsDefault, own.schema?.default ?? storage.schema?.default);
  if (isMissed && !through.storage) yield lost('default', leftOut(field, comparison));
  if (field.schemas[1] ?? other.schema ?? other.pruning?.preserves === false)
    yield* lossesIn(field, other, through, comparison);
}
