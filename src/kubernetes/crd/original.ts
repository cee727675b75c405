import { hasV1Webhook, oldFieldsIn } from '../../../transforms/plain/field-map.js';
import { objectAt, type JsonObject } from '../../json.js';
import { V1 } from '../definition.js';
import { stopsLenientServer } from '../schema/problems.js';
import { decodeCrd, type Decoded } from './decode-crd.js';
import { validateAsWritten } from './placeholders.js';

/** The first CRD of a comparison. */
export interface Original extends Decoded {
  /** Whether it has the meaning of a v1beta1 CRD, so that the second may have deliberate changes. */
  isMigration: boolean;
  /** Whether nothing says if it kept undeclared fields, so that they were taken to be kept. */
  assumesUnknownFieldsKept: boolean;
}

/**
 * What a CRD meant to the API server that ran it. The verifier works this out from the CRD alone, and never takes it from
 * the migration, whose mistake it would then repeat.
 */
export function readOriginal(json: JsonObject): Original {
  const oldDialect = hasV1Webhook(json) ? 'mixed' : 'v1beta1';
  if (json.apiVersion !== V1)
    return { ...decodeCrd(json, oldDialect), isMigration: true, assumesUnknownFieldsKept: false };

  const { crd, problems, doubts } = validateAsWritten(json);
  const fatal = problems.filter(stopsLenientServer);
  const needsOldServer =
    fatal.some(({ kind }) => kind === 'structure') || (fatal.length > 0 && oldFieldsIn(json).length > 0);
  if (!needsOldServer) {
    const withScope = crd && { ...crd, scope: crd.scope || 'Namespaced' };
    return { crd: withScope, problems, doubts, isMigration: false, assumesUnknownFieldsKept: false };
  }

  // No API server accepts it as v1, so any objects that exist were stored under a v1beta1 form of it. Assuming that their
  // undeclared fields were kept is the careful reading: dropping one is then a loss.
  const assumesUnknownFieldsKept = typeof objectAt(json, 'spec').preserveUnknownFields !== 'boolean';
  return { ...decodeCrd(json, 'mixed'), isMigration: true, assumesUnknownFieldsKept };
}
