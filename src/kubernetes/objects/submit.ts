// Mirrors apiextensions-apiserver: pkg/apiserver/customresource_handler.go.
import type { Json } from '../../json.js';
import type { Rule } from '../cel/rules.js';
import { validateRules } from '../cel/validate-rules.js';
import type { Crd, Version } from '../definition.js';
import { applyDefaults, KEEP_ALL, prune, pruningAtRoot, type Pruning } from '../schema/prune.js';
import { isRatcheted } from '../schema/ratcheting.js';
import { violations, type Violation } from '../schema/validate-value.js';

export type Outcome =
  /** With `undecided` rules, it is stored only if those hold. */
  | { stored: Json; undecided: Rule[]; violations?: undefined }
  | { stored?: undefined; undecided?: undefined; violations: Violation[] };

/** The storage version, where its schema sees objects written through `version` as they are. */
export function storageBehind(crd: Crd, version: Version): Version | undefined {
  return crd.conversion.strategy === 'Webhook' || !version.served
    ? undefined
    : crd.versions.find((other) => other.storage && other !== version);
}

export function rootPruning(crd: Crd, version: Version | undefined): Pruning {
  return crd.keepsUnknownFields ? KEEP_ALL : pruningAtRoot(version?.schema);
}

/**
 * What the server does to an object written through a version, as a new one or as an update of `existing`. Status
 * counts as written through its subresource.
 */
export function submit(crd: Crd, version: Version, object: Json, existing?: Json): Outcome {
  const { schema } = version;
  const own = rootPruning(crd, version);
  const decoded = applyDefaults(schema, prune(own, object));
  const old = existing === undefined ? undefined : applyDefaults(schema, prune(own, existing));
  const counts = (violation: Violation): boolean => old === undefined || !isRatcheted(violation, schema, decoded, old);

  const ofSchema = violations(schema, decoded).filter(counts);
  if (ofSchema.length > 0) return { violations: ofSchema };
  const { violations: ofRules, undecided } = validateRules(schema, decoded, old);
  if (ofRules.some(counts)) return { violations: ofRules.filter(counts) };

  const storage = storageBehind(crd, version);
  if (!storage) return { stored: decoded, undecided };
  return { stored: prune(own, applyDefaults(storage.schema, prune(rootPruning(crd, storage), decoded))), undecided };
}
