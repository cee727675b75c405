import { spawnSync } from 'node:child_process';
import { Agent, request as httpsRequest } from 'node:https';
import { devNull } from 'node:os';
import { join } from 'node:path';
import { json, text } from 'node:stream/consumers';
import { setTimeout as sleep } from 'node:timers/promises';
import { scratch } from '../support/files.js';

/** Set by run.js, which starts the servers. */
export const { tools, servers } = JSON.parse(process.env.CRD_MIGRATE_CLUSTER ?? '{}');

// The servers are the suite's own, on loopback, with self-signed certificates.
const agent = new Agent({ keepAlive: true, rejectUnauthorized: false, maxSockets: 8 });

export function request({ port, token }, method, path, body, type = 'application/json') {
  const headers = { authorization: `Bearer ${token}`, 'content-type': type };
  return new Promise((resolve, reject) => {
    const sent = httpsRequest({ host: '127.0.0.1', port, method, path, agent, headers }, (response) => {
      const read = response.headers['content-type']?.includes('json') ? json : text;
      read(response).then(
        (content) => resolve({ ok: response.statusCode < 300, status: response.statusCode, body: content }),
        reject,
      );
    });
    // The API server closes a connection that has been idle while a test was busy.
    const retry = (error) =>
      sent.reusedSocket ? resolve(request({ port, token }, method, path, body, type)) : reject(error);
    sent.on('error', retry).end(body && JSON.stringify(body));
  });
}

export function run(program, args, input) {
  const { status, stdout, stderr } = spawnSync(join(tools, 'new/bin', program), args, {
    input,
    encoding: 'utf8',
    maxBuffer: 1e8,
  });
  if (status !== 0) throw new Error(`${program} ${args.join(' ')}: ${stderr}`);
  return stdout;
}

export function kubectl({ port, token }, args, input) {
  const connection = [
    `--kubeconfig=${devNull}`,
    `--server=https://127.0.0.1:${port}`,
    `--token=${token}`,
    '--insecure-skip-tls-verify',
    `--cache-dir=${scratch()}`,
  ];
  return run('kubectl', [...connection, ...args], input);
}

/** It names this server alone. */
export function kubeconfigFor({ port, token }) {
  return JSON.stringify({
    apiVersion: 'v1',
    kind: 'Config',
    clusters: [{ name: 'test', cluster: { server: `https://127.0.0.1:${port}`, 'insecure-skip-tls-verify': true } }],
    users: [{ name: 'test', user: { token } }],
    contexts: [{ name: 'test', context: { cluster: 'test', user: 'test' } }],
    'current-context': 'test',
  });
}

export function serverFor(crd) {
  return crd.apiVersion.endsWith('beta1') ? servers.old : servers.new;
}

export function inGroup(crd, group) {
  return { ...crd, metadata: { name: `${crd.spec.names.plural}.${group}` }, spec: { ...crd.spec, group } };
}

export function createCrd(crd, { dryRun = false, server = serverFor(crd) } = {}) {
  return request(
    server,
    'POST',
    `/apis/${crd.apiVersion}/customresourcedefinitions?fieldValidation=Strict${dryRun ? '&dryRun=All' : ''}`,
    crd,
  );
}

export function deleteCrd(crd) {
  return request(serverFor(crd), 'DELETE', `/apis/${crd.apiVersion}/customresourcedefinitions/${crd.metadata.name}`);
}

/** Creates CRDs, and waits out the five seconds in which the API server delays every create for a new one. */
export async function install(...crds) {
  for (const crd of crds) {
    const { ok, body } = await createCrd(crd);
    if (!ok) throw new Error(`${body.message}\n${JSON.stringify(crd)}`);
  }
  await sleep(5500);
}

export function collection({ spec }, version, namespace = 'default') {
  return `/apis/${spec.group}/${version}${spec.scope === 'Cluster' ? '' : `/namespaces/${namespace}`}/${spec.names.plural}`;
}

/** The object as the CRD's server stores it. Undefined where it is rejected. */
export async function tryObject(crd, object) {
  const version = object.apiVersion.split('/')[1];
  for (let attempt = 0; attempt < 100; attempt++) {
    const reply = await request(serverFor(crd), 'POST', `${collection(crd, version)}?dryRun=All`, {
      ...object,
      apiVersion: `${crd.spec.group}/${version}`,
    });
    if (reply.ok) return { ...reply.body, apiVersion: object.apiVersion };
    if (reply.status === 422 || reply.status === 400) return undefined;
    await sleep(200);
  }
  throw new Error(`${crd.metadata.name} is not served`);
}
