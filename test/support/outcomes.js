import { isDeepStrictEqual } from 'node:util';
import { handle } from '../../src/kubernetes/objects/handle.ts';
import { CURRENT_SERVER } from '../../src/kubernetes/server.ts';
import { readOriginal } from '../../src/kubernetes/crd/original.ts';

/** Findings that admit to a difference in what happens to objects. */
const LOSSES = new Set([
  'field-pruned',
  'field-kept',
  'null-dropped',
  'null-accepted',
  'value-refused',
  'value-accepted',
  'storage-type-mismatch',
  'not-provable',
  'dead-rule-changed',
]);
export const ALLOW_LOSSES = [...LOSSES];

export function reportsLoss({ findings }) {
  return findings.some(({ code }) => LOSSES.has(code));
}

/** What the model says is stored of an object, without metadata. Undefined where it is rejected. */
export function modelled(json) {
  const { crd } = readOriginal(json);
  return (object) => {
    const request = { verb: 'create', version: object.apiVersion.split('/')[1], body: object };
    return contentOf(handle(CURRENT_SERVER, crd, undefined, request).object);
  };
}

export function contentOf(stored) {
  if (!stored) return undefined;
  const { metadata: _metadata, ...content } = stored;
  return content;
}

/** v1 drops the null on a typed field that v1beta1 rejected, which no CRD can change. */
export function differs(object, before, after) {
  if (!before && JSON.stringify(object).includes('null')) return false;
  return !isDeepStrictEqual(before, after);
}
