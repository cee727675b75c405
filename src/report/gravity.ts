import type { Code } from './codes.js';

/** What stops the job, then what breaks every client, then lost data, then single values. */
const GRAVEST_FIRST: readonly string[] = [
  'unreadable',
  'limit-exceeded',
  'write-failed',
  'transform-failed',
  'print-failed',
  'invalid-crd',
  'template-blocked',
  'patch-blocked',
  'build-differs',
  'crd-missing',
  'update-refused',
  'feature-unavailable',
  'name-clash',
  'scope-changed',
  'names-changed',
  'version-changed',
  'conversion-changed',
  'status-subresource-changed',
  'scale-subresource-changed',
  'columns-changed',
  'not-compared',
  'embedded-crd',
  'packaged-crd',
  'crd-outside-run',
  'helm-crd-install-hook',
  'ca-bundle-invalid',
  'too-large-for-apply',
  'object-loses-data',
  'object-not-served',
  'object-stuck',
  'object-not-creatable',
  'sample-data-lost',
  'sample-refused',
  'field-removed',
  'field-pruned',
  'pruning-enabled',
  'null-dropped',
  'value-refused',
  'default-changed',
  'merge-strategy-changed',
  'not-provable',
  'metadata-rule-dropped',
  'value-accepted',
] satisfies Code[];

/** These are about other files than CRDs, and a real repository has many. */
const LAST: readonly string[] = ['generator-setting', 'removed-api'] satisfies Code[];

/** For sorting findings of one severity. */
export function gravityRank(code: string): number {
  const rank = GRAVEST_FIRST.indexOf(code);
  return rank < 0 ? GRAVEST_FIRST.length + 1 + LAST.indexOf(code) : rank;
}

/** For sorting the findings of one code. Users are likelier to have a member of an enum than a value past a new bound. */
export function rankOfChange({ change = '' }: { change?: string }): number {
  return change.startsWith('enum: without') ? 0 : change.startsWith('enum:') ? 1 : 2;
}
