import { objectAt, valueAt, type JsonObject } from '../../../json.js';
import { operationsBetween } from './json-patch.js';

/** The operations that a built CRD lacks to be the expected one. What only the API server sets does not count. */
export function missingOperations(built: JsonObject, expected: JsonObject): JsonObject[] {
  // A patch may ask for the pruning flag where the migration would leave it out, which does no harm.
  const hasFlag = valueAt(built, ['spec', 'preserveUnknownFields']) === false;
  const spec = hasFlag ? { ...objectAt(expected, 'spec'), preserveUnknownFields: false } : expected.spec;
  const inMetadata = ['labels', 'annotations'].flatMap((map) => {
    const [has, needs] = [objectAt(built, 'metadata', map), objectAt(expected, 'metadata', map)];
    const isAbsent = Object.keys(has).length === 0 && Object.keys(needs).length > 0;
    return operationsBetween(isAbsent ? undefined : has, needs, ['metadata', map]);
  });
  return [...inMetadata, ...operationsBetween(built.spec, spec, ['spec'])];
}
