import { isValidPattern } from '../../kubernetes/schema/patterns.js';
import { branches, subschemas, TYPES, type Schema } from '../../kubernetes/schema/schema.js';
import type { DeadRule } from '../changes.js';

/** A rule that rejected every value: of this schema, or anywhere in its junctors. */
export function deadRuleIn(schema: Schema): DeadRule | undefined {
  for (const part of [schema, ...branches(schema).flatMap(withDescendants)]) {
    if (part.type && !TYPES.includes(part.type)) return { keyword: 'type', value: part.type };
    if (part.pattern && !isValidPattern(part.pattern)) return { keyword: 'pattern', value: part.pattern };
  }
  return undefined;
}

function withDescendants(schema: Schema): Schema[] {
  return [schema, ...[...subschemas(schema), ...branches(schema)].flatMap(withDescendants)];
}
