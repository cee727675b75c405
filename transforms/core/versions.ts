import { copy, remove, report, type Step } from './contract.js';
import { listAt, objectAt, type JsonObject } from './json.js';

/** Moves a key of `spec` to every version. A version that has its own keeps it. */
export function* moveToVersions(crd: JsonObject, specKey: string, versionKey: string): Iterable<Step> {
  const versions = listAt(crd, 'spec', 'versions');
  if (!objectAt(crd, 'spec')[specKey] || versions.length === 0) return;
  const reason = `v1 has ${versionKey} on each version`;
  for (const [index, version] of versions.entries()) {
    const path = ['spec', 'versions', index, versionKey];
    if (!objectAt(version)[versionKey]) yield copy(['spec', specKey], path, reason);
    else
      yield report(
        path,
        'warning',
        'conflicting-fields',
        `this version keeps its own ${versionKey}, and does not get spec.${specKey}`,
      );
  }
  yield remove(['spec', specKey], reason);
}
