// Mirrors apiextensions-apiserver: pkg/apiserver/validation/ratcheting.go, and apiserver: pkg/cel/common/equality.go.
import isEqual from 'lodash/isEqual.js';
import { child, listAt, type Json } from '../../json.js';
import { schemaFor, type Schema } from './schema.js';
import type { Violation } from './validate-value.js';

/** The stored value that `value`, at `key`, replaces. Only a list of type map can tell which of its items that is. */
export function oldValueBelow(
  schema: Schema | undefined,
  key: string | number,
  value: Json | undefined,
  old: Json | undefined,
): Json | undefined {
  if (typeof key === 'string') return child(old, key);
  const keys = schema?.listMapKeys;
  return keys && listAt(old).find((item) => keys.every((name) => isEqual(child(item, name), child(value, name))));
}

/** An update may keep a fault, as long as it leaves that value, or one that holds it, as it was stored. */
export function isRatcheted({ path, rule }: Violation, root: Schema | undefined, object: Json, stored: Json): boolean {
  if (rule?.isTransition) return false;
  let schema = root;
  let value: Json | undefined = object;
  let old: Json | undefined = stored;
  for (const key of path) {
    if (isEqual(value, old)) return true;
    value = child(value, key);
    old = oldValueBelow(schema, key, value, old);
    schema = schemaFor(schema, key);
  }
  return isEqual(value, old);
}
