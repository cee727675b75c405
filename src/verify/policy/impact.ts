import difference from 'lodash/difference.js';
import type { Impact } from '../../report/finding.js';
import type { Change, DefinitionChange, FieldChange } from '../changes.js';

/** Whether a change can break those who use the first CRD. It is the same in every mode. */
export function impactOf(change: Change): Impact | undefined {
  if (change.about === 'sample') return change.kind === 'refused-before' ? undefined : 'breaking';
  return change.about === 'definition' ? impactOnDefinition(change) : impactOnField(change);
}

function breakingIf(breaks: boolean): Impact {
  return breaks ? 'breaking' : 'compatible';
}

function impactOnDefinition(change: DefinitionChange): Impact {
  switch (change.kind) {
    case 'group':
    case 'scope':
    case 'update-refused':
    case 'preferred-version':
      return 'breaking';
    // With it, a plain write loses its status. Without it, controllers have nowhere to write.
    case 'status-subresource':
      return 'breaking';
    case 'name':
      return breakingIf(difference([change.setting.before].flat(), [change.setting.after].flat()).length > 0);
    case 'version-removed':
      if (change.wasServed || change.wasStored) return 'breaking';
      return change.wasStored === undefined ? 'unknown' : 'compatible';
    case 'served':
      return breakingIf(!change.isOn);
    case 'selectable-fields':
      return breakingIf(change.removed.length > 0);
    case 'scale-subresource':
      return breakingIf(change.settings.some(({ before }) => Boolean(before)));
    case 'conversion':
      return change.reachesOldVersions && change.settings.some(({ key }) => key === 'strategy')
        ? 'unknown'
        : 'compatible';
    case 'crd-metadata':
    case 'version-added':
    case 'versions-reordered':
    case 'storage':
    case 'deprecation':
    case 'column-list':
    case 'column':
      return 'compatible';
  }
}

/** Nothing can be written through a version that is not served, but what is stored in it is still pruned and defaulted. */
export function hasNoEffect({ isServed, kind }: FieldChange): boolean {
  return (
    !isServed && ['value', 'cel-rule', 'undecided-rule', 'rule-cost', 'apply-refused', 'merge-strategy'].includes(kind)
  );
}

function impactOnField(change: FieldChange): Impact {
  if (hasNoEffect(change)) return 'compatible';
  switch (change.kind) {
    case 'value':
      return breakingIf(change.direction === 'narrowed');
    case 'cel-rule':
      if (change.direction === 'widened') return 'compatible';
      return change.isShown ? 'breaking' : 'unknown';
    case 'rule-cost':
      return change.isShown ? 'breaking' : 'unknown';
    case 'undecided-rule':
      return change.direction === 'widened' ? 'compatible' : 'unknown';
    case 'default':
    case 'default-refused':
    case 'apply-refused':
    case 'lost-through':
    case 'retyped-through':
    case 'field-removed':
    case 'null-not-defaulted':
    case 'merge-strategy':
    case 'list-keys-dropped':
    case 'field-dropped':
    case 'null-dropped':
    case 'storage-type-mismatch':
    case 'object-type-added':
    case 'fractions-refused':
      return 'breaking';
    case 'field-kept':
    case 'field-declared':
    case 'null-kept':
    case 'metadata-required-lost':
    case 'metadata-rule-lost':
    case 'metadata-junctor-lost':
    case 'quantity-widened':
    case 'dead-rule-revived':
      return 'compatible';
  }
}
