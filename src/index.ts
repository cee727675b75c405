export type { Exception } from './findings/allowance.js';
export type { Code as FindingCode } from './findings/codes.js';
export type { Finding, Impact, Severity } from './findings/finding.js';
export { migratePaths } from './run/migrate/migrate-paths.js';
export { migrate, migrateCrd, type MigrateCrdResult, type MigrateResult } from './run/migrate/migrate-in-memory.js';
export type { MigrateOptions, MigratePathsOptions, VerifyOptions, VerifyPathsOptions } from './run/options.js';
export type { FileResult, PathsResult } from './run/results.js';
export { verify, type VerifyResult } from './run/verify/verify-in-memory.js';
export { verifyPaths } from './run/verify/verify-paths.js';
