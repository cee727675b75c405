import type { Transform } from './core/contract.js';
import { apiApproval } from './api-approval.js';
import { apiVersion } from './api-version.js';
import { arrayItems } from './array-items.js';
import { conversionWebhook } from './conversion-webhook.js';
import { deadRules } from './dead-rules.js';
import { generatedFields } from './generated-fields.js';
import { ignoredKeys } from './ignored-keys.js';
import { junctorFields } from './junctor-fields.js';
import { junctors } from './junctors.js';
import { listMapKeys } from './list-map-keys.js';
import { missingSchema } from './missing-schema.js';
import { objectTypes } from './object-types.js';
import { preserveUnknownFields } from './preserve-unknown-fields.js';
import { printerColumns } from './printer-columns.js';
import { pruningFlag } from './pruning-flag.js';
import { quantities } from './quantities.js';
import { rootMetadata } from './root-metadata.js';
import { rootType } from './root-type.js';
import { scope } from './scope.js';
import { storageVersion } from './storage-version.js';
import { subresources } from './subresources.js';
import { typeUnions } from './type-unions.js';
import { untypedNodes } from './untyped-nodes.js';
import { usedFields } from './used-fields.js';
import { versionSchemas } from './version-schemas.js';
import { versions } from './versions.js';

export { copy, move, remove, report, set } from './core/contract.js';
export type { Edit, Mode, Report, Severity, Step, Transform, TransformContext } from './core/contract.js';
export type { Json, JsonObject, Path } from './core/json.js';
export { runTransforms, type TransformResult } from './core/run.js';
export { schemaNodes, type SchemaNode } from './core/schemas.js';
export {
  apiApproval,
  apiVersion,
  arrayItems,
  conversionWebhook,
  deadRules,
  generatedFields,
  ignoredKeys,
  junctorFields,
  junctors,
  listMapKeys,
  missingSchema,
  objectTypes,
  preserveUnknownFields,
  printerColumns,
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

/** The shape first, then a structural schema, then pruning. `ignored-keys` leads, since it reads the old apiVersion. */
export const defaultTransforms: readonly Transform[] = Object.freeze([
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
  preserveUnknownFields,
  usedFields,
  storageVersion,
  pruningFlag,
]);
