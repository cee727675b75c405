import differenceWith from 'lodash/differenceWith.js';
import { canonicalJson, isSameJson, listAt, type Json } from '../../json.js';
import { abridged } from '../../report/allowance.js';
import type { ChangedCheck, ChangedSetting, DefinitionChange, FieldChange, MergeStrategy } from '../changes.js';

// The `change` of a finding. Users store it in their exceptions, so these forms are fixed: test/released/ has one of each.
// What stands before the colon is the kind of change, by which a report groups them.

function text(kind: string, what: string): string {
  return `${kind}: ${abridged(what)}`;
}

function shown(value: Json | undefined): string {
  return value === undefined ? 'none' : canonicalJson(value);
}

function fromTo({ before, after }: Omit<ChangedSetting, 'key'>): string {
  return `${shown(before)} -> ${shown(after)}`;
}

function listed(settings: readonly ChangedSetting[]): string {
  return settings.map((setting) => `${setting.key} ${fromTo(setting)}`).join(', ');
}

/** The members of one list that the other lacks. */
export function membersOnlyIn(list: Json | undefined, other: Json | undefined): Json[] {
  const others = new Set(listAt(other).map(canonicalJson));
  return listAt(list).filter((member) => !others.has(canonicalJson(member)));
}

function ofCheck({ setting, qualifiers, name, nowSees }: ChangedCheck, isNarrowed: boolean): string {
  const { key, before, after } = setting;
  const seen = nowSees.length > 0 ? [`now with ${nowSees.join(' ')}`] : [];
  const members = isNarrowed ? membersOnlyIn(before, after) : membersOnlyIn(after, before);
  const isOfMembers = key === 'enum' && before !== undefined && after !== undefined && members.length > 0;
  const ofEnum = `${isNarrowed ? 'without' : 'with'} ${members.map(shown).toSorted().join(', ')}`;
  const own = name ?? (isOfMembers ? ofEnum : fromTo(setting));
  return text(key, [own, ...(qualifiers.length > 0 ? [listed(qualifiers)] : []), ...seen].join(', '));
}

function ofMerge(strategy: MergeStrategy): string {
  return strategy.by === 'keys' ? `keys ${strategy.keys.join(' ')}` : strategy.by;
}

export function textOfFieldChange(change: FieldChange): string {
  switch (change.kind) {
    case 'value':
    case 'undecided-rule':
      return ofCheck(change.check, change.direction === 'narrowed');
    case 'cel-rule':
      return text(
        'rule',
        change.nowSees.length > 0 ? `${change.rule}, now with ${change.nowSees.join(' ')}` : change.rule,
      );
    case 'rule-cost':
      return text('cost', change.rule);
    case 'default':
      return text('default', fromTo(change));
    case 'default-refused':
      return text('default', `refused, ${change.rule.message}`);
    case 'apply-refused':
      return text('apply', change.example === undefined ? 'refuses the field' : `refuses ${shown(change.example)}`);
    case 'merge-strategy':
      return text('merge', `${ofMerge(change.before)} -> ${ofMerge(change.after)}`);
    case 'field-kept':
    case 'field-dropped': {
      const fate = change.kind === 'field-kept' ? 'added' : 'removed';
      return text('field', change.keys === 'named' ? fate : `${change.keys} ${fate}`);
    }
    case 'field-removed':
      return text('field', 'removed');
    case 'retyped-through':
      return text('through', `${change.through} has it as ${change.its}`);
    case 'lost-through':
      return text('through', `${change.through} loses ${change.loss}`);
    default:
      return text('field', change.kind);
  }
}

export function textOfDefinitionChange(change: DefinitionChange): string {
  switch (change.kind) {
    case 'group':
    case 'scope':
    case 'column-list':
      return text(change.kind, fromTo(change));
    case 'name': {
      const { key, before, after } = change.setting;
      const gone = differenceWith(listAt(before), listAt(after), isSameJson);
      return text('name', gone.length > 0 ? `${key} without ${gone.map(shown).join(', ')}` : listed([change.setting]));
    }
    case 'conversion':
    case 'scale-subresource':
    case 'column':
      return text(change.kind, listed(change.settings));
    case 'update-refused':
      return text('update', change.setting.join('.'));
    case 'preferred-version':
      return text('version', `preferred without ${change.lacking.join(', ')}`);
    case 'crd-metadata':
      return text(change.map, change.keys.join(', '));
    case 'selectable-fields':
      return text(
        change.kind,
        change.removed.length > 0 ? `without ${change.removed.join(', ')}` : `with ${change.added.join(', ')}`,
      );
    case 'served':
    case 'storage':
    case 'status-subresource':
      return text(change.kind, `${!change.isOn} -> ${change.isOn}`);
    default:
      return text('version', change.kind.replace('version-', ''));
  }
}
