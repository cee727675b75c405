import { spawn } from 'node:child_process';
import { generateKeyPairSync, randomUUID } from 'node:crypto';
import { once } from 'node:events';
import { mkdtempSync, openSync, readFileSync, rmSync, writeFileSync } from 'node:fs';
import { createServer } from 'node:net';
import { tmpdir } from 'node:os';
import { dirname, join } from 'node:path';
import { setTimeout as sleep } from 'node:timers/promises';
import { installFromCondaForge } from '../support/conda.js';
import { request } from './client.js';

const PACKAGES = {
  old: ['kubernetes-server=1.21.2', 'etcd=3.4.16'],
  new: ['kubernetes-server=1.34.3', 'kubernetes-client=1.34.3', 'kubernetes-helm=3.19.0', 'kustomize=5.8.1'],
};

/** A directory with old/bin and new/bin. */
export function installTools() {
  if (process.env.CRD_MIGRATE_TOOLS) return process.env.CRD_MIGRATE_TOOLS;
  const [old] = Object.entries(PACKAGES).map(([name, packages]) => installFromCondaForge(name, packages));
  return dirname(old);
}

/** The API server of a further release, in the same directory. */
export function installServer(release) {
  if (!process.env.CRD_MIGRATE_TOOLS) installFromCondaForge(release, [`kubernetes-server=${release}`]);
}

export function installHelm4() {
  if (!process.env.CRD_MIGRATE_TOOLS) installFromCondaForge('helm4', ['kubernetes-helm=4.2.0']);
}

async function freePorts(count) {
  const listeners = Array.from({ length: count }, () => createServer().listen(0, '127.0.0.1'));
  await Promise.all(listeners.map((listener) => once(listener, 'listening')));
  const ports = listeners.map((listener) => listener.address().port);
  await Promise.all(listeners.map((listener) => once(listener.close(), 'close')));
  return ports;
}

/** Both API servers, each with a store of its own. */
export async function startServers(tools) {
  const startApiServer = await startStore(tools);
  const [old, current] = await Promise.all(['old', 'new'].map((name) => startApiServer(name, `/${name}`)));
  return { old, new: current };
}

/** Starts etcd on loopback, and gives a way to start API servers on it. All are stopped when this process ends. */
export async function startStore(tools) {
  const state = mkdtempSync(join(tmpdir(), 'crd-migrate-cluster-'));
  const [etcdPort, peerPort, ...serverPorts] = await freePorts(4);
  const token = randomUUID();
  const etcd = `http://127.0.0.1:${etcdPort}`;
  const key = join(state, 'service-account.key');
  writeFileSync(
    key,
    generateKeyPairSync('rsa', { modulusLength: 2048 }).privateKey.export({ type: 'pkcs1', format: 'pem' }),
  );
  writeFileSync(join(state, 'tokens.csv'), `${token},tester,tester,system:masters\n`);

  const children = [];
  const start = (name, program, flags) => {
    const log = openSync(join(state, `${name}.log`), 'w');
    const args = Object.entries(flags).map(([flag, value]) => `--${flag}=${value}`);
    const child = spawn(join(tools, program), args, { stdio: ['ignore', log, log] });
    child.unref();
    children.push(child);
    return child;
  };
  process.on('exit', () => {
    for (const child of children) child.kill('SIGKILL');
    rmSync(state, { recursive: true, force: true, maxRetries: 5 });
  });
  for (const signal of ['SIGINT', 'SIGTERM']) process.on(signal, () => process.exit(1));

  start('etcd', 'old/bin/etcd', {
    'data-dir': join(state, 'etcd'),
    'unsafe-no-fsync': true,
    'listen-client-urls': etcd,
    'advertise-client-urls': etcd,
    'listen-peer-urls': `http://127.0.0.1:${peerPort}`,
  });
  return async (name, prefix) => {
    const port = serverPorts.shift();
    const child = start(name, `${name}/bin/kube-apiserver`, {
      'bind-address': '127.0.0.1',
      'advertise-address': '127.0.0.1',
      'secure-port': port,
      'cert-dir': join(state, name),
      'etcd-servers': etcd,
      'etcd-prefix': prefix,
      'token-auth-file': join(state, 'tokens.csv'),
      'service-account-issuer': 'https://localhost',
      'service-account-key-file': key,
      'service-account-signing-key-file': key,
      'service-cluster-ip-range': '10.0.0.0/24',
      'endpoint-reconciler-type': 'none',
      'enable-priority-and-fairness': false,
    });
    const server = { port, token, stop: () => child.kill('SIGKILL') };
    await waitUntilReady(server, join(state, `${name}.log`));
    return server;
  };
}

async function waitUntilReady(server, log) {
  for (let attempt = 0; attempt < 400; attempt++) {
    const reply = await request(server, 'GET', '/api/v1/namespaces/default').catch(() => undefined);
    if (reply?.ok && (await request(server, 'GET', '/readyz')).ok) return;
    await sleep(300);
  }
  throw new Error(`An API server did not start:\n${readFileSync(log, 'utf8').slice(-2000)}`);
}
