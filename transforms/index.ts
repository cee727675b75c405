import type { BuiltInTransform } from './core/contract.js';
import type { Schema } from './core/schema.js';
import { schemaNodes as untypedSchemaNodes, type SchemaNode as NodeOf } from './helpers/schemas.js';
import type { JsonObject } from './plain/json.js';
import { generatedSchemas } from './pruning/generated-schemas.js';
import { infer } from './pruning/infer.js';
import { preserveUnknownFields } from './pruning/preserve-unknown-fields.js';
import { pruneMarkers } from './pruning/prune-markers.js';
import { pruningFlag } from './pruning/pruning-flag.js';
import { storageVersion } from './pruning/storage-version.js';
import { usedFields } from './pruning/used-fields.js';
import { apiApproval } from './shape/api-approval.js';
import { apiVersion } from './shape/api-version.js';
import { conversionWebhook } from './shape/conversion-webhook.js';
import { generatedFields } from './shape/generated-fields.js';
import { ignoredKeys } from './shape/ignored-keys.js';
import { printerColumns } from './shape/printer-columns.js';
import { scope } from './shape/scope.js';
import { subresources } from './shape/subresources.js';
import { versionSchemas } from './shape/version-schemas.js';
import { versions } from './shape/versions.js';
import { arrayItems } from './structural/array-items.js';
import { deadRules } from './structural/dead-rules.js';
import { junctorFields } from './structural/junctor-fields.js';
import { junctors } from './structural/junctors.js';
import { listMapKeys } from './structural/list-map-keys.js';
import { missingSchema } from './structural/missing-schema.js';
import { objectTypes } from './structural/object-types.js';
import { quantities } from './structural/quantities.js';
import { rootMetadata } from './structural/root-metadata.js';
import { rootType } from './structural/root-type.js';
import { typeUnions } from './structural/type-unions.js';
import { untypedNodes } from './structural/untyped-nodes.js';

export { copy, move, remove, report, set } from './core/contract.js';
export type {
  EarlyTransform,
  Edit,
  Mode,
  Report,
  Severity,
  Step,
  Transform,
  TransformContext,
} from './core/contract.js';
export type { Crd, UnfinishedCrd } from './core/crd.js';
export type { Schema } from './core/schema.js';
export type { Json, JsonObject, Path } from './plain/json.js';
export { runTransforms, type TransformResult } from './engine/run.js';
export {
  apiApproval,
  apiVersion,
  arrayItems,
  conversionWebhook,
  deadRules,
  generatedFields,
  generatedSchemas,
  ignoredKeys,
  infer,
  junctorFields,
  junctors,
  listMapKeys,
  missingSchema,
  objectTypes,
  preserveUnknownFields,
  printerColumns,
  pruneMarkers,
  pruningFlag,
  quantities,
  rootMetadata,
  rootType,
  scope,
  storageVersion,
  subresources,
  typeUnions,
  untypedNodes,
  usedFields,
  versionSchemas,
  versions,
};

export type SchemaNode = NodeOf<Schema>;

/** Every schema in the CRD, parents first. */
export function schemaNodes(crd: JsonObject): readonly SchemaNode[] {
  return untypedSchemaNodes(crd);
}

/** Puts each field of the CRD where v1 has it. */
const SHAPE = [
  ignoredKeys,
  apiVersion,
  generatedFields,
  versions,
  scope,
  versionSchemas,
  subresources,
  printerColumns,
  conversionWebhook,
  apiApproval,
];

/** Makes each schema structural, so that v1 accepts it. */
const STRUCTURAL = [
  missingSchema,
  deadRules,
  objectTypes,
  quantities,
  typeUnions,
  junctorFields,
  junctors,
  rootType,
  rootMetadata,
  arrayItems,
  listMapKeys,
  untypedNodes,
];

/** Keeps the data that v1 would drop. */
const PRUNING = [generatedSchemas, preserveUnknownFields, usedFields, storageVersion, pruneMarkers, pruningFlag];

export const defaultTransforms: readonly BuiltInTransform[] = Object.freeze([...SHAPE, ...STRUCTURAL, ...PRUNING]);
