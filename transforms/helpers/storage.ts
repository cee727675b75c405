import { set, type Edit } from '../core/contract.js';
import { isObject, objectAt, stringAt, type Json, type JsonObject } from '../plain/json.js';
import { canBeNullable, declaredKinds, isTyped } from './kinds.js';
import {
  counterpart,
  fieldNodes,
  fieldsOf,
  INT_OR_STRING,
  PRESERVE,
  sampledValues,
  schemaRoots,
  type SchemaNode,
} from './schemas.js';

/**
 * Without a conversion webhook, the storage version's schema also prunes what is written through other versions. These
 * edits make it keep that.
 */
export function* keepForOtherVersions(crd: JsonObject, samples: readonly JsonObject[]): Iterable<Edit> {
  if (stringAt(crd, 'spec', 'conversion', 'strategy') === 'Webhook') return;
  const roots = schemaRoots(crd);
  const stored = roots.find((root) => root.version?.storage);
  const writers = roots.filter((root) => root !== stored && root.version?.served);
  if (!stored) return;
  for (const root of writers) yield* protect(root, stored);
  const others = writers.flatMap((root) => sampledValues(root, samples)).filter(isObject);
  if (others.length === 0) return;
  for (const node of fieldNodes(crd)) if (node.version?.storage) yield* keepSampled(node, sampledValues(node, others));
}

function* protect(written: SchemaNode, stored: SchemaNode): Iterable<Edit> {
  if (written.field === '.metadata') return;
  const reason = `version ${stringAt(written.version, 'name')} writes such values here`;
  if (loses(written.schema, stored.schema)) yield* keepObjects(stored, reason);
  if (written.schema.nullable) yield* keepNull(stored, reason);

  for (const field of fieldsOf(written)) {
    const isMapValue = field.keyword === 'additionalProperties';
    const targets = isMapValue
      ? fieldsOf(stored).filter(({ keyword }) => keyword !== 'items')
      : [counterpart(stored, field)];
    for (const target of targets) if (target) yield* protect(field, target);
  }
}

/** A version that declares nothing here may have stored what the storage version's type does not expect. */
function* keepSampled(stored: SchemaNode, values: readonly Json[]): Iterable<Edit> {
  const reason = 'a sample of another version has such a value';
  if (values.some(isObject) && !declaredKinds(stored.schema).includes('object')) yield* keepObjects(stored, reason);
  if (values.includes(null)) yield* keepNull(stored, reason);
}

function* keepObjects({ schema, path }: SchemaNode, reason: string): Iterable<Edit> {
  if (!schema[PRESERVE] && !schema[INT_OR_STRING]) yield set([...path, PRESERVE], true, reason);
}

function* keepNull(stored: SchemaNode, reason: string): Iterable<Edit> {
  const dropsNull = !stored.schema.nullable && isTyped(stored.schema) && stored.keyword !== 'items';
  if (dropsNull && canBeNullable(stored)) yield set([...stored.path, 'nullable'], true, reason);
}

/** Whether the storage version's schema would prune fields from what the other schema lets through. */
function loses(written: JsonObject, stored: JsonObject): boolean {
  const kinds = declaredKinds(written);
  if (kinds.includes('array') && !stored.items) {
    const items = isObject(written.items) ? written.items : { type: 'object', [PRESERVE]: true };
    if (loses(items, {})) return true;
  }
  if (!kinds.includes('object') || isObject(stored.additionalProperties)) return false;
  if (written[PRESERVE] ?? written.additionalProperties) return true;
  const declared = objectAt(stored, 'properties');
  return Object.keys(objectAt(written, 'properties')).some((name) => !Object.hasOwn(declared, name));
}
