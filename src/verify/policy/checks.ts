import { listAt, type Json } from '../../json.js';
import { quoted } from '../../report/quoted.js';
import type { FieldChange } from '../changes.js';
import { membersOnlyIn } from './change-text.js';
import { ifMeant, shortText, type Ruling } from './wording.js';

type ChangeOf<Kind> = Extract<FieldChange, { kind: Kind }>;

const MOST_MEMBERS = 6;
const BOUNDS = /^(min|max)(imum|Length|Items|Properties)$|^multipleOf$/;
const SEES_MORE = 'now sees other values';

export function ruleOnValue(change: ChangeOf<'value'>, isMigration: boolean): Ruling {
  const { field, direction, example, holdsNull, check } = change;
  const name = field || 'the custom resource';
  const value = field ? quoted(example) : 'some content';
  if (check.firstRelease)
    return {
      code: 'value-refused',
      message: `from Kubernetes 1.${check.firstRelease} on, ${name} now rejects ${value}: it ${check.message}`,
    };
  if (direction === 'narrowed')
    return {
      code: 'value-refused',
      message: inOwnWords(change) ?? `${name} now rejects ${value}: it ${check.message}`,
    };
  if (holdsNull) return { code: 'null-accepted', message: `${name} now stores ${value}; before, it ${check.message}` };
  const message = inOwnWords(change) ?? `${name} now accepts ${value}; before, it ${check.message}`;
  return { code: 'value-accepted', advice: isMigration ? undefined : ifMeant('value-accepted'), message };
}

/** As the one who made the edit would put it. */
function inOwnWords({ field, direction, check }: ChangeOf<'value'>): string | undefined {
  const { key, before, after } = check.setting;
  const name = field || 'the custom resource';
  const isNarrowed = direction === 'narrowed';
  if (check.nowSees.length > 0 || check.qualifiers.length > 0) return undefined;
  if (check.name !== undefined) return `${field}.${check.name} is ${isNarrowed ? 'now' : 'no longer'} required`;
  if (BOUNDS.test(key) && before !== after) {
    if (after === undefined) return `${name} no longer has ${key} ${quoted(before)}`;
    return `${name} now has ${key} ${quoted(after)}, and had ${before === undefined ? 'none' : quoted(before)}`;
  }
  if (key !== 'enum') return undefined;
  if (before === undefined) return `${name} now accepts only ${members(listAt(after))}`;
  if (after === undefined) return `${name} is no longer limited to ${members(listAt(before))}`;
  const changed = isNarrowed ? membersOnlyIn(before, after) : membersOnlyIn(after, before);
  return changed.length > 0
    ? `${name} ${isNarrowed ? 'no longer accepts' : 'now also accepts'} ${members(changed)}`
    : undefined;
}

function members(all: readonly Json[]): string {
  const more = all.length > MOST_MEMBERS ? ` and ${all.length - MOST_MEMBERS} more` : '';
  return all.slice(0, MOST_MEMBERS).map(quoted).join(', ') + more;
}

export function ruleOnUndecided({ field, direction, check }: ChangeOf<'undecided-rule'>): Ruling {
  const risk = direction === 'narrowed' ? 'reject values that passed: now' : 'accept more values: before,';
  return {
    code: 'not-provable',
    message: `${field || 'the custom resource'} may ${risk} it ${check.message}, and no value was found that shows a difference`,
  };
}

export function ruleOnCelRule(change: ChangeOf<'cel-rule'>): Ruling {
  const { field, direction, counterparts, isKept, isShown } = change;
  const name = field || 'the custom resource';
  const what = change.isTransition ? 'updates' : 'values';
  const sort = change.isTransition ? 'transition rule' : 'CEL rule';
  const source = `"${shortText(change.rule)}"`;
  const rule = change.ownMessage ? `"${shortText(change.ownMessage)}"` : source;
  const others = counterparts
    .slice(0, 2)
    .map((each) => `"${shortText(each)}"`)
    .join(' and ');
  if (direction === 'widened') {
    const fate = isKept ? SEES_MORE : others ? 'is looser' : 'is removed';
    return {
      code: 'value-accepted',
      advice: ifMeant('value-accepted'),
      message: `${name} ${isShown ? 'now accepts' : 'may accept'} more ${what}: the ${sort} ${rule} ${fate}`,
    };
  }
  if (isShown) return { code: 'value-refused', message: `${name} now rejects ${what} that break the ${sort} ${rule}` };
  const origin = isKept ? SEES_MORE : others ? `took the place of ${others}` : 'is new';
  return {
    code: 'not-provable',
    message: `${name} may reject ${what} that passed: the ${sort} ${source} ${origin}, and neither a proof nor a counterexample was found`,
  };
}
