import { set, type Step, type Transform } from './core/contract.js';
import { isObject, objectAt, stringAt, type JsonObject } from './core/json.js';
import { canBeNullable, declaredKinds, isTyped } from './core/kinds.js';
import { counterpart, fieldsOf, INT_OR_STRING, PRESERVE, schemaRoots, type SchemaNode } from './core/schemas.js';

/** Without a conversion webhook, the storage version's schema also prunes what is written through other versions. */
export const storageVersion: Transform = {
  name: 'storage-version',
  *run(crd, { keptUnknownFields }) {
    if (!keptUnknownFields || stringAt(crd, 'spec', 'conversion', 'strategy') === 'Webhook') return;
    const roots = schemaRoots(crd);
    const stored = roots.find((root) => root.version?.storage);
    for (const root of roots) {
      if (stored && root !== stored && root.version?.served) yield* protect(root, stored);
    }
  },
};

function* protect(written: SchemaNode, stored: SchemaNode): Iterable<Step> {
  if (written.field === '.metadata') return;
  const reason = `version ${stringAt(written.version, 'name')} writes such values here`;
  if (!stored.schema[PRESERVE] && !stored.schema[INT_OR_STRING] && loses(written.schema, stored.schema)) {
    yield set([...stored.path, PRESERVE], true, reason);
  }
  const dropsNull = !stored.schema.nullable && isTyped(stored.schema) && stored.keyword !== 'items';
  if (written.schema.nullable && dropsNull && canBeNullable(stored))
    yield set([...stored.path, 'nullable'], true, reason);

  for (const field of fieldsOf(written)) {
    const isMapValue = field.keyword === 'additionalProperties';
    const targets = isMapValue
      ? fieldsOf(stored).filter(({ keyword }) => keyword !== 'items')
      : [counterpart(stored, field)];
    for (const target of targets) if (target) yield* protect(field, target);
  }
}

function loses(written: JsonObject, stored: JsonObject): boolean {
  const kinds = declaredKinds(written);
  if (
    kinds.includes('array') &&
    !stored.items &&
    loses(isObject(written.items) ? written.items : { type: 'object', [PRESERVE]: true }, {})
  )
    return true;
  if (!kinds.includes('object') || isObject(stored.additionalProperties)) return false;
  const declared = objectAt(stored, 'properties');
  const names = Object.keys(objectAt(written, 'properties'));
  return (
    Boolean(written[PRESERVE] ?? written.additionalProperties) || names.some((name) => !Object.hasOwn(declared, name))
  );
}
