import { stringAt, type Json, type JsonObject } from '../../json.js';
import { readList } from '../../kubernetes/lists.js';
import type { Sample } from '../../verify/index.js';

/** An object as a sample, or in place of an OLM ClusterServiceVersion its examples. */
export function samplesIn(object: JsonObject, source?: string): Sample[] {
  const examples = stringAt(object, 'metadata', 'annotations', 'alm-examples');
  try {
    const objects = examples ? readList(JSON.parse(examples) as Json).items : [{ object }];
    return objects.map((item) => ({ object: item.object, source }));
  } catch {
    return [{ object, source }];
  }
}
