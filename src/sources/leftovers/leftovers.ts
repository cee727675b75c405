import uniqBy from 'lodash/uniqBy.js';
import type { Source } from '../../migrate/source.js';
import type { Finding } from '../../report/finding.js';
import { STORED_RELEASE } from '../release/stored-release.js';
import { callsGenerator, findGenerators } from './generators.js';
import type { LeftoversContext } from './leftovers-context.js';
import { Lines } from './lines.js';
import { findOldCalls } from './old-calls.js';
import { findOldFieldPaths, mayReadOldPath } from './old-field-paths.js';
import { findPackedCrds, mayHavePackedData } from './packed-data.js';
import { findRemovedObjects } from './removed-objects.js';
import { describeUnclaimed, unclaimedCrds } from './unclaimed-crds.js';

export function mayHaveLeftovers(text: string): boolean {
  return (
    /v1beta1|trivialVersions|CRD_OPTIONS/i.test(text) ||
    callsGenerator(text) ||
    mayHavePackedData(text) ||
    mayReadOldPath(text)
  );
}

/** What a person still has to do in a text, beside what its source has dealt with. */
export function findLeftovers(
  text: string,
  context: LeftoversContext,
  { claimedLines, isFallback }: Pick<Source, 'claimedLines' | 'isFallback'>,
): Finding[] {
  const { kind, hasCurrentGenerator = false, isVendored = false } = context;
  if (kind === 'binary' || !mayHaveLeftovers(text)) return [];
  const lines = new Lines(text);
  const crds = unclaimedCrds(text, kind, claimedLines).filter(({ isV1beta1 }) => isV1beta1);
  const embedded = crds.map((crd) => describeUnclaimed(crd, kind));
  const isRun = kind === 'manifest' || kind === 'code';
  const linesOfCrds = new Set([...claimedLines, ...embedded.map(({ line }) => line)]);
  const isDealtWith = (line = 0): boolean => linesOfCrds.has(line) || isFallback?.(line) === true;
  const findings = [
    ...embedded,
    ...(isRun && !STORED_RELEASE.test(text) ? findPackedCrds(lines) : []),
    ...((isRun || kind === 'lock') && !isVendored ? findOldCalls(lines, kind, isDealtWith) : []),
    ...(isRun && !isVendored ? findOldFieldPaths(lines, context) : []),
    ...(kind === 'manifest' ? findRemovedObjects(lines).filter(({ line = 0 }) => !isFallback?.(line)) : []),
    ...(isRun ? findGenerators(lines, hasCurrentGenerator) : []),
  ];
  return uniqBy(findings, ({ code, line }) => `${code} ${line}`);
}
