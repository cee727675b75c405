import { hash } from 'node:crypto';
import { isAbsolute, sep } from 'node:path';
import { pathToFileURL } from 'node:url';
import uniq from 'lodash/uniq.js';
import manifest from '../../../package.json' with { type: 'json' };
import { explanationOf } from '../codes.js';
import type { Report } from '../results.js';
import { groupFindings, pathInRepository, shownPath, type Action, type Located } from './summary.js';

const NEEDS_MIGRATING = {
  code: 'needs-migrating',
  severity: 'error',
  message: 'this file needs migrating to v1: run crd-migrate --write',
} as const;

/** GitHub rejects a file with more. */
const MOST_RESULTS = 25_000;

/** SARIF 2.1.0, for code scanning. */
export function sarifReport({ files }: Report, action: Action): string {
  const pending = action === 'checked' ? files.filter(({ status }) => status === 'migrated') : [];
  // GitHub rejects a result with no location, so one about the whole run goes to the first file.
  const firstPath = files.find(({ path }) => path !== '')?.path ?? '.';
  const findings = withinLimit([
    ...pending.map(({ path }) => ({ ...NEEDS_MIGRATING, path: shownPath(path) })),
    ...groupFindings(files).flatMap((group) => group.findings),
  ]).map((finding) => ({ ...finding, path: finding.path || firstPath }));
  const codes = uniq(findings.map(({ code }) => code));
  const seen = new Map<string, number>();
  const results = findings.map((finding) => {
    const identity = identityOf(finding);
    seen.set(identity, (seen.get(identity) ?? 0) + 1);
    const fingerprint = `${identity}:${seen.get(identity)}`;
    return {
      ...resultOf(finding),
      ruleIndex: codes.indexOf(finding.code),
      partialFingerprints: { 'crdMigrate/v1': fingerprint, primaryLocationLineHash: fingerprint },
    };
  });
  const driver = { name: manifest.name, version: manifest.version, rules: codes.map(ruleOf) };
  return `${JSON.stringify({ $schema: 'https://json.schemastore.org/sarif-2.1.0.json', version: '2.1.0', runs: [{ tool: { driver }, results }] }, undefined, 2)}\n`;
}

/** The gravest come first, and the last result stands for all that are left out. */
function withinLimit(findings: Located[]): Located[] {
  const last = findings[MOST_RESULTS - 1];
  if (!last || findings.length === MOST_RESULTS) return findings;
  const message = `${last.message} (and ${findings.length - MOST_RESULTS} more findings, which --format json lists)`;
  return [...findings.slice(0, MOST_RESULTS - 1), { ...last, message }];
}

/** It stays the same when lines move, and for a change also when its message is reworded. */
function identityOf({ path, code, crd, version, field, change, message }: Located): string {
  const parts = [
    pathInRepository(path),
    code,
    crd,
    field ?? version,
    change ?? message.replaceAll(/\bline \d+|:\d+/g, ''),
  ];
  return hash('sha256', JSON.stringify(parts)).slice(0, 32);
}

function ruleOf(code: string): object {
  const title = code.replaceAll('-', ' ');
  const { why = title, fix = title } = explanationOf(code) ?? {};
  return { id: code, shortDescription: { text: title }, fullDescription: { text: why }, help: { text: fix } };
}

function resultOf({
  code,
  severity,
  message,
  path,
  line,
  column,
  allowed,
  reason,
  crd,
  version,
  versions,
  field,
  change,
  impact,
}: Located): object {
  const region = { startLine: line ?? 1, startColumn: column };
  return {
    ruleId: code,
    // GitHub ignores suppressions, and would raise an alert for an accepted change.
    level: allowed ? 'note' : severity,
    // In a message, brackets would make a link, and braces a placeholder.
    message: { text: message.replaceAll(/[[\]\\]/g, '\\$&').replaceAll(/[{}]/g, '$&$&') },
    locations: [{ physicalLocation: { artifactLocation: { uri: uriOf(pathInRepository(path)) }, region } }],
    ...(allowed && { suppressions: [{ kind: 'external', justification: reason }] }),
    properties: { crd, versions: versions ?? (version && [version]), field, change, impact },
  };
}

function uriOf(path: string): string {
  return isAbsolute(path) ? pathToFileURL(path).href : path.split(sep).map(encodeURIComponent).join('/');
}
