// Mirrors apiextensions-apiserver: pkg/apis/apiextensions/types.go.
import { objectAt, stringAt, type Json, type JsonObject, type Path } from '../json.js';
import type { Schema } from './schema/schema.js';

export const V1 = 'apiextensions.k8s.io/v1';
export const V1BETA1 = 'apiextensions.k8s.io/v1beta1';
export const CRD_KIND = 'CustomResourceDefinition';

export interface Column {
  at: Path;
  name: string;
  type: string;
  format: string;
  description: string;
  priority: number;
  jsonPath: string;
}

export type Scale = Record<'specReplicasPath' | 'statusReplicasPath' | 'labelSelectorPath', string>;

export interface Version {
  at: Path;
  name: string;
  served: boolean;
  storage: boolean;
  deprecated: boolean;
  deprecationWarning: string | undefined;
  schema: Schema | undefined;
  hasStatus: boolean;
  scale: Scale | undefined;
  columns: Column[];
  selectableFields: string[];
}

export interface Conversion {
  strategy: string;
  url: string | undefined;
  caBundle: string | undefined;
  service: { namespace: string; name: string; path: string | undefined; port: number } | undefined;
  reviewVersions: string[];
}

/** A CRD of either API version, with the API server's defaults filled in. */
export interface Crd {
  json: JsonObject;
  /** Its size as JSON. */
  bytes(): number;
  name: string;
  group: string;
  names: Record<'plural' | 'singular' | 'kind' | 'listKind', string> & Record<'shortNames' | 'categories', string[]>;
  scope: string;
  keepsUnknownFields: boolean;
  versions: Version[];
  conversion: Conversion;
}

export function nameOf(object: Json | undefined): string {
  return stringAt(object, 'metadata', 'name');
}

/** A kustomize patch names a CRD and gives only some of it: at most one of the three things that every CRD has. */
export function isPatch(crd: JsonObject): boolean {
  const spec = objectAt(crd, 'spec');
  const essentials = [spec.group, objectAt(spec, 'names').plural, spec.version ?? spec.versions];
  return nameOf(crd) !== '' && essentials.filter(Boolean).length < 2;
}
