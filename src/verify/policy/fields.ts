import { toField } from '../../json.js';
import { quoted } from '../../report/quoted.js';
import type { DeadRule, FieldChange, Keys, MergeStrategy, NewDefault } from '../changes.js';
import { ruleOnCelRule, ruleOnUndecided, ruleOnValue } from './checks.js';
import { ifMeant, shortText, type Ruling } from './wording.js';

export interface FieldPolicy {
  /** The severity of the three changes that a migration makes on purpose. */
  deliberateChange: 'warning' | 'error';
  /** Whether the user asked for undeclared fields to be dropped. */
  mayPrune: boolean;
  sampleCount: number;
  isMigration: boolean;
  breaking: boolean;
}

type ChangeOf<Kind> = Extract<FieldChange, { kind: Kind }>;

const IN_STORAGE_VERSION = "Make the storage version's schema keep it too: it prunes what any version writes.";
const NO_V1_FORM = 'is no longer enforced, since v1 has no form for it; an admission policy can take over';

export function ruleOnField(change: FieldChange, policy: FieldPolicy): Ruling {
  const name = change.field || 'the custom resource';
  switch (change.kind) {
    case 'value':
      return ruleOnValue(change, policy.isMigration);
    case 'undecided-rule':
      return ruleOnUndecided(change);
    case 'cel-rule':
      return ruleOnCelRule(change);
    case 'rule-cost':
      return change.isShown
        ? {
            code: 'value-refused',
            message: `${name} now rejects large values: the CEL rule "${shortText(change.rule)}" costs more on them than the API server allows`,
          }
        : {
            code: 'not-provable',
            message: `${name} may reject large values: the CEL rule "${shortText(change.rule)}" may cost more on them than the API server allows`,
          };
    case 'default-refused':
      return {
        code: 'value-refused',
        message: `custom resources without ${name} are now rejected: in its default, ${toField(change.rule.path) || 'it'} ${change.rule.message}`,
      };
    case 'apply-refused':
      return {
        code: 'value-refused',
        message: `server-side apply now rejects ${change.example === undefined ? 'custom resources with' : `${quoted(change.example)} in`} ${name}: ${change.cause}`,
      };
    case 'field-declared':
      return {
        code: 'field-declared',
        isWaived: true,
        message: `${name} is now declared${describeNewDefault(change)}, where any value was kept; a custom resource that holds something else there is now rejected, or loses it`,
      };
    case 'field-removed':
      return {
        code: 'field-removed',
        message: `${name} is removed from the API: its value is still stored, as ${change.isMapEntry ? 'an entry of a map' : 'an unknown field, and is no longer validated'}`,
      };
    case 'retyped-through':
      return {
        code: 'value-refused',
        message: `clients of ${change.version} break once ${change.through} has written ${name}: it is ${change.own} in ${change.version} and ${change.its} in ${change.through}, and no webhook converts it`,
      };
    case 'lost-through':
      return ruleOnLossThrough(change);
    case 'default':
      return {
        code: 'default-changed',
        advice: change.before === undefined ? ifMeant('default-changed') : undefined,
        message: describeDefault(name, change),
      };
    case 'null-not-defaulted':
      return { code: 'default-changed', message: `null in ${name} is now stored; it got the default` };
    case 'merge-strategy':
      return {
        code: 'merge-strategy-changed',
        message: `server-side apply now merges ${name} ${describeMerge(change.after)}, not ${describeMerge(change.before)}`,
      };
    case 'field-kept':
      return {
        code: 'field-kept',
        message: `${describeKeys(change.field, change.keys)} is ${change.keys === 'undeclared' ? 'now kept' : 'added'}${describeNewDefault(change)}`,
        isNoteworthy: change.newDefault?.inAtomic !== undefined,
      };
    case 'field-dropped':
      return ruleOnDroppedField(change, policy);
    case 'null-kept':
      return {
        code: 'field-kept',
        advice: ifMeant('field-kept'),
        message: `${name} is now nullable`,
      };
    case 'null-dropped':
      return {
        code: 'null-dropped',
        advice: change.byStorageVersion ? IN_STORAGE_VERSION : undefined,
        message: `null in ${name} is dropped${describeDropper(change)}; it was stored`,
      };
    case 'storage-type-mismatch':
      return {
        code: 'storage-type-mismatch',
        topic: 'storage',
        message: `a null or an object is dropped where the storage version declares another type and this version declares nothing, as in ${name}`,
      };
    case 'metadata-required-lost':
      return {
        code: 'metadata-rule-dropped',
        message: `custom resources no longer need .metadata.${change.names.join(' and ')}, since v1 has no form for that rule; an admission policy can take over`,
      };
    case 'metadata-rule-lost':
      return { code: 'metadata-rule-dropped', message: `the rule on ${name} ${NO_V1_FORM}` };
    case 'metadata-junctor-lost':
      return { code: 'metadata-rule-dropped', message: `the junctor on ${name} ${NO_V1_FORM}` };
    case 'list-keys-dropped':
      return {
        code: 'list-keys-dropped',
        message: `${name} is now a plain list: it was keyed by an optional field, which servers reject since 1.18`,
      };
    case 'object-type-added':
      return {
        code: 'object-type-added',
        severity: policy.deliberateChange,
        message: `${name} now rejects scalars and lists: it has properties, and got type: object`,
      };
    case 'quantity-widened':
      return {
        code: 'quantity-widened',
        severity: policy.deliberateChange,
        message: `${name} now accepts 2 as well as "2": as a quantity it became int-or-string`,
      };
    case 'fractions-refused':
      return {
        code: 'quantity-widened',
        severity: policy.deliberateChange,
        message: `${name} now rejects fractions such as 0.5: as you asked, it became int-or-string`,
      };
    case 'dead-rule-revived':
      return {
        code: 'dead-rule-changed',
        severity: policy.deliberateChange,
        message: `${name} now accepts values such as ${quoted(change.example)}, where ${describeDeadRule(change.rule)} rejected all`,
      };
  }
}

function ruleOnDroppedField(
  change: ChangeOf<'field-dropped'>,
  { mayPrune, sampleCount, breaking }: FieldPolicy,
): Ruling {
  if (mayPrune && change.isExpectedOfPruning) {
    return {
      code: 'pruning-enabled',
      isWaived: true,
      topic: 'pruning',
      message: `undeclared fields are now dropped, on read too, such as those under ${change.parent || 'the root'}; samples checked: ${sampleCount}`,
    };
  }
  if (breaking && change.wasDeclared && !change.byStorageVersion)
    return { code: 'field-removed', message: `${change.field} is dropped: the field is removed` };
  return {
    code: 'field-pruned',
    advice: change.byStorageVersion ? IN_STORAGE_VERSION : undefined,
    message: `${describeKeys(change.field, change.keys)} is dropped${change.wasDeclared && !change.byStorageVersion ? ': the field is removed' : describeDropper(change)}`,
  };
}

function describeNewDefault({ newDefault }: NewDefault): string {
  if (!newDefault) return '';
  const drift =
    newDefault.inAtomic &&
    `; ${newDefault.inAtomic} is atomic, so server-side apply and GitOps tools see a permanent difference from manifests that leave the field out`;
  return `, with the default ${quoted(newDefault.value)}${drift ?? ''}`;
}

function describeDefault(name: string, { before, after }: ChangeOf<'default'>): string {
  if (after === undefined) return `the default of ${name}, ${quoted(before)}, is removed`;
  return `${name} now defaults to ${quoted(after)}, ${before === undefined ? 'and had no default' : `not ${quoted(before)}`}`;
}

function ruleOnLossThrough({ field, through, loss }: ChangeOf<'lost-through'>): Ruling {
  const cause = `when a client of ${through} writes the custom resource back`;
  const advice = `Give ${through} the same field, or convert between the versions with a webhook.`;
  if (loss === 'default') return { code: 'default-changed', advice, message: `${field} gets another default ${cause}` };
  if (loss === 'null') return { code: 'null-dropped', advice, message: `null in ${field} is dropped ${cause}` };
  return { code: 'field-pruned', advice, message: `${describeKeys(field, loss)} is dropped ${cause}` };
}

function describeKeys(field: string, keys: Keys): string {
  if (keys === 'named') return field;
  return `${keys === 'map-keys' ? 'every field' : 'any undeclared field'} under ${field || 'the root'}`;
}

function describeDropper({ byStorageVersion }: { byStorageVersion: boolean }): string {
  return byStorageVersion ? " by the storage version's schema, which prunes for all versions" : '';
}

function describeMerge(strategy: MergeStrategy): string {
  if (strategy.by === 'keys') return `by ${strategy.keys.join(' and ')}`;
  return { set: 'as a set', whole: 'as a whole', resource: 'as a resource', default: 'in the default way' }[
    strategy.by
  ];
}

function describeDeadRule({ keyword, value }: DeadRule): string {
  return keyword === 'type' ? `type "${value}"` : `the pattern ${value}, which RE2 cannot compile,`;
}
