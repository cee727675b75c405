import { UsageError } from '../../errors.js';
import type { JsonObject } from '../../json.js';
import { migrateSource, type Migration } from '../../migrate/migrate-source.js';
import { describeUnmatched } from '../../migrate/named-fields.js';
import type { Settings } from '../../migrate/settings.js';
import { finding, forReport, hasErrors, type Finding } from '../../report/finding.js';
import { describeUnusedExceptions } from '../../report/unused-exceptions.js';
import { migrateText } from '../../sources/migrate-text.js';
import { openValue } from '../../sources/read-crds.js';
import { classify, GIVEN_TEXT } from '../../sources/text-kind.js';
import { toMigrateSettings, type MigrateOptions } from '../options.js';

export type MigrateResult =
  | { status: 'migrated' | 'unchanged'; text: string; findings: Finding[] }
  | { status: 'blocked'; text?: undefined; findings: Finding[] };

export type MigrateCrdResult =
  | { status: 'migrated' | 'unchanged'; crd: JsonObject; findings: Finding[] }
  | { status: 'blocked'; crd?: undefined; findings: Finding[] };

/** Migrates every CRD in a YAML or JSON text, and keeps the rest of the text as it is. */
export function migrate(text: string, options: MigrateOptions = {}): MigrateResult {
  if (typeof text !== 'string') throw new UsageError('migrate takes text; migrateCrd takes an object');
  const settings = toMigrateSettings(options);
  const migration = migrateText(text, classify(text, GIVEN_TEXT), settings);
  const { text: result } = migration;
  const findings = withIdleOptions(migration.findings, migration, settings);
  if (result === undefined || hasErrors(findings)) return { status: 'blocked', findings };
  return { status: result === text ? 'unchanged' : 'migrated', text: result, findings };
}

/** Migrates a CRD that is already parsed. Findings have no lines. */
export function migrateCrd(crd: object, options: MigrateOptions = {}): MigrateCrdResult {
  const settings = toMigrateSettings(options);
  const source = openValue(crd);
  if (source.crds.length === 0) {
    const noCrd = finding('invalid-crd', 'this is no CustomResourceDefinition of apiextensions.k8s.io');
    return { status: 'blocked', findings: [source.findings[0] ?? noCrd] };
  }
  const migration = migrateSource(source, settings);
  const findings = withIdleOptions(forReport(migration.findings, settings.allow), migration, settings);
  if (migration.text === undefined || hasErrors(findings)) return { status: 'blocked', findings };
  // Parsing makes a fresh copy, in which no two versions share a schema.
  const result = JSON.parse(migration.text) as JsonObject;
  return { status: migration.text === JSON.stringify(crd) ? 'unchanged' : 'migrated', crd: result, findings };
}

function withIdleOptions(findings: Finding[], { matched }: Migration, settings: Settings): Finding[] {
  return [...findings, ...describeUnmatched(matched, settings), ...describeUnusedExceptions(settings.allow, findings)];
}
