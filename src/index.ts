export type { Finding, Severity } from './findings/finding.js';
export { migrate, migrateCrd, type MigrateCrdResult, type MigrateResult } from './migrate.js';
export type { MigrateOptions, VerifyOptions } from './options.js';
export type { FileResult } from './repo/deliver.js';
export { migratePaths, type MigratePathsOptions, type PathsResult } from './repo/migrate-paths.js';
export { verify, type VerifyResult } from './verify.js';
