import { existsSync, statSync } from 'node:fs';
import { relative } from 'node:path';
import { applyAllowances, hasErrors, type Finding } from '../findings/finding.js';
import { sortFindings } from '../migrate.js';
import { UsageError, type Settings } from '../options.js';
import { crdsOf, describeMissing, pairByName, verifyPair, type FoundCrd, type FoundCrds } from '../verify.js';
import type { FileResult } from './deliver.js';
import { readText } from './encoding.js';
import { findFiles } from './find-files.js';
import type { PathsResult } from './migrate-paths.js';
import { scanFiles, type ScannedFile } from './scan.js';

/** A file on one side of a comparison. Files with the same `key` are compared first. */
export interface Side {
  key: string;
  path: string;
  read(): FoundCrds;
}

type InFile = FoundCrd & { path: string };

/** Compares the CRDs in two files or folders. */
export function verifyPaths(
  before: string,
  after: string,
  settings: Settings,
  exclude: readonly string[],
): PathsResult {
  const areFiles = [before, after].every((path) => existsSync(path) && !statSync(path).isDirectory());
  const sides = (top: string): Side[] =>
    crdFiles([top], exclude).map((file) => onDisk(file, areFiles ? '' : relative(top, file.path)));
  const result = compare(sides(before), sides(after), settings, areFiles);
  if (!result.hadCrds && !result.files.some(({ status }) => status === 'blocked'))
    throw new UsageError(`there is no CRD in ${before}`);
  return { version: 1, files: result.files };
}

function crdFiles(paths: readonly string[], exclude: readonly string[]): ScannedFile[] {
  return scanFiles(findFiles(paths, exclude)).filter(isCrdFile);
}

export function isCrdFile({ mayHoldCrd, error }: ScannedFile): boolean {
  return mayHoldCrd || error !== undefined;
}

export function onDisk({ path, hints, error }: ScannedFile, key: string): Side {
  const read = (): FoundCrds => {
    const source = error ?? readText(path);
    return 'text' in source ? crdsOf(source.text, hints) : { crds: [], findings: [source] };
  };
  return { key, path, read };
}

export function compare(
  before: Side[],
  after: Side[],
  settings: Settings,
  anyName: boolean,
): { files: FileResult[]; hadCrds: boolean } {
  const findings = new Map<string, Finding[]>();
  const add = (path: string, found: Finding[]): void =>
    void findings.set(path, [...(findings.get(path) ?? []), ...found]);
  const load = (side: Side | undefined): InFile[] | undefined => {
    const read = side?.read();
    if (side && read?.findings.length) add(side.path, read.findings);
    return read && hasErrors(read.findings)
      ? undefined
      : (read?.crds.map((crd) => ({ ...crd, path: side?.path ?? '' })) ?? []);
  };
  const [oldSides, newSides] = [before, after].map((sides) => new Map(sides.map((side) => [side.key, side])));
  const [gone, added]: [InFile[], InFile[]] = [[], []];
  let hadCrds = false;
  // File by file first, so that only the CRDs that moved are held in memory.
  for (const key of new Set([...after, ...before].map((side) => side.key))) {
    const [was, is] = [load(oldSides?.get(key)), load(newSides?.get(key))];
    if (!was || !is) continue;
    hadCrds ||= was.length > 0;
    const paired = pairByName(was, is, anyName && was.length === 1 && is.length === 1);
    for (const [a, b] of paired.pairs) add(b.path, verifyPair(a, b, settings));
    gone.push(...paired.gone);
    added.push(...paired.added);
  }
  const moved = pairByName(gone, added);
  for (const [a, b] of moved.pairs) add(b.path, verifyPair(a, b, settings));
  for (const crd of moved.gone) add(crd.path, [describeMissing(crd)]);
  for (const crd of moved.added) add(crd.path, verifyPair(undefined, crd, settings));

  const files = [...findings].map(([path, found]): FileResult => {
    const allowed = sortFindings(applyAllowances(found, settings.allow));
    return { path, status: hasErrors(allowed) ? 'blocked' : 'verified', findings: allowed };
  });
  return { files, hadCrds };
}
