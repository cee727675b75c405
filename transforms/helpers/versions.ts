import { copy, remove, report, type Step } from '../core/contract.js';
import { MOVED_TO_VERSIONS } from '../plain/field-map.js';
import { listAt, objectAt, type JsonObject } from '../plain/json.js';

/** Moves a key of `spec` to every version. A version that has its own keeps it. */
export function* moveToVersions(crd: JsonObject, specKey: keyof typeof MOVED_TO_VERSIONS): Iterable<Step> {
  if (!objectAt(crd, 'spec')[specKey]) return;
  const versions = listAt(crd, 'spec', 'versions');
  if (versions.length === 0) {
    yield reportNoVersions(`spec.${specKey} was not moved`);
    return;
  }

  const versionKey = MOVED_TO_VERSIONS[specKey];
  const reason = `v1 has ${versionKey} on each version`;
  for (const [index, version] of versions.entries()) {
    const path = ['spec', 'versions', index, versionKey];
    const own = objectAt(version)[versionKey];
    const isEmptyList = Array.isArray(own) && own.length === 0;
    if (isEmptyList) yield remove(path, 'an empty list is not set');
    if (own && !isEmptyList) {
      const message = `this version keeps its own ${versionKey}, and does not get spec.${specKey}`;
      yield report(path, 'warning', 'conflicting-fields', message);
    } else {
      yield copy(['spec', specKey], path, reason);
    }
  }
  yield remove(['spec', specKey], reason);
}

export function reportNoVersions(leftUndone: string): Step {
  const message = `${leftUndone}: that needs spec.versions, which the transform "versions" makes from spec.version`;
  return report(['spec'], 'warning', 'transform-skipped', message);
}
