import { migrateSource, type Migration } from '../migrate/migrate-source.js';
import type { Settings } from '../migrate/settings.js';
import type { Source } from '../migrate/source.js';
import { coversAll } from '../report/allowance.js';
import { finding, forReport, hasErrors, type Finding } from '../report/finding.js';
import type { Sample } from '../verify/index.js';
import { findLeftovers } from './leftovers/leftovers.js';
import { openSource, type EmbeddedCrds } from './open-source.js';
import type { TextContext } from './text-kind.js';

export interface TextMigration extends Migration {
  /** All that it was migrated with, the custom resources in the text itself included. */
  samples: readonly Sample[];
  documents: Source['documents'];
}

/** Migrates the CRDs of a text, and says what is left in it. Every text comes here, wherever it was read from. */
export function migrateText(text: string, context: TextContext, settings: Settings): TextMigration {
  const source = openSource(text, context, embeddedCrdsFor(settings));
  const ownSamples = (source.samples ?? []).map((sample) => ({ ...sample, isIncidental: true }));
  const samples = [...settings.samples, ...ownSamples];
  const migration = migrateSource(source, { ...settings, samples }, context);
  const blockedLines = migration.findings.filter(({ severity }) => severity === 'error').map(({ line }) => line);
  const leftovers = findLeftovers(text, context, source).filter(
    ({ code, line }) => code !== 'old-api-call' || !blockedLines.includes(line),
  );
  const needsChange = migration.text !== text || hasErrors(migration.findings);
  const reuse = needsChange && context.reusedBy ? [describeReuse(context.reusedBy)] : [];
  return {
    ...migration,
    samples,
    documents: source.documents,
    findings: forReport([...migration.findings, ...leftovers, ...reuse], settings.allow),
  };
}

function embeddedCrdsFor({ allow, includeV1 }: Settings): EmbeddedCrds {
  if (coversAll(allow, 'embedded-crd')) return 'none';
  return includeV1 ? 'all' : 'old';
}

export function describeReuse(where: string): Finding {
  return finding('crd-reused', `${where} makes something else from the text of this file, which would change with it`);
}
