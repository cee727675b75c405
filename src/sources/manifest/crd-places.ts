import { oldFieldsIn } from '../../../transforms/plain/field-map.js';
import { listAt, objectAt, valueAt, type Json, type JsonObject, type Path } from '../../json.js';
import { CRD_KIND, isPatch, V1, V1BETA1 } from '../../kubernetes/definition.js';
import { readList } from '../../kubernetes/lists.js';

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

/** With a slip in its apiVersion or its kind, a CRD must not pass for some other object. */
export function isCrd(object: JsonObject): boolean {
  const isCrdApi = object.apiVersion === V1 || object.apiVersion === V1BETA1;
  const hasCrdBody = valueAt(object, ['spec', 'names']) !== undefined;
  return object.kind === CRD_KIND ? isCrdApi || hasCrdBody : isCrdApi && hasCrdBody;
}

/** The objects of a document that are CRDs, the entries of a Juju pod spec, or the definition of an Ansible task. */
export function findCrds(value: Json | undefined, start: Path = []): CrdPlace[] {
  return readList(value, start).items.flatMap(({ object, at, apiVersionAt }): CrdPlace[] => {
    if (isCrd(object))
      return [{ crd: object, toDocument: (path) => (path[0] === 'apiVersion' && apiVersionAt) || [...at, ...path] }];
    if (object.kind === undefined && at.length > 0) return inAnsibleTask(object, at);
    return listAt(object, ...JUJU_CRDS).map((entry, index) => jujuEntry(objectAt(entry), [...at, ...JUJU_CRDS, index]));
  });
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
