import type { JsonObject } from '../plain/json.js';

/** A v1 CRD, as the built-in transforms leave it. Fields that are not listed here are plain JSON. */
export interface Crd extends JsonObject {
  apiVersion: string;
  kind: string;
  metadata: CrdMetadata;
  spec: CrdSpec;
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
  schema: { openAPIV3Schema: JsonObject };
  subresources?: { status?: JsonObject; scale?: JsonObject };
  additionalPrinterColumns?: JsonObject[];
}
