import { remembered } from '../../../transforms/plain/remembered.js';
import { InputError } from '../../errors.js';
import { decodeCrd } from '../../kubernetes/crd/decode-crd.js';
import { CRD_KIND, V1, V1BETA1 } from '../../kubernetes/definition.js';
import { altered, ANYTHING, Schema } from '../../kubernetes/schema/schema.js';
import { KEYWORDS } from '../../kubernetes/schema/validate-value.js';
import { CURRENT_RELEASES } from '../../kubernetes/server.js';
import { Budget } from '../budget.js';
import type { CrdVersion } from '../fields/field.js';
import { compareSchemas } from './schemas.js';

// CRDs repeat a few schemas by the hundred. Equal ones are compared once in a run, as the only field of a made-up CRD.
// What is proven there holds in any CRD, since the junctors and rules around a field only give a proof more to assume.

/** A larger or harder pair is left to the CRD that it is in, and to the budget of that. */
const LONGEST_KEY = 2000;
const EVALUATIONS = 100;

const MADE_UP = {
  kind: CRD_KIND,
  metadata: { name: 'things.example.com' },
  spec: {
    group: 'example.com',
    names: { plural: 'things', kind: 'Thing' },
    scope: 'Namespaced',
    versions: [{ name: 'v1', served: true, storage: true }],
  },
};

const verdicts = remembered((): { isUnchanged?: boolean } => ({}));

/**
 * Whether a field that was never pruned takes and stores what it did, when a migration gives it the schema `is`.
 * For a scalar, the answer also holds for the items of a list and the values of a map.
 */
export function isUnchangedAlone(was: Schema, is: Schema): boolean {
  const key = JSON.stringify([was, is], withoutPlaces);
  if (key.length > LONGEST_KEY) return false;
  const verdict = verdicts(key);
  verdict.isUnchanged ??= compareAlone(was, is);
  return verdict.isUnchanged;
}

function withoutPlaces(_key: string, value: unknown): unknown {
  if (value instanceof Schema)
    return KEYWORDS.filter((keyword) => value[keyword] !== undefined).map((keyword) => [keyword, value[keyword]]);
  return value instanceof Map ? [...value] : value;
}

function compareAlone(was: Schema, is: Schema): boolean {
  const sides = [crdWith(was, 'v1beta1'), crdWith(is, 'v1')] as const;
  const intent = { isMigration: true, quantities: [], isBreakingCheck: false, releases: CURRENT_RELEASES };
  try {
    return compareSchemas(sides, { intent, budget: new Budget(EVALUATIONS) }, () => false).length === 0;
  } catch (error) {
    if (error instanceof InputError) return false;
    throw error;
  }
}

function crdWith(field: Schema, dialect: 'v1beta1' | 'v1'): CrdVersion {
  const { crd } = decodeCrd({ ...MADE_UP, apiVersion: dialect === 'v1' ? V1 : V1BETA1 }, dialect);
  const [bare] = crd?.versions ?? [];
  if (!crd || !bare) throw new TypeError('the made-up CRD cannot be decoded');
  const schema = altered(ANYTHING, { type: 'object', preserveUnknown: true, properties: new Map([['field', field]]) });
  const version = { ...bare, schema };
  return { crd: { ...crd, versions: [version] }, version };
}
