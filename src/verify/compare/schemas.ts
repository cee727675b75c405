import { rootPruning, storageBehind } from '../../kubernetes/objects/submit.js';
import { KEEP_ALL, RESOURCE_FIELDS } from '../../kubernetes/schema/prune.js';
import { allowsType, type Schema } from '../../kubernetes/schema/schema.js';
import type { FieldChange } from '../changes.js';
import { mapPair, type Pair } from '../pair.js';
import type { Budget } from '../witnesses/budget.js';
import type { FieldGroup } from '../witnesses/field-group.js';
import { freshKey, present } from '../witnesses/instances.js';
import { Witnesses, type CrdVersion } from '../witnesses/witnesses.js';
import { compareCelRules } from './cel-rules.js';
import { compareDefaults } from './defaults.js';
import { findDeliberateChanges, withDeliberateChanges } from './deliberate.js';
import { fieldBelow, type Comparator, type Comparison, type Field, type Intent } from './field.js';
import { compareMergeStrategies } from './merge-strategy.js';
import { compareNulls } from './nulls.js';
import { comparePruning, isStored } from './pruning.js';
import { compareRootMetadata } from './root-metadata.js';
import { isSameScalar } from './same-rules.js';
import { compareValues, groupToSearch } from './values.js';

/** These run on every field that both CRDs store, unless `isSameScalar` has settled it. */
const COMPARATORS: readonly Comparator[] = [
  findDeliberateChanges,
  compareDefaults,
  compareCelRules,
  compareMergeStrategies,
];

/** Walks the objects of one version, field by field, through both CRDs. */
export function compareSchemas(sides: Pair<CrdVersion>, budget: Budget, intent: Intent): FieldChange[] {
  const [before, after] = mapPair(sides, ({ version }) => version);
  const root: Field = {
    path: [],
    name: '',
    at: after.schema?.at ?? after.at,
    schemas: [before.schema && withDeliberateChanges(before.schema, after.schema, '', intent), after.schema],
    original: before.schema,
    pruning: mapPair(sides, ({ crd, version }) => ({
      own: rootPruning(crd, version),
      storage: rootPruning(crd, storageBehind(crd, version)),
    })),
  };
  const walk = new SchemaWalk({
    version: after.name,
    isServed: after.served,
    intent,
    budget,
    witnesses: new Witnesses(sides, budget),
  });
  walk.visit(root, undefined);
  return walk.changes;
}

class SchemaWalk {
  readonly changes: FieldChange[] = [];

  constructor(private readonly comparison: Comparison) {}

  /** `searchedAbove` is set where a junctor further up speaks of this field, whose values were compared with it. */
  visit(field: Field, searchedAbove: FieldGroup | undefined): void {
    const { comparison } = this;
    this.add(compareNulls(field, comparison, searchedAbove !== undefined));
    for (const compare of COMPARATORS) this.add(compare(field, comparison));
    const group = searchedAbove ?? this.searchValues(field);

    // What only one side can hold has just been reported, and what neither can hold does not matter.
    const holdsObjects = field.schemas.every((schema) => allowsType(schema, 'object'));
    const holdsLists = field.path.length > 0 && field.schemas.every((schema) => allowsType(schema, 'array'));
    if (holdsObjects && field.schemas.every(allowsKeys)) this.visitKeys(field, group);
    if (holdsLists && field.schemas.every((schema) => schema?.maxItems !== 0)) {
      const schemas = schemasInPlay(field);
      // An untyped field with no `items` may hold lists in lists without end. Its keys have shown how it is pruned.
      const isWorthVisiting = schemas.some(({ items }) => items) || (schemas.length > 0 && !holdsObjects);
      if (isWorthVisiting) this.visit(fieldBelow(field, 0, '[*]'), group?.items);
    }
  }

  private visitKeys(parent: Field, group: FieldGroup | undefined): void {
    const schemas = schemasInPlay(parent);
    const names = new Set<string>(parent.schemas[0]?.required);
    for (const schema of schemas) for (const name of schema.properties?.keys() ?? []) names.add(name);
    // An embedded resource keeps these without declaring them.
    const keepsResourceFields = parent.path.length > 0 && parent.schemas[0]?.embeddedResource === true;
    if (keepsResourceFields) for (const name of RESOURCE_FIELDS) names.add(name);
    const isPrunedInStorage = parent.pruning.some(({ storage }) => storage !== KEEP_ALL);

    for (const name of names) {
      const isSettled = isSameScalar(parent.original?.properties?.get(name), parent.schemas[1]?.properties?.get(name));
      if (isSettled && !isPrunedInStorage) continue;
      const field = fieldBelow(parent, name, `.${name}`);
      if (parent.path.length === 0 && RESOURCE_FIELDS.includes(name)) {
        this.visitResourceField(field, name);
        continue;
      }
      this.add(comparePruning(field, parent, this.comparison, true));
      if (field.pruning.every(isStored)) this.visit(field, group?.fields.get(name) ?? group?.otherKeys);
    }

    // One made-up key stands for all that no schema names.
    const other = fieldBelow(parent, freshKey(schemas), '.*');
    this.add(comparePruning(other, parent, this.comparison, false));
    const isMap = schemas.some((schema) => schema.additionalProperties !== undefined);
    if (isMap && other.pruning.every(isStored)) this.visit(other, group?.otherKeys);
  }

  /** The server never prunes apiVersion, kind and metadata, so only their rules can differ. */
  private visitResourceField(field: Field, name: string): void {
    if (name === 'metadata') this.add(compareRootMetadata(field, this.comparison));
    else this.searchValues(field);
    this.add(compareCelRules(field, this.comparison));
  }

  private searchValues(field: Field): FieldGroup | undefined {
    const group = groupToSearch(field, this.comparison);
    if (group) this.add(compareValues(field, group, this.comparison));
    return group;
  }

  private add(changes: readonly FieldChange[]): void {
    for (const change of changes) this.changes.push(change);
  }
}

/** The field's schemas in both CRDs, and in their storage versions. */
function schemasInPlay({ schemas, pruning }: Field): Schema[] {
  const pruningSchemas = pruning.flatMap(({ own, storage }) => [own?.schema, storage?.schema]);
  return [...new Set(present([...schemas, ...pruningSchemas]))];
}

function allowsKeys(schema: Schema | undefined): boolean {
  return schema?.additionalProperties !== false && schema?.maxProperties !== 0;
}
