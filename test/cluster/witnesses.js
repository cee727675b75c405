import { isDeepStrictEqual } from 'node:util';
import { contentOf } from '../support/outcomes.js';
import { collection, request, serverFor, tryObject } from './client.js';

/** What the CRD's server stores of `object` as an update of `stored`. Null where it refuses `stored` itself. */
export async function tryUpdate(crd, stored, object) {
  if (!(await tryObject(crd, stored))) return null;
  const server = serverFor(crd);
  const version = object.apiVersion.split('/')[1];
  const apiVersion = `${crd.spec.group}/${version}`;
  const { body } = await request(server, 'POST', collection(crd, version), { ...stored, apiVersion });
  const path = `${collection(crd, version)}/${body.metadata.name}`;
  const reply = await request(server, 'PUT', `${path}?dryRun=All`, { ...object, apiVersion, metadata: body.metadata });
  await request(server, 'DELETE', path);
  return reply.ok ? { ...reply.body, apiVersion: object.apiVersion } : undefined;
}

/** Whether the servers treat the witness of a finding differently under the two CRDs. */
export async function showsDifference(crds, { witness, stored }) {
  const [before, after] = await Promise.all(
    crds.map((crd) => (stored ? tryUpdate(crd, stored, witness) : tryObject(crd, witness))),
  );
  return !isDeepStrictEqual(contentOf(before), contentOf(after));
}
