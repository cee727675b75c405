import { existsSync } from 'node:fs';
import groupBy from 'lodash/groupBy.js';
import uniq from 'lodash/uniq.js';
import { remove, set } from '../../transforms/core/contract.js';
import { UsageError } from '../errors.js';
import { encode, hashOf } from '../files/encoding.js';
import { realPath } from '../files/paths.js';
import { readText } from '../files/read.js';
import { WriteError } from '../files/work-files.js';
import { writeTogether } from '../files/write.js';
import { isSameJson, listAt, type Json } from '../json.js';
import { exceptionFor, type Exception } from '../report/allowance.js';
import { canBeAllowed, type Finding } from '../report/finding.js';
import { counted } from '../report/counted.js';
import { shownPath } from '../report/formats/summary.js';
import type { Report } from '../report/results.js';
import { readDocuments, replaceDocuments } from '../yaml/documents.js';
import { EditedValue } from '../yaml/edited.js';
import { fileToWrite } from './config.js';

const NEW_FILE = 'version: 1\n';

/** Adds an exception for each failure to the settings file, removes those that have `shipped`, and says so. Undefined where nothing changes. */
export async function acceptFailures(
  { files }: Report,
  reason: string,
  named: string | undefined,
  shipped: readonly Exception[],
): Promise<string | undefined> {
  const failures = files
    .flatMap(({ findings }) => findings)
    .filter(({ severity, change, code }) => severity === 'error' && change && canBeAllowed(code));
  const entries = exceptionsFor(failures).map((entry) => ({ ...entry, reason }));
  if (entries.length + shipped.length === 0) return undefined;

  const path = fileToWrite(named);
  const source = existsSync(path) ? readText({ path }) : { text: NEW_FILE, encoding: 'utf-8', bytes: undefined };
  if (!('text' in source)) throw new UsageError(`${path}: ${source.message}`);
  const bytes = encode(
    withEntries(withoutEntries(source.text, shipped), entries as unknown as Json[]),
    source.encoding,
  );
  try {
    await writeTogether([
      { target: realPath(path), bytes, expected: source.bytes && hashOf(source.bytes), isNew: !source.bytes },
    ]);
  } catch (error) {
    throw error instanceof WriteError ? new UsageError(`${path}: ${error.message}`) : error;
  }
  const removed = shipped.length > 0 ? `, and removed ${shipped.length} that the release already had` : '';
  return `Added ${counted(entries.length, 'exception')} to ${shownPath(path)}${removed}. Commit that with the change.`;
}

/** One for each change, with the CRDs that share it. */
function exceptionsFor(failures: readonly Finding[]): Exception[] {
  // A change to a whole version is that version's own.
  const alike = groupBy(failures, ({ code, field, version, change }) =>
    JSON.stringify([code, field ?? version, change]),
  );
  return Object.values(alike).flatMap((group) => {
    const crds = uniq(group.flatMap(({ crd }) => crd ?? [])).toSorted();
    const versions = uniq(group.flatMap((each) => each.versions ?? each.version ?? []));
    const [crd, several] = crds.length > 1 ? [undefined, crds] : [crds[0], undefined];
    return group
      .slice(0, 1)
      .map((first) =>
        exceptionFor({ ...first, crd, crds: several, versions: versions.length > 1 ? versions : undefined }),
      );
  });
}

/** The rest of the text stays as it is. */
function withEntries(text: string, entries: readonly Json[]): string {
  const [document] = readDocuments(text, 'kustomize');
  if (!document || entries.length === 0) return text;
  const edited = new EditedValue(document.root.value);
  const count = listAt(document.root.value, 'allow').length;
  if (count === 0) edited.apply(set(['allow'], [...entries]));
  else for (const [index, entry] of entries.entries()) edited.apply(set(['allow', count + index], entry));
  return replaceDocuments(text, [[document, edited.print(document).text]]);
}

function withoutEntries(text: string, entries: readonly Exception[]): string {
  const [document] = readDocuments(text, 'kustomize');
  if (!document || entries.length === 0) return text;
  const edited = new EditedValue(document.root.value);
  for (const [index, written] of [...listAt(document.root.value, 'allow').entries()].toReversed())
    if (entries.some((entry) => isSameJson(entry as Json, written))) edited.apply(remove(['allow', index]));
  return replaceDocuments(text, [[document, edited.print(document).text]]);
}
