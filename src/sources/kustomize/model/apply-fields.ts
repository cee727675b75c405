import { objectAt, stringAt, type Json } from '../../../json.js';
import type { Place } from './config-text.js';
import { BUILT_IN_SPECS, changeFields } from './field-specs.js';
import { itemsOf, settingOf, valueOf } from './kustomization.js';
import { isClusterScoped, type Gathered, type Resource } from './resource.js';
import type { FieldsStep } from './steps.js';

/** Gives a field spec, as it was or as it is edited. */
type ReadSpec = (place: Place) => Json | undefined;

const NEVER_RENAMED = ['CustomResourceDefinition', 'APIService', 'Namespace'];

/** Sets a namespace, a prefix, a suffix, labels or annotations in each field that a field spec leads to. */
export function applyFields(step: FieldsStep, resource: Resource, gathered: Gathered, read: ReadSpec): Resource {
  const { section, value } = step;
  const specs = specsOf(step, gathered, read).filter((spec) => reaches(stringAt(spec, 'path'), step, resource));
  if (section === 'namespace' && !isClusterScoped(resource.value))
    specs.push({ path: 'metadata/namespace', create: true });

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
  return resource.isWhole || path.startsWith('metadata/');
}
