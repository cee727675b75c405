// Mirrors kustomize: FixBackReferences and ResolveVars in api/internal/accumulator/resaccumulator.go.
import { isObject, objectAt, stringAt, valueAt, type Json, type JsonObject } from '../../../json.js';
import { nameOf } from '../../../kubernetes/definition.js';
import { changeFields, isFor } from './field-specs.js';
import { itemsOf, settingOf, valueOf } from './kustomization.js';
import { fieldsAt, splitFieldPath } from './replacements.js';
import { groupAndVersion, isCrd, type Gathered, type Resource } from './resource.js';

// These run once, at the end of the kustomization that is being built, and not in its bases.

/** A CRD with its references following renamed objects. */
export function followNames(crd: Resource, { resources, configurations }: Gathered): JsonObject {
  let { value } = crd;
  for (const reference of configurations.flatMap((configuration) => itemsOf(configuration, 'nameReference'))) {
    const referents = resources.filter((resource) => isFor(valueOf(reference), resource.value));
    const specs = itemsOf(reference, 'fieldSpecs').map((spec) => ({ ...objectAt(valueOf(spec)), create: false }));
    value = changeFields(value, specs, (field) => withNewNames(field, referents));
  }
  return value;
}

/** The same with its vars filled in. */
export function finishCrd(crd: Resource, gathered: Gathered): JsonObject {
  const { configurations } = gathered;
  const varSpecs = configurations.flatMap((configuration) => itemsOf(configuration, 'varReference'));
  return changeFields(
    followNames(crd, gathered),
    varSpecs.map((spec) => ({ ...objectAt(valueOf(spec)), create: false })),
    (field) => withVars(field, gathered),
  );
}

/** A reference is a name, a map with a name, or a list of either. */
function withNewNames(reference: Json | undefined, referents: readonly Resource[]): Json | undefined {
  if (Array.isArray(reference)) return reference.map((item) => withNewNames(item, referents) ?? item);
  const name = isObject(reference) ? reference.name : reference;
  const referent = referents.find(({ original }) => nameOf(original) === name);
  if (!referent) return undefined;
  return isObject(reference) ? { ...reference, name: nameOf(referent.value) } : nameOf(referent.value);
}

/** Vars are filled in a string, and in the strings directly in a list or a map. */
function withVars(field: Json | undefined, gathered: Gathered): Json | undefined {
  const filled = (text: Json): Json => (typeof text === 'string' ? fillInVars(text, gathered) : text);
  if (Array.isArray(field)) return field.map(filled);
  if (!isObject(field)) return field && filled(field);
  return Object.fromEntries(Object.entries(field).map(([key, text = null]) => [key, filled(text)]));
}

/** A var whose value the model does not know is marked, which shows that it would be filled in. */
function fillInVars(text: string, gathered: Gathered): string {
  const { kind, name } = objectAt(settingOf(namespaceVarIn(text, gathered), 'objref'));
  const source = gathered.resources.find(({ original }) => original.kind === kind && nameOf(original) === name);
  return stringAt(source?.value, 'metadata', 'namespace') || text.replaceAll('$(', '$(filled in: ');
}

/** The var that a text such as `$(NAMESPACE)` names, if that copies the namespace of an object. */
export function namespaceVarIn(text: string, { vars }: Gathered): Json | undefined {
  const variable = vars.map(valueOf).find((each) => text === `$(${stringAt(settingOf(each, 'name'))})`);
  return settingOf(settingOf(variable, 'fieldref'), 'fieldpath') === 'metadata.namespace' ? variable : undefined;
}

/** The value of each var that is taken from a CRD. */
export function varsFromCrds({ resources, vars }: Gathered): Json[] {
  return vars.map((place) => {
    const object = objectAt(settingOf(valueOf(place), 'objref'));
    const wanted = { ...object, ...(object.apiVersion ? groupAndVersion(stringAt(object, 'apiVersion')) : {}) };
    const crd = resources.find(
      (resource) => isCrd(resource) && isFor(wanted, resource.value) && nameOf(resource.original) === object.name,
    );
    const fieldPath = stringAt(settingOf(settingOf(valueOf(place), 'fieldref'), 'fieldpath')) || 'metadata.name';
    const [path] = crd ? fieldsAt(crd.value, splitFieldPath(fieldPath.replaceAll(/\[(\d+)\]/g, '.$1')), false) : [];
    return (path && valueAt(crd?.value, path)) ?? null;
  });
}
