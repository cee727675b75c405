export type { Edit, Mode, Report, Step, Transform, TransformContext } from '../transforms/core/contract.js';
export type { Crd } from '../transforms/core/crd.js';
export type { Json, JsonObject, Path } from '../transforms/plain/json.js';
export type { Allowance, Exception } from './findings/allowance.js';
export type { Code as FindingCode } from './findings/codes.js';
export type { Finding, Impact, Severity } from './findings/finding.js';
export type { ObjectReference } from './findings/object-reference.js';
export { impactPaths } from './run/impact/impact-paths.js';
export { migratePaths } from './run/migrate/migrate-paths.js';
export { migrate, migrateCrd, type MigrateCrdResult, type MigrateResult } from './run/migrate/migrate-in-memory.js';
export type {
  ImpactPathsOptions,
  MigrateOptions,
  MigratePathsOptions,
  ValidateOptions,
  ValidatePathsOptions,
  VerifyOptions,
  VerifyPathsOptions,
} from './run/options.js';
export type { FileResult, PathsResult } from './run/results.js';
export { validate, type ValidateResult } from './run/validate/validate-in-memory.js';
export { validatePaths } from './run/validate/validate-paths.js';
export { verify, type VerifyResult } from './run/verify/verify-in-memory.js';
export { verifyPaths } from './run/verify/verify-paths.js';
