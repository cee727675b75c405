import type { JsonObject } from '../plain/json.js';
import type { Schema } from './schema.js';

/** A v1 CRD, as the built-in transforms leave it. Fields that are not listed here are plain JSON. */
export interface Crd extends JsonObject {
  apiVersion: string;
  kind: string;
  metadata: CrdMetadata;
  spec: CrdSpec;
}

/** A CRD on its way from v1beta1 to v1. A field may be in either place, or in neither. */
export interface UnfinishedCrd extends JsonObject {
  apiVersion: string;
  kind: string;
  metadata: CrdMetadata;
  spec: UnfinishedSpec;
}

interface UnfinishedSpec extends JsonObject {
  group: string;
  names: CrdNames;
  scope?: string;
  version?: string;
  versions?: UnfinishedVersion[];
  validation?: { openAPIV3Schema?: Schema };
}

interface UnfinishedVersion extends JsonObject {
  name: string;
  schema?: { openAPIV3Schema?: Schema };
}

interface CrdMetadata extends JsonObject {
  name: string;
  labels?: Record<string, string>;
  annotations?: Record<string, string>;
}

interface CrdSpec extends JsonObject {
  group: string;
  scope: string;
  names: CrdNames;
  versions: CrdVersion[];
  conversion?: JsonObject;
  preserveUnknownFields?: boolean;
}

interface CrdNames extends JsonObject {
  kind: string;
  plural: string;
  singular?: string;
  listKind?: string;
  shortNames?: string[];
  categories?: string[];
}

interface CrdVersion extends JsonObject {
  name: string;
  served: boolean;
  storage: boolean;
  schema: { openAPIV3Schema: Schema };
  subresources?: { status?: JsonObject; scale?: JsonObject };
  additionalPrinterColumns?: JsonObject[];
}
