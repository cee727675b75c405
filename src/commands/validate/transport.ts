import { toField, valueAt, type Json, type JsonObject } from '../../json.js';
import { REQUEST_BYTES, STORED_BYTES } from '../../kubernetes/cel/sizes.js';
import type { Crd, Version } from '../../kubernetes/definition.js';
import { handle } from '../../kubernetes/objects/handle.js';
import type { Server } from '../../kubernetes/server.js';
import type { Observation } from '../../report/finding.js';
import { atField } from '../objects/answers.js';

// What a custom resource meets on its way to etcd, apart from its schema.

export function describeSize(object: JsonObject): Observation[] {
  const bytes = Buffer.byteLength(
    JSON.stringify(object, (_key, value: unknown) => (typeof value === 'bigint' ? Number(value) : value)),
  );
  const limit = bytes > REQUEST_BYTES ? '3 MiB that a request may have' : '1.5 MiB that etcd accepts';
  return bytes > STORED_BYTES ? [atField('invalid-object', [], `it is larger than the ${limit}`)] : [];
}

/** A create drops a null in a field that is not nullable. Server-side apply, which Flux uses, keeps it and then rejects it. */
export function warnOfNulls(server: Server, crd: Crd, { name }: Version, body: JsonObject): Observation[] {
  if (!holdsNull(body)) return [];
  const { violations = [] } = handle(server, crd, undefined, {
    verb: 'apply',
    version: name,
    body,
    findsEveryFault: true,
  });
  return violations
    .filter(({ path }) => valueAt(body, path) === null)
    .map(({ path }) =>
      atField(
        'null-under-apply',
        path,
        `${toField(path)} is null: a create drops it, and server-side apply rejects it`,
      ),
    );
}

function holdsNull(value: Json | undefined): boolean {
  return value === null || (typeof value === 'object' && Object.values(value).some(holdsNull));
}
