import type { Json } from '../../json.js';
import {
  applyDefaults,
  dropNulls,
  dropsNull,
  KEEP_ALL,
  prune,
  pruningAt,
  type Pruning,
} from '../../kubernetes/schema/prune.js';
import { schemaFor, type Schema } from '../../kubernetes/schema/schema.js';
import { isSameSchema } from './keywords.js';

/** What one version of one CRD does with a field. */
export interface Treatment {
  schema: Schema | undefined;
  /** Undefined where the field is pruned away. */
  pruning: Pruning | undefined;
}

export function treatmentBelow({ schema, pruning }: Treatment, key: string | number): Treatment {
  const below = pruning === undefined || pruning === KEEP_ALL ? pruning : pruningAt(pruning, key);
  return { schema: schemaFor(schema, key), pruning: below };
}

export function keeps({ pruning }: Treatment): boolean {
  return pruning !== undefined;
}

/** It only matters for a key: a null is never dropped from a list. */
export function takesNullOut({ pruning }: Treatment): boolean {
  return pruning !== undefined && dropsNull(pruning);
}

export function isSameTreatment(a: Treatment, b: Treatment): boolean {
  if (a === b) return true;
  const prunesAlike =
    keeps(a) === keeps(b) &&
    (a.pruning === KEEP_ALL) === (b.pruning === KEEP_ALL) &&
    a.pruning?.preserves === b.pruning?.preserves;
  return prunesAlike && isSameSchema(a.schema, b.schema);
}

/** A value that was sent, as the checks see it. */
export function asValidated({ schema, pruning = KEEP_ALL }: Treatment, sent: Json): Json {
  return applyDefaults(schema, dropNulls(pruning.schema, prune(pruning, sent)));
}

/** With the defaults of its own fields. */
export function filledDefault({ schema }: Treatment): Json | undefined {
  return schema?.default === undefined ? undefined : applyDefaults(schema, schema.default);
}
