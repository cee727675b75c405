import { objectAt, stringAt, type JsonObject } from '../../../json.js';
import { CRD_KIND, nameOf } from '../../../kubernetes/definition.js';
import type { Place } from './config-text.js';

/** An object at some point of a build. Each step that changes it makes a new one. */
export interface Resource {
  /** Unless it `isWhole`, only its apiVersion, kind and metadata. */
  value: JsonObject;
  isWhole: boolean;
  /** The real path of the file that it came from. */
  file: string;
  /** As that file has it. Targets match the first name and namespace as well as the current ones. */
  original: JsonObject;
  /** For other objects, what was applied to them. Two builds leave such an object alike if they leave this alike. */
  history: readonly string[];
}

/** What a build has so far. */
export interface Gathered {
  resources: Resource[];
  /** Configurations and vars pass from a base to its overlays. */
  configurations: Place[];
  vars: Place[];
  /** Something that adds objects which the model cannot see, such as a remote base. */
  unseenSource: string | undefined;
}

export function toResource(object: JsonObject, file: string, isWhole = object.kind === CRD_KIND): Resource {
  const { apiVersion, kind, metadata } = object;
  const value = isWhole ? object : { apiVersion, kind, metadata: objectAt(metadata) };
  return { value, isWhole, file, original: value, history: [] };
}

export function isCrd({ original }: Resource): boolean {
  return original.kind === CRD_KIND;
}

export function groupAndVersion(apiVersion: string): { group: string; version: string } {
  const slash = apiVersion.indexOf('/');
  return { group: apiVersion.slice(0, Math.max(0, slash)), version: apiVersion.slice(slash + 1) };
}

/** The cluster-scoped kinds that projects with CRDs tend to have. */
const CLUSTER_SCOPED =
  /^(CustomResourceDefinition|Namespace|ClusterRole(Binding)?|\w+WebhookConfiguration|APIService|PersistentVolume|(Storage|Priority|Ingress|Runtime)Class|CSIDriver)$/;

export function isClusterScoped({ kind }: JsonObject): boolean {
  return CLUSTER_SCOPED.test(stringAt(kind));
}

/** The namespace that a target's pattern is matched against. */
export function effectiveNamespace(object: JsonObject): string {
  return isClusterScoped(object) ? '_non_namespaceable_' : stringAt(object, 'metadata', 'namespace') || 'default';
}

export function describeResource({ original }: Resource): string {
  return `${stringAt(original, 'kind')} ${nameOf(original)}`;
}

/** kustomize does something here that the model cannot follow. */
export class NotModelled extends Error {}
