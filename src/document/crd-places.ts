import { isObject, listAt, objectAt, stringAt, valueAt, type Json, type JsonObject, type Path } from '../json.js';
import { CRD_KIND, V1, V1BETA1 } from '../kubernetes/crd.js';

/** A CRD somewhere in a document. */
export interface CrdPlace {
  /** As a whole CRD, even where its holder leaves out the apiVersion and kind. */
  crd: JsonObject;
  /** Turns a path in the CRD into one in the document. Undefined for what the holder does not write. */
  toDocument(path: Path): Path | undefined;
  /** Whether the holder does not say which API version it means. */
  isUnversioned?: boolean;
}

const JUJU_CRDS = ['kubernetesResources', 'customResourceDefinitions'];

/** The document itself, the items of a list, the objects of an OpenShift Template, or the entries of a Juju pod spec. */
export function findCrds(value: Json | undefined, at: Path = []): CrdPlace[] {
  if (Array.isArray(value)) return value.flatMap((item, index) => findCrds(item, [...at, index]));
  if (!isObject(value)) return [];
  const { apiVersion, kind } = value;
  const isCrdApi = apiVersion === V1 || apiVersion === V1BETA1;
  // With a slip in its apiVersion a CRD must not pass for some other object.
  if (kind === CRD_KIND)
    return isCrdApi || valueAt(value, ['spec', 'names'])
      ? [{ crd: value, toDocument: (path) => [...at, ...path] }]
      : [];
  if (kind === 'Template') return findCrds(value.objects, [...at, 'objects']);
  if (kind === `${CRD_KIND}List` && isCrdApi)
    return listAt(value, 'items').map((item, index) => listItem(objectAt(item), apiVersion, at, index));
  if (stringAt(kind).endsWith('List')) return findCrds(value.items, [...at, 'items']);
  return listAt(value, ...JUJU_CRDS).map((entry, index) => jujuEntry(objectAt(entry), [...at, ...JUJU_CRDS, index]));
}

/** The server's own lists give the apiVersion once, for all items. */
function listItem(item: JsonObject, apiVersion: string, list: Path, index: number): CrdPlace {
  return {
    crd: { apiVersion, kind: CRD_KIND, ...item },
    toDocument: (path) =>
      path[0] === 'apiVersion' && !item.apiVersion ? [...list, 'apiVersion'] : [...list, 'items', index, ...path],
  };
}

function jujuEntry({ spec, ...metadata }: JsonObject, at: Path): CrdPlace {
  return {
    crd: { apiVersion: V1, kind: CRD_KIND, metadata, spec },
    toDocument: ([first, ...rest]) =>
      first === 'apiVersion' ? undefined : first === 'spec' ? [...at, first, ...rest] : [...at, ...rest],
    isUnversioned: true,
  };
}

/** The paths of `CustomResourceDefinitionList` objects that still say v1beta1. */
export function staleLists(value: Json | undefined, at: Path = []): Path[] {
  if (!isObject(value)) return [];
  if (value.kind === `${CRD_KIND}List`) return value.apiVersion === V1BETA1 ? [at] : [];
  return listAt(value, 'items').flatMap((item, index) => staleLists(item, [...at, 'items', index]));
}

/** A kustomize patch names a CRD and gives only some of it. */
export function isPatch(crd: JsonObject): boolean {
  const spec = objectAt(crd, 'spec');
  const hasVersion = Boolean(spec.version ?? spec.versions);
  return nameOf(crd) !== '' && [spec.group, objectAt(spec, 'names').plural, hasVersion].filter(Boolean).length < 2;
}

export function nameOf(crd: Json | undefined): string {
  return stringAt(crd, 'metadata', 'name');
}
