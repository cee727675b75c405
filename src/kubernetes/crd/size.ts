// Mirrors apiserver: the limit on a request in pkg/server/config.go, and etcd's --max-request-bytes.
import { isSameJson } from '../../json.js';
import { REQUEST_BYTES, STORED_BYTES } from '../cel/sizes.js';
import type { Crd } from '../definition.js';
import type { Complain } from '../schema/problems.js';

/** The API server adds a status and metadata of its own. */
const ADDED_BYTES = 4096;
/** Go writes each of `<`, `>` and `&` as six bytes. */
const BYTES_TO_ESCAPE = 5;

export function checkSize(crd: Crd, complain: Complain): void {
  if (crd.bytes() > REQUEST_BYTES)
    return complain(['spec'], 'makes the CRD larger than the 3 MiB that a request may have');
  if (crd.bytes() * (1 + BYTES_TO_ESCAPE) < STORED_BYTES - ADDED_BYTES) return;

  const bytes = bytesInEtcd(crd);
  if (bytes > STORED_BYTES) complain(['spec'], 'makes the CRD larger than the 1.5 MiB that etcd takes');
  else if (bytes > STORED_BYTES - ADDED_BYTES)
    complain(['spec'], 'makes the CRD about as large as the 1.5 MiB that etcd takes', 'undecided');
}

/** A CRD is stored as v1beta1, in which a schema that all versions have stands once. */
function bytesInEtcd({ json, versions }: Crd): number {
  const [first, ...others] = versions.map(({ schema }) => schema?.written);
  const isShared = others.every((schema) => isSameJson(schema, first));
  return encodedBytes(json) - (isShared ? others.length * encodedBytes(first ?? {}) : 0);
}

function encodedBytes(value: object): number {
  const text = JSON.stringify(value);
  return Buffer.byteLength(text) + BYTES_TO_ESCAPE * (text.match(/[<>&]/g)?.length ?? 0);
}
