import difference from 'lodash/difference.js';
import { toField } from '../../json.js';
import { quoted } from '../../report/quoted.js';
import type { ChangedSetting, DefinitionChange } from '../changes.js';
import { impactOf } from './impact.js';
import { ifMeant, type Ruling } from './wording.js';

const DEPRECATIONS = {
  added: 'is now deprecated',
  removed: 'is no longer deprecated',
  reworded: 'has another deprecation warning',
};

/** In a migration by hand, these are mostly lost because they moved. */
const WHERE_V1_HAS_IT: Partial<Record<DefinitionChange['kind'], string>> = {
  'status-subresource': 'In v1, put `subresources.status` on every version.',
  'scale-subresource': 'In v1, put the whole of `subresources.scale` on every version.',
  'column-list': 'In v1, put `additionalPrinterColumns` on every version, with `jsonPath` for `JSONPath`.',
  conversion:
    'In v1, put `clientConfig` and `conversionReviewVersions` under `conversion.webhook`. The old default was `[v1beta1]`.',
};

export function ruleOnDefinition(change: DefinitionChange, isMigration: boolean): Ruling {
  const ruling = describeChange(change);
  if (!takesAway(change)) return { ...ruling, advice: ifMeant(ruling.code) };
  return isMigration ? { ...ruling, advice: WHERE_V1_HAS_IT[change.kind] } : ruling;
}

function takesAway(change: DefinitionChange): boolean {
  switch (change.kind) {
    case 'status-subresource':
      return !change.isOn;
    case 'column-list':
      return difference(change.before, change.after).length > 0;
    case 'conversion':
      return change.settings.some(({ before }) => before !== undefined && before !== 'None');
    default:
      return impactOf(change) !== 'compatible';
  }
}

/** Each message starts with the consequence, and ends with the cause. */
function describeChange(change: DefinitionChange): Ruling {
  const { version } = change;
  switch (change.kind) {
    case 'group':
      return {
        code: 'names-changed',
        message: `existing custom resources and clients no longer match: the group changed from ${change.before} to ${change.after}`,
      };
    case 'name':
      return {
        code: 'names-changed',
        message: `clients and kubectl find it under other names: ${listed([change.setting])}`,
      };
    case 'scope':
      return {
        code: 'scope-changed',
        message: `custom resources move to other URLs, and a live cluster rejects the update: the scope changed from ${change.before} to ${change.after}`,
      };
    case 'conversion':
      return {
        code: 'conversion-changed',
        message: `custom resources are converted between versions differently: ${listed(strategyOrAll(change.settings))}`,
      };
    case 'update-refused':
      return {
        code: 'update-refused',
        message: `a cluster that has the old CRD rejects the new one in its place: ${toField(change.setting).slice(1)} ${change.reason}`,
      };
    case 'crd-metadata':
      return {
        code: 'crd-metadata-changed',
        message: `tools that read the CRD's ${change.map} see a change in ${change.keys.join(', ')}`,
      };
    case 'version-removed':
      return { code: 'version-changed', message: describeRemoval(version, change) };
    case 'version-added':
      return { code: 'version-changed', message: `the version ${version} is added` };
    case 'preferred-version':
      return {
        code: 'version-changed',
        message: `kubectl now uses ${version} in place of ${change.earlier}, and ${version} lacks ${change.lacking.join(', ')}`,
      };
    case 'versions-reordered':
      return {
        code: 'version-changed',
        severity: 'warning',
        message: 'patches that address a version by its index now hit another: the versions were reordered',
      };
    case 'served':
      return {
        code: 'version-changed',
        message: change.isOn
          ? `${version} is now served`
          : `clients of ${version} stop working: it is no longer served`,
      };
    case 'storage':
      return {
        code: 'version-changed',
        message: `custom resources are ${change.isOn ? 'now' : 'no longer'} stored as ${version}`,
      };
    case 'deprecation':
      return { code: 'version-changed', message: `${version} ${DEPRECATIONS[change.how]}` };
    case 'selectable-fields':
      return {
        code: 'version-changed',
        message:
          change.removed.length > 0
            ? `field selectors on ${change.removed.join(', ')} stop working in ${version}`
            : `field selectors now work on ${change.added.join(', ')} in ${version}`,
      };
    case 'status-subresource':
      return {
        code: 'status-subresource-changed',
        message: change.isOn
          ? 'writes to the custom resource now ignore .status: the status subresource was added'
          : 'controllers that write to /status stop working: the status subresource is gone',
      };
    case 'scale-subresource':
      return {
        code: 'scale-subresource-changed',
        message: `\`kubectl scale\` and autoscalers ${describeScale(change)}`,
      };
    case 'column-list':
      return {
        code: 'columns-changed',
        message: `\`kubectl get\` shows ${columns(change.after)}, not ${columns(change.before)}`,
      };
    case 'column':
      return {
        code: 'columns-changed',
        message: `\`kubectl get\` shows the column ${change.name} differently: ${listed(change.settings)}`,
      };
  }
}

function describeScale({ before, after, settings }: Extract<DefinitionChange, { kind: 'scale-subresource' }>): string {
  if (!after) return 'stop working: the scale subresource is gone';
  if (!before) return 'can now change custom resources: the scale subresource was added';
  return `use other fields: in the scale subresource, ${listed(settings)}`;
}

/** All else follows from another strategy. */
function strategyOrAll(settings: readonly ChangedSetting[]): readonly ChangedSetting[] {
  const strategy = settings.filter(({ key }) => key === 'strategy');
  return strategy.length > 0 ? strategy : settings;
}

function columns(names: readonly string[]): string {
  return names.join(', ') || 'the default columns';
}

function listed(settings: readonly ChangedSetting[]): string {
  return settings
    .map(({ key, before, after }) => `${key} changed from ${quoted(before)} to ${quoted(after)}`)
    .join('; ');
}

function describeRemoval(
  version: string | undefined,
  { wasServed, wasStored }: { wasServed: boolean; wasStored?: boolean },
): string {
  if (wasStored)
    return `${version} is removed, and the apply is rejected, since it is in status.storedVersions; keep it with served: false until its custom resources are stored in another version, and their managedFields no longer name it`;
  if (wasServed) return `clients of ${version} stop working: the version is removed`;
  return wasStored === undefined
    ? `${version} is removed, and a cluster that has it in status.storedVersions rejects the update`
    : `${version} is removed, which was neither served nor stored`;
}
