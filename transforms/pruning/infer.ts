import isEqual from 'lodash/isEqual.js';
import { remove, report, set, type BuiltInTransform, type Step, type TransformContext } from '../core/contract.js';
import { LINKS } from '../core/links.js';
import { isKept } from '../helpers/in-use.js';
import { hasKubernetesType, inferField, isData, isMap, keysOf, valuesOf } from '../helpers/inference.js';
import { declaredKinds } from '../helpers/kinds.js';
import { fieldsOf, PRESERVE, schemaRoots, type SchemaNode } from '../helpers/schemas.js';
import { isNamedBy } from '../plain/field-names.js';
import { isObject, listAt, objectAt, stringAt, type Json, type JsonObject } from '../plain/json.js';

const RESOURCE_FIELDS = ['apiVersion', 'kind', 'metadata'];

/** A deliberate change, on request: the way from a CRD with no schema to one that can prune. */
export const infer: BuiltInTransform = {
  name: 'infer',
  description: 'With `--infer`, declares the types of the fields that the samples hold and the schema lacks.',
  link: LINKS.fieldPruning,
  needs: ['missing-schema', 'root-type', 'array-items', 'untyped-nodes'],
  *run(crd, context) {
    if (context.samples.length === 0) {
      yield report(
        ['spec'],
        'note',
        'not-inferred',
        'no type was inferred, since no sample is a custom resource of this CRD',
      );
      return;
    }
    for (const root of schemaRoots(crd)) {
      const steps = [...declare(root, samplesFor(root, crd, context.samples), context)];
      yield* steps;
      const declaresContent = steps.some(({ op, path }) => op === 'set' && path.at(-1) !== 'status');
      const hadNoSchema = context.keptUnknownFields && isEqual(root.schema, { type: 'object', [PRESERVE]: true });
      if (context.mode === 'prune' && hadNoSchema && declaresContent)
        yield remove([...root.path, PRESERVE], 'the root now declares its fields');
    }
  },
};

/** Without a webhook, versions with one schema take the same objects, and the storage version gets those of all. */
function samplesFor(root: SchemaNode, crd: JsonObject, samples: readonly JsonObject[]): readonly JsonObject[] {
  const hasWebhook = stringAt(crd, 'spec', 'conversion', 'strategy') === 'Webhook';
  if (!root.version || (root.version.storage && !hasWebhook)) return samples;
  const alike = hasWebhook ? [root] : schemaRoots(crd).filter(({ schema }) => isEqual(schema, root.schema));
  const names = alike.map(({ version }) => stringAt(version, 'name'));
  return samples.filter((sample) => names.includes(stringAt(sample, 'apiVersion').replace(/.*\//, '')));
}

function* declare(node: SchemaNode, values: readonly Json[], context: TransformContext): Iterable<Step> {
  if (values.length === 0) return;
  const objects = values.filter(isObject);
  const isResource = !node.parent || node.schema['x-kubernetes-embedded-resource'] === true;
  if (node.parent && (isResource || hasKubernetesType(objects, node.name ?? ''))) return;
  const isContent = (name = ''): boolean => !isResource || !RESOURCE_FIELDS.includes(name);

  for (const field of fieldsOf(node).filter(({ name }) => isContent(name)))
    yield* declare(field, valuesAt(field, values, objects), context);
  if (!takesFields(node, objects)) return;

  const declared = objectAt(node.schema, 'properties');
  const lacking = keysOf(objects).filter((name) => isContent(name) && !Object.hasOwn(declared, name) && !isData(name));
  if (lacking.length > 0 && !keepsUndeclared(node, context)) {
    const message = `${node.field}.${lacking[0]} was not declared: the CRD drops it today, so it may be a slip in a sample`;
    yield report(node.path, 'note', 'not-inferred', message);
    return;
  }
  const holder = { name: node.name ?? '', field: node.field };
  const keepsUnknown = (field: string): boolean =>
    context.mode !== 'prune' || isKept(node, context.keep) || isAtOrBelow(context.keep ?? [], field);
  for (const name of lacking)
    yield set(
      [...node.path, 'properties', name],
      inferField(objects, name, holder, keepsUnknown),
      'the samples have it',
    );
}

function valuesAt({ name, keyword }: SchemaNode, values: readonly Json[], objects: readonly JsonObject[]): Json[] {
  if (name !== undefined) return valuesOf(objects, name);
  if (keyword === 'items') return values.flatMap((value) => listAt(value));
  return objects.flatMap((object) => Object.values(object)).map((value) => value ?? null);
}

/** An open object that holds labels or the like stays as it is. */
function takesFields({ schema, parent, name = '' }: SchemaNode, objects: readonly JsonObject[]): boolean {
  const isDeclaredMap = schema.additionalProperties !== undefined && schema.additionalProperties !== true;
  if (isDeclaredMap || !declaredKinds(schema).includes('object')) return false;
  const isSpecOrStatus = !parent?.parent;
  return isSpecOrStatus || schema.properties !== undefined || !isMap(objects, name);
}

function keepsUndeclared({ schema, keyword, parent }: SchemaNode, context: TransformContext): boolean {
  if (context.keptUnknownFields || schema[PRESERVE] === true) return true;
  return keyword === 'items' && parent !== undefined && keepsUndeclared(parent, context);
}

function isAtOrBelow(names: readonly string[], field: string): boolean {
  return field !== '' && (isNamedBy(names, field) || isAtOrBelow(names, field.replace(/(\.[^.[]*|\[\*\])$/, '')));
}
