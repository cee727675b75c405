import type { Mode } from '../../../transforms/core/contract.js';
import { observe, type Observation } from '../../findings/finding.js';
import type { Change, FieldChange } from '../changes.js';
import { ruleOnDefinition } from './definition.js';
import { ruleOnField, type FieldPolicy } from './fields.js';
import { judgeSample } from './samples.js';
import type { Ruling } from './wording.js';

/** What each mode lets pass. */
const POLICIES: Record<Mode, Omit<FieldPolicy, 'sampleCount' | 'isMigration'>> = {
  default: { deliberateChange: 'warning', mayPrune: false },
  exact: { deliberateChange: 'error', mayPrune: false },
  prune: { deliberateChange: 'warning', mayPrune: true },
};

/** Gives each change its code and message, and a severity where the mode overrides the code's usual one. */
export function judgeChanges(
  changes: readonly Change[],
  { mode, sampleCount, isMigration }: { mode: Mode; sampleCount: number; isMigration: boolean },
): Observation[] {
  const policy = { ...POLICIES[mode], sampleCount, isMigration };
  const observations: Observation[] = [];
  const told = new Set<string>();
  for (const change of changes) {
    if (change.about === 'sample') {
      observations.push(judgeSample(change));
    } else if (change.about === 'definition') {
      const { code, message, severity, advice } = ruleOnDefinition(change, isMigration);
      observations.push(observe(code, change.at, message, { severity, advice, version: change.version }));
    } else {
      const ruling = ruleOnField(change, policy);
      const topic = `${change.version} ${change.kind}`;
      if (ruling.isOncePerVersion && told.has(topic)) continue;
      if (ruling.isOncePerVersion) told.add(topic);
      observations.push(withWitness(change, ruling));
    }
  }
  return observations;
}

function withWitness(
  { at, version, field, findWitness }: FieldChange,
  { code, message, severity, advice }: Ruling,
): Observation {
  const details = { severity, advice, version, field: field || '.' };
  const found = findWitness?.();
  if (typeof found !== 'string') return observe(code, at, message, { ...details, ...found });
  const cause = found === 'not-served' ? `, since ${version} is not served` : '';
  return observe(code, at, `${message} (no witness could be built${cause})`, details);
}
