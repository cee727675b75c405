import difference from 'lodash/difference.js';
import isEqual from 'lodash/isEqual.js';
import sortBy from 'lodash/sortBy.js';
import { child, listAt, objectAt, type Json, type JsonObject, type Path } from '../../json.js';
import { APPROVAL, CA_PLACEHOLDER } from '../../kubernetes/crd/validate-crd.js';
import type { Conversion, Crd, Version } from '../../kubernetes/definition.js';
import type { ChangedSetting, DefinitionChange, DefinitionDifference } from '../changes.js';

/** A migration adds the first and removes the second. */
const EXPECTED_ANNOTATIONS = new Set([APPROVAL, 'kubectl.kubernetes.io/last-applied-configuration']);

/** Everything about two CRDs but their schemas. */
export function* compareDefinitions(before: Crd, after: Crd): Iterable<DefinitionChange> {
  yield* compareNames(before, after);
  if (after.scope && before.scope !== after.scope) {
    yield change(['spec', 'scope'], { kind: 'scope', before: before.scope, after: after.scope });
  }
  const settings = changedSettings(conversionSettings(before.conversion), conversionSettings(after.conversion));
  // Objects of the only version, which stays the stored one, are never converted.
  const reachesOldVersions = before.versions.length > 1 || storageName(before) !== storageName(after);
  if (settings.length > 0) yield change(['spec', 'conversion'], { kind: 'conversion', settings, reachesOldVersions });
  yield* compareCrdMetadata(before, after);
  yield* compareVersionLists(before.versions, after.versions, listAt(before.json, 'status', 'storedVersions'));
}

function storageName({ versions }: Crd): string | undefined {
  return versions.find(({ storage }) => storage)?.name;
}

function change(at: Path, what: DefinitionDifference, version?: string): DefinitionChange {
  return { about: 'definition', at, version, ...what };
}

function* compareNames(before: Crd, after: Crd): Iterable<DefinitionChange> {
  if (before.group !== after.group)
    yield change(['spec', 'group'], { kind: 'group', before: before.group, after: after.group });
  for (const key of ['plural', 'singular', 'kind', 'listKind', 'shortNames', 'categories'] as const) {
    const setting = { key, before: before.names[key], after: after.names[key] };
    const isSameInAnyOrder = isEqual(sortBy([setting.before].flat()), sortBy([setting.after].flat()));
    if (!isSameInAnyOrder) yield change(['spec', 'names', key], { kind: 'name', setting });
  }
}

function conversionSettings(conversion: Conversion): JsonObject {
  return { ...conversion, caBundle: conversion.caBundle === CA_PLACEHOLDER ? undefined : conversion.caBundle };
}

function* compareCrdMetadata(before: Crd, after: Crd): Iterable<DefinitionChange> {
  for (const map of ['labels', 'annotations'] as const) {
    const was = objectAt(before.json, 'metadata', map);
    const is = objectAt(after.json, 'metadata', map);
    const keys = Object.keys({ ...was, ...is }).filter(
      (key) => !EXPECTED_ANNOTATIONS.has(key) && child(was, key) !== child(is, key),
    );
    if (keys.length > 0) yield change(['metadata', map], { kind: 'crd-metadata', map, keys });
  }
}

/** Only a CRD that was exported from a cluster has `storedVersions`. */
function* compareVersionLists(before: Version[], after: Version[], storedVersions: Json[]): Iterable<DefinitionChange> {
  for (const was of before) {
    const is = after.find(({ name }) => name === was.name);
    const wasStored = was.storage || (storedVersions.length > 0 ? storedVersions.includes(was.name) : undefined);
    if (is) yield* compareVersions(was, is);
    else yield change(['spec', 'versions'], { kind: 'version-removed', wasServed: was.served, wasStored }, was.name);
  }
  const oldNames = before.map(({ name }) => name);
  const newNames = after.map(({ name }) => name);
  for (const { name, at } of after) {
    if (!oldNames.includes(name)) yield change(at, { kind: 'version-added' }, name);
  }
  if (!isEqual(oldNames, newNames) && isEqual(sortBy(oldNames), sortBy(newNames))) {
    yield change(['spec', 'versions'], { kind: 'versions-reordered' });
  }
}

function* compareVersions(before: Version, after: Version): Iterable<DefinitionChange> {
  const changeIn = (path: Path, what: DefinitionDifference): DefinitionChange =>
    change([...after.at, ...path], what, after.name);
  if (before.served !== after.served) yield changeIn(['served'], { kind: 'served', isOn: after.served });
  if (before.storage !== after.storage) yield changeIn(['storage'], { kind: 'storage', isOn: after.storage });
  if (before.deprecated !== after.deprecated || before.deprecationWarning !== after.deprecationWarning) {
    yield changeIn(['deprecated'], { kind: 'deprecation' });
  }
  const added = difference(after.selectableFields, before.selectableFields);
  const removed = difference(before.selectableFields, after.selectableFields);
  if (added.length + removed.length > 0)
    yield changeIn(['selectableFields'], { kind: 'selectable-fields', added, removed });
  if (before.hasStatus !== after.hasStatus) {
    yield changeIn(['subresources', 'status'], { kind: 'status-subresource', isOn: after.hasStatus });
  }
  const settings = changedSettings(before.scale ?? {}, after.scale ?? {});
  if (settings.length > 0) {
    yield changeIn(['subresources', 'scale'], {
      kind: 'scale-subresource',
      before: before.scale,
      after: after.scale,
      settings,
    });
  }
  yield* compareColumns(before, after);
}

function compareColumns(before: Version, after: Version): DefinitionChange[] {
  const oldNames = before.columns.map(({ name }) => name);
  const newNames = after.columns.map(({ name }) => name);
  if (!isEqual(oldNames, newNames)) {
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
    .filter((key) => !isEqual(before[key], after[key]))
    .map((key) => ({ key, before: before[key], after: after[key] }));
}
