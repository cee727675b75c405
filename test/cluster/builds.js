import { execFile } from 'node:child_process';
import { devNull } from 'node:os';
import { join } from 'node:path';
import { promisify } from 'node:util';
import { verify } from '../../src/index.ts';
import { fromYaml } from '../support/crds.js';
import { assert } from '../support/suite.js';
import { createCrd, servers, tools } from './client.js';

const isCrd = ({ kind }) => kind === 'CustomResourceDefinition';

async function objectsFrom(program, args) {
  const env = { ...process.env, KUBECONFIG: devNull };
  const { stdout } = await promisify(execFile)(join(tools, 'new/bin', program), args, { env, maxBuffer: 1e8 });
  return fromYaml(stdout).filter(Boolean);
}

export function kustomizeBuild(directory) {
  return objectsFrom('kustomize', ['build', directory]);
}

/** Renders with the capabilities of one of the suite's servers, which no flag can stand in for. */
export function helmTemplate(directory, serverName, set) {
  const { port, token } = servers[serverName];
  const connection = [
    `--kube-apiserver=https://127.0.0.1:${port}`,
    `--kube-token=${token}`,
    '--kube-insecure-skip-tls-verify',
  ];
  const flags = ['--include-crds', '--validate', '--dry-run=server', '--disable-openapi-validation'];
  return objectsFrom('helm', ['template', 'demo', directory, ...flags, ...connection, ...(set ? ['--set', set] : [])]);
}

/** Whether the old API server accepts all CRDs among the objects. */
export async function wouldInstall(objects) {
  const replies = await Promise.all(objects.filter(isCrd).map((crd) => createCrd(crd, { dryRun: true })));
  return replies.every(({ ok }) => ok);
}

/** The other objects are equal, and the CRDs behave the same, with the same metadata, on the new server. */
export async function assertSameBuild(before, after) {
  const others = (objects) => objects.filter((object) => !isCrd(object));
  assert.equal(others(after), others(before));
  assert.is(after.length, before.length, 'the number of CRDs differs');
  if (!before.some(isCrd)) return;
  const { findings } = verify(before, after, { exact: true });
  assert.equal(
    findings.filter(({ code }) => !['ignored-key', 'path-suspect'].includes(code)),
    [],
  );
  for (const crd of after.filter(isCrd)) {
    const { ok, body } = await createCrd(crd, { dryRun: true, server: servers.new });
    assert.ok(ok, body.message);
  }
}
