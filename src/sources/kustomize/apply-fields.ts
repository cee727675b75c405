import { objectAt, stringAt, type Json, type JsonObject } from '../../json.js';
import { nameOf } from '../../kubernetes/crd.js';
import type { Place } from './config-text.js';
import { BUILT_IN_SPECS, changeFields, isFor } from './field-specs.js';
import { itemsOf, settingOf, valueOf } from './kustomization.js';
import { isClusterScoped, isCrd, type Gathered, type Resource } from './resource.js';
import type { FieldsStep } from './steps.js';

/** Gives a field spec, as it was or as it is edited. */
type ReadSpec = (place: Place) => Json | undefined;

const NEVER_RENAMED = ['CustomResourceDefinition', 'APIService', 'Namespace'];
const OLD_WEBHOOK_NAMESPACE = ['spec', 'conversion', 'webhookClientConfig', 'service', 'namespace'];

/** Sets a namespace, a prefix, a suffix, labels or annotations in each field that a field spec leads to. */
export function applyFields(step: FieldsStep, resource: Resource, gathered: Gathered, read: ReadSpec): Resource {
  const { section, value } = step;
  const specs = specsOf(step, gathered, read).filter((spec) => reaches(stringAt(spec, 'path'), step, resource));
  if (section === 'namespace') specs.push(...namespaceSpecs(resource, gathered));

  const setsOnlyUnset = settingOf(valueOf(step.entry), 'unsetOnly') === true;
  const changed = changeFields(resource.value, specs, (current) => {
    if (section === 'namespace') return setsOnlyUnset && current ? current : value;
    if (section === 'namePrefix') return stringAt(value) + stringAt(current);
    if (section === 'nameSuffix') return stringAt(current) + stringAt(value);
    return { ...objectAt(current), ...objectAt(value) };
  });
  return changed === resource.value ? resource : { ...resource, value: changed };
}

function specsOf({ section, specs, alsoUses }: FieldsStep, { configurations }: Gathered, read: ReadSpec): Json[] {
  const configured = alsoUses === 'configurations' ? configurations.flatMap((place) => itemsOf(place, section)) : [];
  const builtIn = alsoUses === 'nothing' ? [] : BUILT_IN_SPECS[section];
  return [...[...specs, ...configured].map((place) => read(place) ?? null), ...builtIn];
}

function reaches(path: string, { section }: FieldsStep, resource: Resource): boolean {
  const renames = path === 'metadata/name' && (section === 'namePrefix' || section === 'nameSuffix');
  if (renames) return !NEVER_RENAMED.includes(stringAt(resource.value, 'kind'));
  // An object's own namespace goes by its scope, whatever the specs say.
  if (path === 'metadata/namespace') return false;
  return isCrd(resource) || path.startsWith('metadata/');
}

/** What follows `namespace:` with no field spec: an object's own namespace, and a var that copies one. */
function namespaceSpecs({ value }: Resource, gathered: Gathered): JsonObject[] {
  if (!isClusterScoped(value)) return [{ path: 'metadata/namespace', create: true }];
  const written = stringAt(value, ...OLD_WEBHOOK_NAMESPACE);
  const variable = gathered.vars.map(valueOf).find((each) => written === `$(${stringAt(settingOf(each, 'name'))})`);
  return variable && copiesNamespace(variable, gathered) ? [{ path: OLD_WEBHOOK_NAMESPACE.join('/') }] : [];
}

function copiesNamespace(variable: Json, { resources }: Gathered): boolean {
  const object = settingOf(variable, 'objref');
  const isSource = ({ original }: Resource): boolean =>
    isFor({ kind: stringAt(object, 'kind') }, original) && nameOf(original) === stringAt(object, 'name');
  const source = resources.find(isSource);
  const fieldPath = settingOf(settingOf(variable, 'fieldref'), 'fieldpath');
  return fieldPath === 'metadata.namespace' && source !== undefined && !isClusterScoped(source.value);
}
