// Mirrors apiextensions-apiserver: pkg/apiserver/customresource_handler.go.
import type { Json } from '../json.js';
import type { Crd, Version } from './crd.js';
import { applyDefaults, KEEP_ALL, prune, pruningAtRoot, type Pruning } from './prune.js';
import { violations, type Violation } from './validate-value.js';

export type Outcome = { stored: Json; violations?: undefined } | { stored?: undefined; violations: Violation[] };

/** The storage version, where its schema sees objects written through `version` as they are. */
export function storageBehind(crd: Crd, version: Version): Version | undefined {
  return crd.conversion.strategy === 'Webhook' || !version.served
    ? undefined
    : crd.versions.find((other) => other.storage && other !== version);
}

export function rootPruning(crd: Crd, version: Version | undefined): Pruning {
  return crd.keepsUnknownFields ? KEEP_ALL : pruningAtRoot(version?.schema);
}

/** What the server does to an object written through a version. Status counts as written through its subresource. */
export function submit(crd: Crd, version: Version, object: Json): Outcome {
  const own = rootPruning(crd, version);
  const decoded = applyDefaults(version.schema, prune(own, object));
  const found = violations(version.schema, decoded);
  if (found.length > 0) return { violations: found };
  const storage = storageBehind(crd, version);
  if (!storage) return { stored: decoded };
  return { stored: prune(own, applyDefaults(storage.schema, prune(rootPruning(crd, storage), decoded))) };
}
