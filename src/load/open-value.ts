import type { Json } from '../json.js';
import { checkSize } from '../limits.js';
import { sourceWithNoCrds, type Source } from '../migrate/source.js';
import { describeFailure } from '../report/failure.js';
import { objectSource } from '../sources/manifest/manifest-source.js';

/** A value that the caller parsed has met none of the limits yet. */
export function openValue(value: object): Source {
  try {
    checkSize(value as Json);
    return objectSource(value as Json);
  } catch (error) {
    return sourceWithNoCrds('', [describeFailure(error)]);
  }
}
