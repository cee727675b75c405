import { remembered } from '../../../transforms/plain/remembered.js';
import { InputError } from '../../errors.js';
import { V1, V1BETA1, type Crd, type Version } from '../../kubernetes/definition.js';
import { altered, ANYTHING, Schema } from '../../kubernetes/schema/schema.js';
import { KEYWORDS } from '../../kubernetes/schema/validate-value.js';
import { Budget } from '../budget.js';
import type { CrdVersion } from '../fields/field.js';
import { compareSchemas } from './schemas.js';

// CRDs repeat a few schemas by the hundred. Equal ones are compared once in a run, as the only field of a made-up CRD.
// What is proven there holds in any CRD, since the junctors and rules around a field only give a proof more to assume.

/** A larger or harder pair is left to the CRD that it is in, and to the budget of that. */
const LONGEST_KEY = 2000;
const EVALUATIONS = 100;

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
  const sides = [crdWith(was, V1BETA1), crdWith(is, V1)] as const;
  const intent = { isMigration: true, quantities: [], isGate: false };
  try {
    return compareSchemas(sides, { intent, budget: new Budget(EVALUATIONS) }, () => false).length === 0;
  } catch (error) {
    if (error instanceof InputError) return false;
    throw error;
  }
}

function crdWith(field: Schema, apiVersion: string): CrdVersion {
  const version: Version = {
    at: [],
    name: 'v1',
    served: true,
    storage: true,
    deprecated: false,
    deprecationWarning: undefined,
    schema: altered(ANYTHING, { type: 'object', preserveUnknown: true, properties: new Map([['field', field]]) }),
    hasStatus: false,
    scale: undefined,
    columns: [],
    selectableFields: [],
  };
  const crd: Crd = {
    json: { apiVersion },
    bytes: () => 0,
    name: 'things.example.com',
    group: 'example.com',
    names: {
      plural: 'things',
      singular: 'thing',
      kind: 'Thing',
      listKind: 'ThingList',
      shortNames: [],
      categories: [],
    },
    scope: 'Namespaced',
    keepsUnknownFields: apiVersion === V1BETA1,
    versions: [version],
    conversion: { strategy: 'None', url: undefined, caBundle: undefined, service: undefined, reviewVersions: [] },
  };
  return { crd, version };
}
