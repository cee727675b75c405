import difference from 'lodash/difference.js';
import { child, isSameJson, listAt, objectAt, type Json, type JsonObject, type Path } from '../../json.js';
import { awaitsValue } from '../../kubernetes/crd/placeholders.js';
import { updateRefusals } from '../../kubernetes/crd/update.js';
import { APPROVAL, CA_PLACEHOLDER } from '../../kubernetes/crd/validate-crd.js';
import type { Conversion, Crd, Version } from '../../kubernetes/definition.js';
import { CURRENT_SERVER } from '../../kubernetes/server.js';
import { preferredVersion } from '../../kubernetes/version-priority.js';
import type { ChangedSetting, DefinitionChange, DefinitionDifference } from '../changes.js';

/** A migration adds the first and removes the second. */
const EXPECTED_ANNOTATIONS = new Set([APPROVAL, 'kubectl.kubernetes.io/last-applied-configuration']);
/** What a generator or a release writes anew each time, such as `controller-gen.kubebuilder.io/version`. */
const VERSION_STAMP = /(^|[/-])version$|^(helm\.sh\/)?chart$/;

type Compare<Part> = (before: Part, after: Part) => Iterable<DefinitionChange>;

/** For what is no behaviour, or is compared with something else. */
const elsewhere = (): DefinitionChange[] => [];

/** Each part has a row, so that a new one does not compile before it is compared. */
const CRD_PARTS: Record<keyof Crd, Compare<Crd>> = {
  group: (before, after) =>
    before.group === after.group
      ? []
      : [change(['spec', 'group'], { kind: 'group', before: before.group, after: after.group })],
  names: compareNames,
  scope: (before, after) =>
    !after.scope || before.scope === after.scope
      ? []
      : [change(['spec', 'scope'], { kind: 'scope', before: before.scope, after: after.scope })],
  conversion: compareConversions,
  json: compareCrdMetadata,
  versions: (before, after) =>
    compareVersionLists(before.versions, after.versions, listAt(before.json, 'status', 'storedVersions')),
  keepsUnknownFields: elsewhere,
  name: elsewhere,
  bytes: elsewhere,
};

/** Everything about two CRDs but their schemas. */
export function compareDefinitions(before: Crd, after: Crd): DefinitionChange[] {
  const ofParts = Object.values(CRD_PARTS).flatMap((compare) => [...compare(before, after)]);
  return [...ofParts, ...comparePreferredVersions(before, after), ...findUpdateRefusals(before, after)];
}

/** kubectl and autoscalers use the preferred version, so a newly served one has to offer what the last one did. */
function comparePreferredVersions(before: Crd, after: Crd): DefinitionChange[] {
  const [was, is] = [preferredVersion(before), preferredVersion(after)];
  if (!was || !is || before.versions.some(({ name, served }) => served && name === is.name)) return [];
  const lacking = [
    ...(was.hasStatus && !is.hasStatus ? ['the status subresource'] : []),
    ...(was.scale && !is.scale ? ['the scale subresource'] : []),
    ...difference(was.selectableFields, is.selectableFields).map((path) => `the selectable field ${path}`),
  ];
  return changeIf(lacking.length > 0, is, [], { kind: 'preferred-version', earlier: was.name, lacking });
}

function compareConversions(before: Crd, after: Crd): DefinitionChange[] {
  const settings = changedSettings(conversionSettings(before.conversion), conversionSettings(after.conversion));
  // Objects of the only version, which stays the stored one, are never converted.
  const reachesOldVersions = before.versions.length > 1 || storageName(before) !== storageName(after);
  return settings.length > 0
    ? [change(['spec', 'conversion'], { kind: 'conversion', settings, reachesOldVersions })]
    : [];
}

/** A scope, a kind or a stored version that changes has its own finding. */
function findUpdateRefusals(before: Crd, after: Crd): DefinitionChange[] {
  return [...updateRefusals(CURRENT_SERVER, before, after)]
    .filter(({ cause, at }) => cause !== 'immutable' && cause !== 'stored-version' && !awaitsValue(after.json, at))
    .map(({ at, message }) => change(at, { kind: 'update-refused', setting: at, reason: message }));
}

function storageName({ versions }: Crd): string | undefined {
  return versions.find(({ storage }) => storage)?.name;
}

function change(at: Path, what: DefinitionDifference, version?: string): DefinitionChange {
  return { about: 'definition', at, version, ...what };
}

function* compareNames(before: Crd, after: Crd): Iterable<DefinitionChange> {
  for (const key of ['plural', 'singular', 'kind', 'listKind', 'shortNames', 'categories'] as const) {
    const setting = { key, before: before.names[key], after: after.names[key] };
    if (!isSameInAnyOrder(setting.before, setting.after))
      yield change(['spec', 'names', key], { kind: 'name', setting });
  }
}

function isSameInAnyOrder(a: string | string[], b: string | string[]): boolean {
  return Array.isArray(a) && Array.isArray(b) ? isSameJson(a.toSorted(), b.toSorted()) : a === b;
}

function conversionSettings(conversion: Conversion): JsonObject {
  return { ...conversion, caBundle: conversion.caBundle === CA_PLACEHOLDER ? undefined : conversion.caBundle };
}

function* compareCrdMetadata(before: Crd, after: Crd): Iterable<DefinitionChange> {
  for (const map of ['labels', 'annotations'] as const) {
    const was = objectAt(before.json, 'metadata', map);
    const is = objectAt(after.json, 'metadata', map);
    const keys = Object.keys({ ...was, ...is }).filter(
      (key) => !EXPECTED_ANNOTATIONS.has(key) && !VERSION_STAMP.test(key) && child(was, key) !== child(is, key),
    );
    if (keys.length > 0) yield change(['metadata', map], { kind: 'crd-metadata', map, keys });
  }
}

/** Only a CRD that was exported from a cluster has `storedVersions`. */
function* compareVersionLists(before: Version[], after: Version[], storedVersions: Json[]): Iterable<DefinitionChange> {
  for (const was of before) {
    const is = after.find(({ name }) => name === was.name);
    const wasStored = was.storage || (storedVersions.length > 0 ? storedVersions.includes(was.name) : undefined);
    if (is) for (const compare of Object.values(VERSION_PARTS)) yield* compare(was, is);
    else yield change(['spec', 'versions'], { kind: 'version-removed', wasServed: was.served, wasStored }, was.name);
  }
  const oldNames = before.map(({ name }) => name);
  const newNames = after.map(({ name }) => name);
  for (const { name, at } of after) {
    if (!oldNames.includes(name)) yield change(at, { kind: 'version-added' }, name);
  }
  if (!isSameJson(oldNames, newNames) && isSameInAnyOrder(oldNames, newNames)) {
    yield change(['spec', 'versions'], { kind: 'versions-reordered' });
  }
}

const VERSION_PARTS: Record<keyof Version, Compare<Version>> = {
  served: (before, after) =>
    changeIf(before.served !== after.served, after, ['served'], { kind: 'served', isOn: after.served }),
  storage: (before, after) =>
    changeIf(before.storage !== after.storage, after, ['storage'], { kind: 'storage', isOn: after.storage }),
  deprecated(before, after) {
    const differs = before.deprecated !== after.deprecated || before.deprecationWarning !== after.deprecationWarning;
    const turn = after.deprecated ? 'added' : 'removed';
    const how = before.deprecated === after.deprecated ? 'reworded' : turn;
    return changeIf(differs, after, ['deprecated'], { kind: 'deprecation', how });
  },
  selectableFields(before, after) {
    const added = difference(after.selectableFields, before.selectableFields);
    const removed = difference(before.selectableFields, after.selectableFields);
    return changeIf(added.length + removed.length > 0, after, ['selectableFields'], {
      kind: 'selectable-fields',
      added,
      removed,
    });
  },
  hasStatus: (before, after) =>
    changeIf(before.hasStatus !== after.hasStatus, after, ['subresources', 'status'], {
      kind: 'status-subresource',
      isOn: after.hasStatus,
    }),
  scale(before, after) {
    const settings = changedSettings(before.scale ?? {}, after.scale ?? {});
    const what = { kind: 'scale-subresource', before: before.scale, after: after.scale, settings } as const;
    return changeIf(settings.length > 0, after, ['subresources', 'scale'], what);
  },
  columns: compareColumns,
  deprecationWarning: elsewhere,
  schema: elsewhere,
  name: elsewhere,
  at: elsewhere,
};

function changeIf(differs: boolean, version: Version, path: Path, what: DefinitionDifference): DefinitionChange[] {
  return differs ? [change([...version.at, ...path], what, version.name)] : [];
}

function compareColumns(before: Version, after: Version): DefinitionChange[] {
  const oldNames = before.columns.map(({ name }) => name);
  const newNames = after.columns.map(({ name }) => name);
  if (!isSameJson(oldNames, newNames)) {
    const at = [...after.at, 'additionalPrinterColumns'];
    return [change(at, { kind: 'column-list', before: oldNames, after: newNames }, after.name)];
  }
  return after.columns.flatMap((column, index) => {
    const settings = changedSettings({ ...before.columns[index], at: undefined }, { ...column, at: undefined });
    return settings.length > 0 ? [change(column.at, { kind: 'column', name: column.name, settings }, after.name)] : [];
  });
}

function changedSettings(before: JsonObject, after: JsonObject): ChangedSetting[] {
  return Object.keys({ ...before, ...after })
    .filter((key) => !isSameJson(before[key], after[key]))
    .map((key) => ({ key, before: withoutCredentials(before[key]), after: withoutCredentials(after[key]) }));
}

/** The API server accepts no user and no query in the URL of a webhook, and either may be a secret. */
function withoutCredentials(value: Json | undefined): Json | undefined {
  if (typeof value !== 'string' || !/^\w+:\/\//.test(value)) return value;
  return value.replace(/\/\/.*@/, '//…@').replace(/\?.*/, '?…');
}
