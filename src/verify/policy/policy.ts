import type { Mode } from '../../../transforms/core/contract.js';
import { observe, type Impact, type Observation } from '../../report/finding.js';
import type { Change, FieldChange } from '../changes.js';
import { textOfDefinitionChange, textOfFieldChange } from './change-text.js';
import { ruleOnDefinition } from './definition.js';
import { ruleOnField, type FieldPolicy } from './fields.js';
import { hasNoEffect, impactOf } from './impact.js';
import { judgeSample } from './samples.js';
import { CounterexampleRoom } from './counterexample-room.js';
import type { Ruling } from './wording.js';

export interface Policy {
  mode: Mode;
  /** Whether what is proven harmless to users passes. Otherwise every difference fails. */
  breaking: boolean;
  /** Whether the second CRD has to get into a cluster that has the first. */
  isUpdate: boolean;
  sampleCount: number;
  isMigration: boolean;
}

/** What each mode lets pass. */
const MODES: Record<Mode, Pick<FieldPolicy, 'deliberateChange' | 'mayPrune'>> = {
  default: { deliberateChange: 'warning', mayPrune: false },
  exact: { deliberateChange: 'error', mayPrune: false },
  prune: { deliberateChange: 'warning', mayPrune: true },
};

/** Gives each change its code, message and impact, and a severity where the policy overrides the code's usual one. */
export function judgeChanges(changes: readonly Change[], policy: Policy): Observation[] {
  const observations: Observation[] = [];
  const told = new Set<string>();
  const room = new CounterexampleRoom();
  for (const change of changes) {
    const impact = impactOf(change);
    if (change.about === 'sample') {
      observations.push({ ...judgeSample(change), ...(impact && { impact }) });
      continue;
    }
    if (policy.breaking && change.about === 'field' && hasNoEffect(change)) continue;
    // A migration is about what a CRD does, and not about how it gets into a cluster.
    if (!policy.isUpdate && change.kind === 'update-refused') continue;
    const usual =
      change.about === 'definition'
        ? ruleOnDefinition(change, policy.isMigration)
        : ruleOnField(change, { ...MODES[policy.mode], ...policy });
    const ruling = policy.breaking ? asBreakingCheck(change, usual, impact) : { ...usual, impact };
    const topic = `${change.version} ${ruling.topic}`;
    if (ruling.topic !== undefined && told.has(topic)) continue;
    told.add(topic);

    const { code, message, severity, advice } = ruling;
    const details = {
      severity,
      advice,
      impact: ruling.impact,
      version: change.version,
      change: change.about === 'field' ? textOfFieldChange(change) : textOfDefinitionChange(change),
    };
    observations.push(
      change.about === 'field'
        ? withCounterexample(change, ruling, details, room)
        : observe(code, change.at, message, details),
    );
  }
  return observations;
}

/** The ruling of `--breaking`. */
function asBreakingCheck(change: Change, usual: Ruling, impact: Impact | undefined): Ruling {
  if (usual.isWaived) return { ...usual, impact };
  if (change.about === 'definition' && change.kind === 'scale-subresource' && !change.before) {
    const message = `${usual.message}, so a custom resource whose replicas are negative or too large for 32 bits is now rejected`;
    return { ...usual, impact, message, severity: 'warning', advice: undefined };
  }
  const ifCompatible = usual.isNoteworthy ? 'warning' : 'note';
  return { ...usual, impact, severity: impact === 'compatible' ? ifCompatible : 'error', advice: undefined };
}

function withCounterexample(
  change: FieldChange,
  { code, message }: Ruling,
  details: Partial<Observation>,
  room: CounterexampleRoom,
): Observation {
  const { at, version, findCounterexample } = change;
  const located = { ...details, field: change.field || '.' };
  const found = findCounterexample && room.take(code, findCounterexample);
  if (typeof found !== 'string') return observe(code, at, message, { ...located, ...found });
  const cause = found === 'not-served' ? `, since ${version} is not served` : '';
  return observe(code, at, `${message} (no counterexample could be built${cause})`, located);
}
