// Mirrors apimachinery: pkg/api/validation/objectmeta.go.
import sumBy from 'lodash/sumBy.js';
import { listAt, objectAt, stringAt, type JsonObject } from '../../json.js';
import { isLabelValue, isQualifiedName } from '../schema/names.js';
import type { Complain } from '../schema/problems.js';

export const ANNOTATION_BYTES = 256 * 1024;
const KEY = 'must have a key of at most 63 letters, digits, -, _ and ., with an optional domain and / before it';

export function checkMetadata(crd: JsonObject, complain: Complain): void {
  const labels = objectAt(crd, 'metadata', 'labels');
  for (const key of Object.keys(labels)) {
    if (!isQualifiedName(key)) complain(['metadata', 'labels', key], KEY);
    else if (!isLabelValue(stringAt(labels, key)))
      complain(
        ['metadata', 'labels', key],
        'must be at most 63 letters, digits, -, _ and ., from and to a letter or digit',
      );
  }

  const annotations = objectAt(crd, 'metadata', 'annotations');
  const keys = Object.keys(annotations);
  for (const key of keys) if (!isQualifiedName(key.toLowerCase())) complain(['metadata', 'annotations', key], KEY);
  if (sumBy(keys, (key) => Buffer.byteLength(key + stringAt(annotations, key))) > ANNOTATION_BYTES)
    complain(['metadata', 'annotations'], 'must have at most 256 KiB in all');

  for (const [index, finalizer] of listAt(crd, 'metadata', 'finalizers').entries()) {
    if (!isQualifiedName(stringAt(finalizer))) complain(['metadata', 'finalizers', index], 'must be a qualified name');
  }
}
