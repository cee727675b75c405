import { offsetOf } from './document/edited.js';
import { describeFailure, migrateDocument, type CrdChange } from './document/migrate-document.js';
import { findCrds } from './document/crd-places.js';
import { readFile, type FileHints, type ReadFile } from './document/read-file.js';
import { applyAllowances, finding, hasErrors, type Finding, type Observation } from './findings/finding.js';
import { objectAt, type Json, type JsonObject } from './json.js';
import { checkSize } from './limits.js';
import { migrateOptions, toSettings, UsageError, type MigrateOptions, type Settings } from './options.js';
import { replaceDocuments, type SourceDocument } from './yaml/documents.js';
import { shadowedEntries } from './yaml/tree.js';

export type MigrateResult =
  | { status: 'migrated' | 'unchanged'; text: string; findings: Finding[] }
  | { status: 'blocked'; text?: undefined; findings: Finding[] };

export type MigrateCrdResult =
  | { status: 'migrated' | 'unchanged'; crd: JsonObject; findings: Finding[] }
  | { status: 'blocked'; crd?: undefined; findings: Finding[] };

export interface TextOutcome {
  /** The result, which an error among the findings forbids using. */
  text: string;
  findings: Finding[];
  crds: CrdChange[];
  /** The lines on which the CRDs that were dealt with give their API version. */
  crdLines: number[];
}

/** Migrates every CRD in a YAML or JSON text, and keeps the rest of the text as it is. */
export function migrate(text: string, options: MigrateOptions = {}): MigrateResult {
  if (typeof text !== 'string') throw new UsageError('migrate takes text; migrateCrd takes an object');
  return toResult(text, migrateText(text, toSettings(options, migrateOptions)));
}

/** Migrates a CRD that is already parsed. Findings have no lines. */
export function migrateCrd(crd: object, options: MigrateOptions = {}): MigrateCrdResult {
  const settings = toSettings(options, migrateOptions);
  const given = crd as Json;
  const tooLarge = sizeFinding(given);
  if (tooLarge) return { status: 'blocked', findings: [tooLarge] };
  if (findCrds(given).length === 0) {
    return {
      status: 'blocked',
      findings: [finding('invalid-crd', 'this is no CustomResourceDefinition of apiextensions.k8s.io')],
    };
  }
  const { observations, value } = migrateDocument(given, settings, (edited) => edited.value);
  const findings = applyAllowances(observations.map(withoutPlace), settings.allow);
  if (hasErrors(findings)) return { status: 'blocked', findings };
  // A fresh copy, in which no two versions share a schema.
  return {
    status: value === undefined ? 'unchanged' : 'migrated',
    crd: objectAt(JSON.parse(JSON.stringify(value ?? given)) as Json),
    findings,
  };
}

/** A value that the caller parsed has met none of the limits yet. */
export function sizeFinding(value: Json): Finding | undefined {
  try {
    checkSize(value);
    return undefined;
  } catch (error) {
    return withoutPlace(describeFailure(error));
  }
}

export function toResult(original: string, { text, findings }: Pick<TextOutcome, 'text' | 'findings'>): MigrateResult {
  if (hasErrors(findings)) return { status: 'blocked', findings };
  return { status: text === original ? 'unchanged' : 'migrated', text, findings };
}

/** Read, transform, print, read again, verify. */
export function migrateText(original: string, settings: Settings, hints?: FileHints): TextOutcome {
  const file = readFile(original, hints);
  const outcome: TextOutcome = {
    text: original,
    findings: [...file.findings],
    crds: [],
    crdLines: [],
  };
  const replacements: [SourceDocument, string][] = [];
  for (const document of file.documents) {
    const { observations, crds } = migrateDocument(document.root.value, settings, (edited) => {
      const printed = edited.print(document, file.revive);
      replacements.push([document, printed.text]);
      return printed.value;
    });
    const isEdited = replacements.at(-1)?.[0] === document;
    outcome.findings = outcome.findings.concat(
      locate(observations, document, file),
      isEdited && !file.revive ? duplicateKeys(document, file) : [],
    );
    outcome.crds.push(...crds);
    for (const place of findCrds(document.root.value)) {
      outcome.crdLines.push(file.position(offsetOf(document, place.toDocument(['apiVersion']) ?? [])).line);
    }
  }
  const restored = replacements.length > 0 ? file.restore(replaceDocuments(file.text, replacements)) : original;
  if (typeof restored === 'number') {
    const message =
      'the migration would remove a field that holds a template action; write its value out and run again';
    // Any other finding took the masked action for a real value.
    outcome.findings = [...file.findings, finding('template-blocked', message, file.position(restored))];
  }
  return {
    ...outcome,
    text: typeof restored === 'string' ? restored : original,
    findings: sortFindings(applyAllowances(outcome.findings, settings.allow)),
  };
}

export function locate(
  observations: readonly Observation[],
  document: SourceDocument,
  file: Pick<ReadFile, 'position'>,
): Finding[] {
  return observations.map((observation) => ({
    ...withoutPlace(observation),
    ...file.position(offsetOf(document, observation.at)),
  }));
}

export function withoutPlace({ at: _at, ...rest }: Observation): Finding {
  return rest;
}

export function sortFindings(findings: readonly Finding[]): Finding[] {
  return findings.toSorted((a, b) => (a.line ?? 0) - (b.line ?? 0) || (a.column ?? 0) - (b.column ?? 0));
}

function duplicateKeys({ root, start }: SourceDocument, file: ReadFile): Finding[] {
  return shadowedEntries(root).map((entry) =>
    finding(
      'duplicate-key',
      `removed this "${entry.key}", which a later one overrides; check that the later one is right`,
      file.position(start + entry.start),
    ),
  );
}
