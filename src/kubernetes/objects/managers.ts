// Mirrors structured-merge-diff: merge/update.go, as far as the versions of an object's managers go.
import { listAt, objectAt, stringAt, withValueAt, type JsonObject } from '../../json.js';
import type { Crd, Version } from '../definition.js';
import { RESOURCE_FIELDS } from '../schema/prune.js';
import type { Violation } from '../schema/validate-value.js';
import { typingViolations } from './patch.js';

const MANAGERS = ['metadata', 'managedFields'];

/** Who owns which field is not modelled, so the only manager that is known for sure is that of a new object. */
export function withCreator(object: JsonObject, { group }: Crd, { name }: Version, sent: JsonObject): JsonObject {
  const ownsFields = Object.keys(sent).some(
    (key) => !RESOURCE_FIELDS.includes(key) && key !== 'status' && key in object,
  );
  return ownsFields ? objectAt(withValueAt(object, MANAGERS, [{ apiVersion: `${group}/${name}` }])) : object;
}

export function withoutManagers(object: JsonObject): JsonObject {
  return listAt(object, ...MANAGERS).length > 0 ? objectAt(withValueAt(object, MANAGERS, undefined)) : object;
}

/** Apply compares an object in the version of each manager, to which it is converted without being pruned. */
export function managerViolations(
  crd: Crd,
  own: Version,
  stored: JsonObject,
  compared: readonly JsonObject[],
): Violation[] {
  const used = listAt(stored, ...MANAGERS).map((entry) => stringAt(entry, 'apiVersion'));
  const gone = used.find((apiVersion) => !crd.versions.some(({ name }) => apiVersion === `${crd.group}/${name}`));
  if (gone) return [{ path: MANAGERS, message: `must not name ${gone}, which is gone` }];
  if (crd.conversion.strategy === 'Webhook') return [];
  const others = crd.versions.filter((version) => version !== own && used.includes(`${crd.group}/${version.name}`));
  return others.flatMap(({ name, schema }) =>
    compared
      .flatMap((object) => typingViolations(schema, object, true))
      .map((violation) => ({ ...violation, message: `${violation.message}, in ${name} too` })),
  );
}
