import uniqBy from 'lodash/uniqBy.js';
import type { Finding } from '../../findings/finding.js';
import type { Source } from '../../migrate/source.js';
import { callsGenerator, findGenerators } from './generators.js';
import type { LeftoversContext } from './leftovers-context.js';
import { Lines } from './lines.js';
import { findOldCalls } from './old-calls.js';
import { findRemovedObjects } from './removed-objects.js';
import { describeUnclaimed, unclaimedCrds } from './unclaimed-crds.js';

export function mayHaveLeftovers(text: string): boolean {
  return /v1beta1|trivialVersions|CRD_OPTIONS/i.test(text) || callsGenerator(text);
}

/** What a person still has to do in a text, beside what its source has dealt with. */
export function findLeftovers(
  text: string,
  { kind, hasCurrentGenerator = false }: LeftoversContext,
  { claimedLines, isFallback }: Pick<Source, 'claimedLines' | 'isFallback'>,
): Finding[] {
  if (kind === 'binary' || !mayHaveLeftovers(text)) return [];
  const lines = new Lines(text);
  const crds = unclaimedCrds(text, kind, claimedLines).filter(({ isV1beta1 }) => isV1beta1);
  const embedded = crds.map((crd) => describeUnclaimed(crd, kind));
  const isRun = kind === 'manifest' || kind === 'code';
  const uses = [...(isRun ? findOldCalls(lines) : []), ...(kind === 'manifest' ? findRemovedObjects(lines) : [])];
  const linesOfCrds = new Set(embedded.map(({ line }) => line));
  const findings = [
    ...embedded,
    ...uses.filter(({ line = 0 }) => !linesOfCrds.has(line) && !isFallback?.(line)),
    ...(isRun ? findGenerators(lines, hasCurrentGenerator) : []),
  ];
  return uniqBy(findings, ({ code, line }) => `${code} ${line}`);
}
