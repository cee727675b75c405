export type {
  EarlyTransform,
  Edit,
  Mode,
  Report,
  Step,
  Transform,
  TransformContext,
} from '../transforms/core/contract.js';
export type { Crd, UnfinishedCrd } from '../transforms/core/crd.js';
export type { Schema } from '../transforms/core/schema.js';
export type { Json, JsonObject, Path } from '../transforms/plain/json.js';
export type { Allowance, Exception } from './report/allowance.js';
export type { Code as FindingCode } from './report/codes.js';
export type { Finding, Impact, Severity } from './report/finding.js';
export type { ObjectReference } from './report/object-reference.js';
export { impactPaths } from './commands/impact/impact-paths.js';
export { migratePaths } from './commands/migrate/migrate-paths.js';
export {
  migrate,
  migrateCrd,
  type MigrateCrdResult,
  type MigrateResult,
} from './commands/migrate/migrate-in-memory.js';
export type {
  ImpactPathsOptions,
  MigrateOptions,
  MigratePathsOptions,
  ValidateOptions,
  ValidatePathsOptions,
  VerifyOptions,
  VerifyPathsOptions,
} from './commands/options.js';
export type { Inputs } from './report/account.js';
export type { FileResult, PathsResult, SkippedKinds } from './report/results.js';
export { validate, type ValidateResult } from './commands/validate/validate-in-memory.js';
export { validatePaths } from './commands/validate/validate-paths.js';
export { verify, type VerifyResult } from './commands/verify/verify-in-memory.js';
export { verifyPaths } from './commands/verify/verify-paths.js';
