import { toField } from '../../json.js';
import type { DeadRule, FieldChange, Keys, MergeStrategy } from '../changes.js';
import { ifMeant, quoted, type Ruling } from './wording.js';

export interface FieldPolicy {
  /** The severity of the three changes that a migration makes on purpose. */
  deliberateChange: 'warning' | 'error';
  /** Whether the user asked for undeclared fields to be dropped. */
  mayPrune: boolean;
  sampleCount: number;
  isMigration: boolean;
}

type ChangeOf<Kind> = Extract<FieldChange, { kind: Kind }>;

const IN_STORAGE_VERSION = "Make the storage version's schema keep it too: it prunes what any version writes.";
const SEES_MORE = 'now sees other values';
const NO_V1_FORM = 'is no longer enforced, since v1 has no form for it; an admission policy can take over';

export function ruleOnField(change: FieldChange, policy: FieldPolicy): Ruling {
  const name = change.field || 'the object';
  switch (change.kind) {
    case 'value':
      return ruleOnValue(change, policy);
    case 'undecided-rule':
      return {
        code: 'not-provable',
        message: `${name} may ${change.direction === 'narrowed' ? 'refuse values that passed' : 'take more values'}: ${change.rule}, and no value was found that shows a difference`,
      };
    case 'cel-rule':
      return ruleOnCelRule(change);
    case 'rule-cost':
      return change.isShown
        ? {
            code: 'value-refused',
            message: `${name} now refuses large values: the rule "${change.rule}" costs more on them than the server allows`,
          }
        : {
            code: 'not-provable',
            message: `${name} may refuse large values: the rule "${change.rule}" may cost more on them than the server allows`,
          };
    case 'default-refused':
      return {
        code: 'value-refused',
        message: `objects without ${name} are now refused: in its default, ${toField(change.rule.path) || 'it'} ${change.rule.message}`,
      };
    case 'apply-refused':
      return {
        code: 'value-refused',
        message: `server-side apply now refuses ${change.example === undefined ? 'objects with' : `${quoted(change.example)} in`} ${name}: ${change.cause}`,
      };
    case 'field-declared':
      return {
        code: 'field-declared',
        isWaived: true,
        message: `${name} is now declared, where any value was kept; an object that holds something else there is now refused, or loses it`,
      };
    case 'lost-through':
      return ruleOnLossThrough(change);
    case 'default':
      return {
        code: 'default-changed',
        advice: change.before === undefined ? ifMeant('default-changed') : undefined,
        message: `${name} now defaults to ${quoted(change.after)}, not ${quoted(change.before)}`,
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
        message: `${describeKeys(change.field, change.keys)} is now stored; it was dropped`,
      };
    case 'field-dropped':
      return ruleOnDroppedField(change, policy);
    case 'null-kept':
      return {
        code: 'field-kept',
        advice: ifMeant('field-kept'),
        message: `null in ${name} is now stored; it was dropped`,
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
        message: `objects no longer need .metadata.${change.names.join(' and ')}, since v1 has no form for that rule; an admission policy can take over`,
      };
    case 'metadata-rule-lost':
      return { code: 'metadata-rule-dropped', message: `the rule on ${name} ${NO_V1_FORM}` };
    case 'metadata-junctor-lost':
      return { code: 'metadata-rule-dropped', message: `the junctor on ${name} ${NO_V1_FORM}` };
    case 'list-keys-dropped':
      return {
        code: 'list-keys-dropped',
        message: `${name} is now a plain list: it was keyed by an optional field, which servers refuse since 1.18`,
      };
    case 'object-type-added':
      return {
        code: 'object-type-added',
        severity: policy.deliberateChange,
        message: `${name} now refuses scalars and lists: it has properties, and got type: object`,
      };
    case 'quantity-widened':
      return {
        code: 'quantity-widened',
        severity: policy.deliberateChange,
        message: `${name} now takes 2 as well as "2": as a quantity it became int-or-string`,
      };
    case 'fractions-refused':
      return {
        code: 'quantity-widened',
        severity: policy.deliberateChange,
        message: `${name} now refuses fractions such as 0.5: as you asked, it became int-or-string`,
      };
    case 'dead-rule-revived':
      return {
        code: 'dead-rule-changed',
        severity: policy.deliberateChange,
        message: `${name} now takes values such as ${quoted(change.example)}, where ${describeDeadRule(change.rule)} refused all`,
      };
  }
}

function ruleOnValue({ field, direction, example, holdsNull, rule }: ChangeOf<'value'>, policy: FieldPolicy): Ruling {
  const name = field || 'the object';
  const value = field ? quoted(example) : 'some content';
  const subject = rule.path.length > 0 ? field + toField(rule.path) : 'it';
  const cause = `${subject} ${rule.message}`;
  if (direction === 'narrowed') return { code: 'value-refused', message: `${name} now refuses ${value}: ${cause}` };
  if (holdsNull) return { code: 'null-accepted', message: `${name} now stores ${value}; before, ${cause}` };
  const advice = policy.isMigration ? undefined : ifMeant('value-accepted');
  return { code: 'value-accepted', advice, message: `${name} now takes ${value}; before, ${cause}` };
}

function ruleOnCelRule({
  field,
  direction,
  rule,
  counterparts,
  isKept,
  isTransition,
  isShown,
}: ChangeOf<'cel-rule'>): Ruling {
  const name = field || 'the object';
  const what = isTransition ? 'updates' : 'values';
  const others = counterparts.map((each) => `"${each}"`).join(' and ');
  if (direction === 'widened') {
    const fate = isKept ? SEES_MORE : others ? `gave way to ${others}` : 'is gone';
    const message = `${name} ${isShown ? 'now takes' : 'may take'} more ${what}: the rule "${rule}" ${fate}`;
    return { code: 'value-accepted', advice: ifMeant('value-accepted'), message };
  }
  if (isShown) return { code: 'value-refused', message: `${name} now refuses ${what} that break the rule "${rule}"` };
  const origin = isKept ? SEES_MORE : others ? `took the place of ${others}` : 'is new';
  const message = `${name} may refuse ${what} that passed: the rule "${rule}" ${origin}, and neither a proof nor a witness was found`;
  return { code: 'not-provable', message };
}

function ruleOnDroppedField(change: ChangeOf<'field-dropped'>, { mayPrune, sampleCount }: FieldPolicy): Ruling {
  if (mayPrune && change.isExpectedOfPruning) {
    return {
      code: 'pruning-enabled',
      isWaived: true,
      topic: 'pruning',
      message: `undeclared fields are now dropped, on read too, such as those under ${change.parent || 'the root'}; samples checked: ${sampleCount}`,
    };
  }
  return {
    code: 'field-pruned',
    advice: change.byStorageVersion ? IN_STORAGE_VERSION : undefined,
    message: `${describeKeys(change.field, change.keys)} is dropped${describeDropper(change)}`,
  };
}

function ruleOnLossThrough({ field, through, loss }: ChangeOf<'lost-through'>): Ruling {
  const cause = `when a client of ${through} writes the object back`;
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
  return byStorageVersion ? " by the storage version's schema" : '';
}

function describeMerge(strategy: MergeStrategy): string {
  if (strategy.by === 'keys') return `by ${strategy.keys.join(' and ')}`;
  return { set: 'as a set', whole: 'as a whole', default: 'in the default way' }[strategy.by];
}

function describeDeadRule({ keyword, value }: DeadRule): string {
  return keyword === 'type' ? `type "${value}"` : `the pattern ${value}, which RE2 cannot compile,`;
}
