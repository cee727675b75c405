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

/** SARIF 2.1.0, for code scanning. */
export function sarifReport({ files }: Report, action: Action): string {
  const pending = action === 'checked' ? files.filter(({ status }) => status === 'migrated') : [];
  const findings: Located[] = [
    ...groupFindings(files).flatMap((group) => group.findings),
    ...pending.map(({ path }) => ({ ...NEEDS_MIGRATING, path: shownPath(path) })),
  ];
  const codes = uniq(findings.map(({ code }) => code));
  const seen = new Map<string, number>();
  const results = findings.map((finding) => {
    const identity = identityOf(finding);
    seen.set(identity, (seen.get(identity) ?? 0) + 1);
    return {
      ...resultOf(finding),
      ruleIndex: codes.indexOf(finding.code),
      partialFingerprints: { 'crdMigrate/v1': `${identity}:${seen.get(identity)}` },
    };
  });
  const driver = { name: manifest.name, version: manifest.version, rules: codes.map(ruleOf) };
  return `${JSON.stringify({ $schema: 'https://json.schemastore.org/sarif-2.1.0.json', version: '2.1.0', runs: [{ tool: { driver }, results }] }, undefined, 2)}\n`;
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
  const explanation = explanationOf(code);
  return {
    id: code,
    ...(explanation && { fullDescription: { text: explanation.why }, help: { text: explanation.fix } }),
  };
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
  const region = line === undefined ? undefined : { startLine: line, startColumn: column };
  return {
    ruleId: code,
    level: severity,
    // In a message, brackets would make a link, and braces a placeholder.
    message: { text: message.replaceAll(/[[\]\\]/g, '\\$&').replaceAll(/[{}]/g, '$&$&') },
    locations:
      path === '' ? [] : [{ physicalLocation: { artifactLocation: { uri: uriOf(pathInRepository(path)) }, region } }],
    ...(allowed && { suppressions: [{ kind: 'external', justification: reason }] }),
    properties: { crd, versions: versions ?? (version && [version]), field, change, impact },
  };
}

function uriOf(path: string): string {
  return isAbsolute(path) ? pathToFileURL(path).href : path.split(sep).map(encodeURIComponent).join('/');
}
