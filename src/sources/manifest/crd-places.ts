import { oldFieldsIn } from '../../../transforms/plain/field-map.js';
import { isObject, listAt, objectAt, stringAt, valueAt, type Json, type JsonObject, type Path } from '../../json.js';
import { CRD_KIND, isPatch, V1, V1BETA1 } from '../../kubernetes/definition.js';

/** A CRD somewhere in a document. */
export interface CrdPlace {
  /** As a whole CRD, even where its holder leaves out the apiVersion and kind. */
  crd: JsonObject;
  /** Turns a path in the CRD into one in the document. Undefined for what the holder does not write. */
  toDocument(path: Path): Path | undefined;
}

const JUJU_CRDS = ['kubernetesResources', 'customResourceDefinitions'];
const ANSIBLE_TASK_LISTS = /^((pre_|post_)?tasks|handlers|block|rescue|always)$/;
const ANSIBLE_MODULE = /^(\w+\.\w+\.)?k8s$/;
const ANSIBLE_DEFINITIONS = ['definition', 'resource_definition', 'inline'];

/** The document itself, the items of a list, the objects of an OpenShift Template, the entries of a Juju pod spec, or
 * the definition of an Ansible task. */
export function findCrds(value: Json | undefined, at: Path = []): CrdPlace[] {
  if (Array.isArray(value)) return value.flatMap((item, index) => findCrds(item, [...at, index]));
  if (!isObject(value)) return [];
  const { apiVersion, kind } = value;
  const isCrdApi = apiVersion === V1 || apiVersion === V1BETA1;
  const hasCrdBody = valueAt(value, ['spec', 'names']) !== undefined;
  // With a slip in its apiVersion or its kind, a CRD must not pass for some other object.
  if (kind === CRD_KIND ? isCrdApi || hasCrdBody : isCrdApi && hasCrdBody) {
    return [{ crd: value, toDocument: (path) => [...at, ...path] }];
  }
  if (kind === 'Template') return findCrds(value.objects, [...at, 'objects']);
  if (kind === `${CRD_KIND}List` && isCrdApi) {
    return listAt(value, 'items').map((item, index) => listItem(objectAt(item), apiVersion, at, index));
  }
  if (stringAt(kind).endsWith('List')) return findCrds(value.items, [...at, 'items']);
  if (kind === undefined && at.length > 0) return inAnsibleTask(value, at);
  return listAt(value, ...JUJU_CRDS).map((entry, index) => jujuEntry(objectAt(entry), [...at, ...JUJU_CRDS, index]));
}

/** A task that deletes a CRD or waits for it gives only its name. */
function inAnsibleTask(task: JsonObject, at: Path): CrdPlace[] {
  return Object.entries(task).flatMap(([key, value]) => {
    if (ANSIBLE_TASK_LISTS.test(key)) return findCrds(listAt(value), [...at, key]);
    if (!ANSIBLE_MODULE.test(key)) return [];
    const definitions = ANSIBLE_DEFINITIONS.flatMap((name) => findCrds(objectAt(value)[name], [...at, key, name]));
    return definitions.filter(({ crd }) => !isPatch(crd));
  });
}

/** The server's own lists give the apiVersion once, for all items. */
function listItem(item: JsonObject, apiVersion: string, list: Path, index: number): CrdPlace {
  return {
    crd: { apiVersion, kind: CRD_KIND, ...item },
    toDocument: (path) =>
      path[0] === 'apiVersion' && !item.apiVersion ? [...list, 'apiVersion'] : [...list, 'items', index, ...path],
  };
}

/** An entry has the keys of `metadata` beside `spec`, and only the spec shows which API version it means. */
function jujuEntry({ spec, ...metadata }: JsonObject, at: Path): CrdPlace {
  const lacksSchema = listAt(spec, 'versions').some((version) => !objectAt(version).schema);
  const isOld = lacksSchema || oldFieldsIn({ spec }).length > 0;
  return {
    crd: { apiVersion: isOld ? V1BETA1 : V1, kind: CRD_KIND, metadata, spec },
    toDocument([first, ...rest]) {
      if (first === 'apiVersion') return undefined;
      return first === 'spec' ? [...at, first, ...rest] : [...at, ...rest];
    },
  };
}

/** The paths of `CustomResourceDefinitionList` objects that still say v1beta1. */
export function oldLists(value: Json | undefined, at: Path = []): Path[] {
  if (!isObject(value)) return [];
  if (value.kind === `${CRD_KIND}List`) return value.apiVersion === V1BETA1 ? [at] : [];
  return listAt(value, 'items').flatMap((item, index) => oldLists(item, [...at, 'items', index]));
}
