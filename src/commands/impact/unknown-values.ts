import { toField, type Path } from '../../json.js';
import { rulesOf } from '../../kubernetes/cel/rules.js';
import type { Crd } from '../../kubernetes/definition.js';
import { schemaFor } from '../../kubernetes/schema/schema.js';
import { checksOf } from '../../kubernetes/schema/validate-value.js';
import type { Observation } from '../../report/finding.js';
import { describeDemand } from '../../report/quoted.js';
import { atField } from '../objects/answers.js';
import type { StoredObject, Upgrade } from './fate.js';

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
