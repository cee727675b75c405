import { setTimeout as sleep } from 'node:timers/promises';
import { answerOf, wholeBody } from '../support/generated/histories.js';
import { collection, request, servers } from './client.js';

const CRDS = '/apis/apiextensions.k8s.io/v1/customresourcedefinitions';
const MERGE_PATCH = 'application/merge-patch+json';
const APPLY_PATCH = 'application/apply-patch+yaml';

let managers = 0;

/** One object on the API server. `send` takes a step of a history. Each apply comes from a new manager, unless one is named. */
export function liveObject(crd, name, { server = servers.new, manager, namespace } = {}) {
  const call = (...args) => request(server, ...args);
  const perform = async (step) => {
    const { verb, version } = step;
    const all = collection(crd, version, namespace);
    const one = `${all}/${name}`;
    const body = wholeBody(crd, step, name);
    if (verb === 'create') return call('POST', all, body);
    if (verb === 'patch') return call('PATCH', one, body, MERGE_PATCH);
    if (verb === 'apply')
      return call('PATCH', `${one}?force=true&fieldManager=${manager ?? `m${managers++}`}`, body, APPLY_PATCH);

    const read = await call('GET', one);
    if (verb === 'get' || !read.ok) return read;
    if (verb === 'rewrite') return call('PUT', one, read.body);
    const metadata = { name, ...body.metadata, resourceVersion: read.body.metadata.resourceVersion };
    if (verb === 'scale')
      return call('PUT', `${one}/scale`, { apiVersion: 'autoscaling/v1', kind: 'Scale', ...body, metadata });
    return call('PUT', verb === 'status' ? `${one}/status` : one, { ...body, metadata });
  };
  const send = async (step) => {
    const { ok, body } = await perform(step);
    send.lastMessage = body.message;
    return answerOf(step.verb, ok && body);
  };
  return send;
}

/** Replaces installed CRDs, and gives the API server's answers once it has swapped its handlers. */
export async function upgrade(...crds) {
  const replace = async (crd) => {
    const path = `${CRDS}/${crd.metadata.name}`;
    const { resourceVersion } = (await request(servers.new, 'GET', path)).body.metadata;
    const reply = await request(servers.new, 'PUT', path, { ...crd, metadata: { ...crd.metadata, resourceVersion } });
    return reply.status === 409 ? replace(crd) : reply;
  };
  const replies = await Promise.all(crds.map(replace));
  await sleep(2000);
  return replies;
}
