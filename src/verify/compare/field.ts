import type { Json, Path } from '../../json.js';
import type { Outcome } from '../../kubernetes/objects/submit.js';
import { KEEP_ALL, pruningAt, RESOURCE_FIELDS, type Pruning } from '../../kubernetes/schema/prune.js';
import { hasJunctors, schemaFor, type Schema } from '../../kubernetes/schema/schema.js';
import type { FieldChange, FieldDifference } from '../changes.js';
import { mapPair, type Pair } from '../pair.js';
import type { Budget } from '../witnesses/budget.js';
import type { Witnesses } from '../witnesses/witnesses.js';

/** A field of the objects of one version, with what each CRD says of it. The object itself counts as one. */
export interface Field {
  /** A path to it in an object, with a made-up key for the values of a map. */
  path: Path;
  /** How it is shown: `.spec.ports[*].name`. Empty for the object itself. */
  name: string;
  /** The nearest place in the second CRD. */
  at: Path;
  /** The first has the deliberate changes written into it, so that whatever still differs is unexplained. */
  schemas: Pair<Schema | undefined>;
  /** The first CRD's schema as it was written. */
  original: Schema | undefined;
  pruning: Pair<FieldPruning>;
  /** The name of the field at or above it that the first CRD kept without declaring it, and that the second declares. */
  newlyDeclared?: string;
  /** Whether the second CRD has a rule further up that looks at what the objects around this field hold. */
  isWatched?: boolean;
}

/**
 * A value is pruned twice: by the schema of its own version, then by the storage version's. `undefined` means that this
 * schema prunes the field away.
 */
export interface FieldPruning {
  own: Pruning | undefined;
  storage: Pruning | undefined;
}

/** What may have been changed on purpose. */
export interface Intent {
  /** Whether the first CRD has the meaning of a v1beta1 one. */
  isMigration: boolean;
  /** The fields that the user named with `--quantity`. */
  quantities: readonly string[];
}

/** What the comparators of one version share. */
export interface Comparison {
  version: string;
  isServed: boolean;
  intent: Intent;
  budget: Budget;
  witnesses: Witnesses;
}

/** Looks at one aspect of one field. */
export type Comparator = (field: Field, comparison: Comparison) => FieldChange[];

/** Where to look for a witness: values to try in the field, and what the two CRDs must do to one of them. */
export interface WitnessSearch {
  values: () => readonly Json[];
  shows: (outcomes: Pair<Outcome>) => boolean;
  /** Where the values go, if not in the field itself. */
  path?: Path;
}

export function changeIn(
  field: Field,
  { version, isServed, witnesses }: Comparison,
  difference: FieldDifference,
  search?: WitnessSearch,
): FieldChange {
  const findWitness = search && (() => witnesses.find(search.path ?? field.path, search.values, search.shows));
  return {
    about: 'field',
    at: field.at,
    version,
    isServed,
    field: field.name,
    newlyDeclared: field.newlyDeclared,
    findWitness,
    ...difference,
  };
}

/** A key of an object, or with 0 the items of a list. `step` is how the key is shown. */
export function fieldBelow(parent: Field, key: string | number, step: string): Field {
  const schemas = mapPair(parent.schemas, (schema) => schemaFor(schema, key));
  const name = parent.name + step;
  const isNew = !schemas[0] && typeof key === 'string' && parent.schemas[1]?.properties?.has(key) === true;
  // A key that was required has been in use, whatever its value.
  const isNewlyDeclared =
    isNew &&
    parent.schemas[0]?.required?.includes(key) !== true &&
    pruningBelow(parent.pruning[0].own, key) === KEEP_ALL &&
    !(parent.path.length === 0 && RESOURCE_FIELDS.includes(key));
  return {
    path: [...parent.path, key],
    name,
    newlyDeclared: parent.newlyDeclared ?? (isNewlyDeclared ? name : undefined),
    isWatched: parent.isWatched === true || looksInside(parent.schemas[1]),
    at: schemas[1]?.at ?? parent.at,
    schemas,
    original: schemaFor(parent.original, key),
    pruning: mapPair(parent.pruning, ({ own, storage }) => ({
      own: pruningBelow(own, key),
      storage: pruningBelow(storage, key),
    })),
  };
}

function looksInside(schema: Schema | undefined): boolean {
  if (!schema) return false;
  return hasJunctors(schema) || (schema.maxProperties ?? schema.enum ?? schema.celRules) !== undefined;
}

function pruningBelow(pruning: Pruning | undefined, key: string | number): Pruning | undefined {
  return pruning === undefined || pruning === KEEP_ALL ? pruning : pruningAt(pruning, key);
}
