import {
  child,
  entriesOf,
  isSameJson,
  listAt,
  objectAt,
  toField,
  type Json,
  type JsonObject,
  type Path,
} from '../../json.js';
import { rulesOf } from '../../kubernetes/cel/rules.js';
import type { Crd } from '../../kubernetes/definition.js';
import { storageFor } from '../../kubernetes/objects/storage.js';
import { applyDefaults } from '../../kubernetes/schema/prune.js';
import { hasDefaults, Schema, schemaFor } from '../../kubernetes/schema/schema.js';
import { checksOf } from '../../kubernetes/schema/validate-value.js';
import type { Observation } from '../../report/finding.js';
import { describeDemand, quoted } from '../../report/quoted.js';
import { settingsIn } from '../../sources/helm/chart/chart.js';
import { atField } from '../objects/answers.js';
import type { StoredObject, Upgrade } from './fate.js';

// What an object does not show of itself, and an upgrade may depend on.

/** A value that is filled in later is undecided where the new CRD has a check for it that the live one lacks. */
export function describeUnknownValues(
  { live, next }: Upgrade,
  { usedIn }: StoredObject,
  paths: readonly Path[],
): Observation[] {
  const isCheckedAnew = (path: Path): boolean => {
    const before = new Set(checksAlong(live, usedIn, path));
    return checksAlong(next, usedIn, path).some((check) => !before.has(check));
  };
  return paths.filter(isCheckedAnew).map((path) => ({
    ...atField('not-provable', path, `undecided: ${toField(path)} is filled in later, and a new check may read it`),
    severity: 'warning',
  }));
}

/** The checks of the value itself, and the CEL rules from the root down to it. */
function checksAlong(crd: Crd, version: string, path: Path): string[] {
  const schemas = [crd.versions.find(({ name }) => name === version)?.schema];
  for (const key of path) schemas.push(schemaFor(schemas.at(-1), key));
  const own = schemas.at(-1);
  return [
    ...schemas.flatMap((schema, depth) => rulesOf(schema).map(({ source }) => `${depth} ${source}`)),
    ...(own ? checksOf(own).map((check) => describeDemand({ ...check, schema: own })) : []),
  ];
}

/** Server-side apply fails on an object that a manager has written through a version that is gone. */
export function describeUnknownManagers(
  { live, next }: Upgrade,
  { object, hasAllManagers }: StoredObject,
): Observation[] {
  const removed = live.versions.find(({ name }) => !next.versions.some((version) => version.name === name));
  if (!removed || hasAllManagers || listAt(object, 'metadata', 'managedFields').length > 0) return [];
  const message = `undecided: ${removed.name} is removed, and server-side apply then fails if a field manager has used it; export with --show-managed-fields, or use --cluster`;
  return [atField('not-provable', ['metadata', 'managedFields'], message)];
}

/** A default is filled in on each read, so a value that equals it may not be stored at all, unless a manager wrote it. */
export function describeChangedDefaults({ live, next }: Upgrade, { object, readIn }: StoredObject): Observation[] {
  const found: Observation[] = [];
  const visit = (
    value: Json,
    was: Schema | undefined,
    is: Schema | undefined,
    owners: JsonObject[],
    path: Path,
  ): void => {
    // A field that goes is lost, and has its own finding.
    if (!was || !is || !hasDefaults(was)) return;
    const [before, after] = [was, is].map((schema) =>
      schema.default === undefined ? undefined : applyDefaults(schema, schema.default),
    );
    if (owners.length === 0 && isSameJson(before, value) && !isSameJson(before, after)) {
      const outcome =
        after === undefined ? 'and then goes' : `and then changes from ${quoted(before)} to ${quoted(after)}`;
      return void found.push(
        atField('default-may-change', path, `${toField(path)} may come from the default, ${outcome}`),
      );
    }
    for (const [key, inner] of entriesOf(value))
      visit(
        inner,
        schemaFor(was, key),
        schemaFor(is, key),
        owners.flatMap((fields) => ownedBelow(fields, key, inner)),
        [...path, key],
      );
  };
  // Its defaults are those of the version that it is stored in.
  const { name, schema } = storageFor(live, readIn);
  const owners = listAt(object, 'metadata', 'managedFields').map((entry) => objectAt(entry, 'fieldsV1'));
  visit(object, schema, next.versions.find((version) => version.name === name)?.schema, owners, []);
  return found;
}

/** In managedFields, a field is `f:NAME`, and an item of a list is `k:` with its keys as JSON. */
function ownedBelow(fields: JsonObject, key: string | number, value: Json): JsonObject[] {
  const isOwn = (entry: string): boolean =>
    typeof key === 'string'
      ? entry === `f:${key}`
      : entry.startsWith('k:') &&
        entriesOf(settingsIn(entry.slice(2))).every(([name, inner]) => isSameJson(inner, child(value, name)));
  return Object.keys(fields)
    .filter(isOwn)
    .map((entry) => objectAt(fields, entry));
}
