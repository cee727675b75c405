import { V1BETA1 } from '../../kubernetes/definition.js';
import type { FieldChange } from '../changes.js';
import { rootField, type CrdVersion, type Field } from '../fields/field.js';
import type { Stage } from '../fields/keywords.js';
import { staysRatcheted } from '../fields/shift.js';
import { keeps } from '../fields/treatment.js';
import { otherWriters } from '../fields/writers.js';
import { mapPair, type Pair } from '../pair.js';
import { Counterexamples } from '../counterexamples/counterexamples.js';
import { compareApply, findDefaultUnknownToOthers, findUndeclared } from './apply.js';
import { compareChecks } from './checks.js';
import type { Comparator, Comparison } from './comparison.js';
import { findCostlyRules } from './cost.js';
import { checkDefault, compareDefaults, compareNewDefault } from './defaults.js';
import { findDeliberateChanges, withDeliberateChanges } from './deliberate.js';
import { compareNewVersions } from './new-versions.js';
import { compareNulls } from './nulls.js';
import { comparePruning, findRemovedField, isStored } from './pruning.js';
import { compareRootMetadata } from './root-metadata.js';
import { compareScale } from './scale.js';

/** What compares each stage, for a field that both CRDs store. Whether they do is for `comparePruning` to say. */
const COMPARATORS: Record<Stage, Comparator[]> = {
  pruning: [compareNulls],
  defaulting: [compareDefaults, checkDefault],
  validation: [findDeliberateChanges, compareChecks],
  // A rule is a check too, and is reopened by a type that changes.
  rules: [],
  apply: [compareApply],
};
const ALL_COMPARATORS = Object.values(COMPARATORS).flat();

/** Whether the field of that name is known to be unchanged, so that the walk can leave it out. */
type IsProven = (parent: Field, name: string) => boolean;

/** Walks the objects of one version, field by field, through both CRDs. */
export function compareSchemas(
  sides: Pair<CrdVersion>,
  shared: Pick<Comparison, 'intent' | 'budget'>,
  isProven: IsProven,
): FieldChange[] {
  const { intent, budget } = shared;
  const [before, after] = mapPair(sides, ({ version }) => version);
  const meant = before.schema && withDeliberateChanges(before.schema, after.schema, '', intent);
  const root = rootField(
    { sides, trustsKeptNames: intent.isBreakingCheck, isMigration: intent.isMigration, releases: intent.releases },
    meant,
  );
  const isServed = before.served && after.served;
  const comparison = {
    ...shared,
    version: after.name,
    isServed,
    counterexamples: new Counterexamples(sides, intent.releases, budget),
  };
  const walk = new SchemaWalk(comparison, isProven);
  walk.visit(root);
  return [
    ...walk.changes,
    ...findCostlyRules(root, walk.visited, walk.changes, comparison),
    ...compareScale(root, comparison),
    ...compareNewVersions(root, comparison),
  ];
}

class SchemaWalk {
  readonly changes: FieldChange[] = [];
  readonly visited: Field[] = [];

  constructor(
    private readonly comparison: Comparison,
    private readonly isProven: IsProven,
  ) {}

  visit(field: Field): void {
    if (isUntouched(field)) return;
    this.visited.push(field);
    // A field that one CRD does not store has been reported as that, but its checks still see it.
    const isStoredByBoth = field.sides.every(isStored);
    for (const compare of isStoredByBoth ? ALL_COMPARATORS : [compareChecks, checkDefault])
      this.add(compare(field, this.comparison));

    if (field.holdsKeys) {
      for (const name of field.names) if (!this.isProven(field, name)) this.visitKey(field.below(name), field, true);
      this.visitKey(field.otherKeys, field, false);
    }
    if (field.holdsItems) this.visit(field.items);
  }

  private visitKey(field: Field, parent: Field, isNamed: boolean): void {
    const { comparison } = this;
    // The API server never prunes apiVersion, kind and metadata, so only their checks can differ. Of the metadata, v1 checks the names alone.
    const checksAllMetadata = field.endpoints.sides[1].crd.json.apiVersion === V1BETA1;
    if (field.isIdentity && field.key !== 'metadata') return this.add(compareChecks(field, comparison));
    if (field.isIdentity && !checksAllMetadata) return this.add(compareRootMetadata(field, comparison));
    const removals = findRemovedField(field, parent, comparison);
    this.add(removals);
    // Where its object has become a map, the value is still validated.
    if (removals.length > 0 && !field.schemas[1]) return;
    if (parent.sides.every(isStored)) this.add(comparePruning(field, parent, comparison, isNamed));
    this.add(findUndeclared(field, comparison));

    const [before, after] = field.sides;
    const isNew = field.isUnused || !keeps(before.own);
    if (isNew)
      for (const compare of [compareNewDefault, findDefaultUnknownToOthers]) this.add(compare(field, comparison));
    if (field.isUnused) return this.add(checkDefault(field, comparison));
    // Clients may have sent a value that was pruned, and it is a breaking change if that is now rejected.
    const mayHaveValues = [before.own, ...before.others].some(keeps) || comparison.intent.isBreakingCheck;
    const hasSchema = isNamed || parent.schemasInPlay.some((schema) => schema.additionalProperties !== undefined);
    if (mayHaveValues && keeps(after.own) && hasSchema) this.visit(field);
  }

  private add(changes: readonly FieldChange[]): void {
    for (const change of changes) this.changes.push(change);
  }
}

/** A field that both CRDs treat alike can still lose the ratcheting that a value from another version had. */
function isUntouched(field: Field): boolean {
  return (
    field.isSettled &&
    field.original === field.schemas[0] &&
    (otherWriters(field).length === 0 || staysRatcheted(field))
  );
}
