import { delimiter, join } from 'node:path';
import { isDeepStrictEqual } from 'node:util';
import { missingFrom, toField } from '../../src/json.ts';
import { toYaml } from '../support/crds.js';
import { cliLater, scratch } from '../support/files.js';
import { findingsOf } from '../support/upgrades.js';
import { collection, deleteCrd, inGroup, install, kubeconfigFor, request, servers, tools } from './client.js';
import { upgrade } from './objects.js';

const call = (...args) => request(servers.new, ...args);
const contentOf = ({ apiVersion: _apiVersion, metadata: _metadata, ...content }) => content;
const versionOf = ({ apiVersion }) => apiVersion.split('/')[1];

let groups = 0;

async function store(crd, object, name) {
  const path = collection(crd, versionOf(object));
  const body = { ...object, apiVersion: `${crd.spec.group}/${versionOf(object)}`, metadata: { name } };
  const created = await call('POST', path, body);
  if (!created.ok) return [];
  if (object.status) await call('PUT', `${path}/${name}/status`, { ...created.body, status: object.status });
  return [(await call('GET', `${path}/${name}`)).body];
}

/** What the API server does to an object after the upgrade, in the words of `predictionsFor`. */
async function observe(crd, backup) {
  const served = crd.spec.versions.filter((version) => version.served).map(({ name }) => name);
  const version = served.includes(versionOf(backup)) ? versionOf(backup) : served[0];
  const { name } = backup.metadata;
  const identity = { apiVersion: `${crd.spec.group}/${version}`, kind: backup.kind, metadata: { name } };
  const path = `${collection(crd, version)}/${name}`;
  const read = (await call('GET', path)).body;
  const copy = await call('POST', `${collection(crd, version)}?dryRun=All`, {
    ...backup,
    ...identity,
    metadata: { name: 'copy' },
  });
  const applied = await call('PATCH', `${path}?dryRun=All&fieldManager=test`, identity, 'application/apply-patch+yaml');
  const hasStatus = crd.spec.versions.some((each) => each.name === version && each.subresources?.status);
  const ofStatus = hasStatus ? await call('PUT', `${path}/status?dryRun=All`, read) : { ok: true };
  const edited = await call('PATCH', path, { metadata: { labels: { edited: 'yes' } } }, 'application/merge-patch+json');
  const last = (await call('GET', path)).body;
  const isServed = version === versionOf(backup);
  const defaulted = isServed ? missingFrom(contentOf(backup), contentOf(read)).map(toField) : [];
  const lost = missingFrom(contentOf(last), contentOf(backup)).map(toField);
  return [
    ...(isServed ? [] : ['object-not-served']),
    ...lost.filter((field) => !defaulted.includes(field)).map((field) => `object-loses-data ${field}`),
    ...defaulted.map((field) => `object-defaulted ${field}`),
    ...(edited.ok && applied.ok && ofStatus.ok ? [] : ['object-stuck']),
    ...(copy.ok || !isServed ? [] : ['object-not-creatable']),
  ].toSorted();
}

function predictionsFor(report, name) {
  const own = findingsOf(report).filter(({ object }) => object?.name === name);
  return [
    ...new Set(own.map(({ code, field }) => (/loses|defaulted/.test(code) ? `${code} ${field}` : code))),
  ].toSorted();
}

/** Stores the objects of each case under its first CRD, has `impact --cluster` predict, and upgrades to the second. */
export async function tryUpgrades(cases) {
  const pairs = cases.map(({ crds }) => {
    const group = `u${groups++}.impact.test`;
    return crds.map((crd) => inGroup(crd, group));
  });
  await install(...pairs.map(([live]) => live));
  const storing = cases.map(({ objects }, number) =>
    Promise.all(objects.map((object, index) => store(pairs[number][0], object, `u${number}-o${index}`))),
  );
  const backups = (await Promise.all(storing)).map((some) => some.flat());

  const cwd = scratch({ 'next.yaml': toYaml(...pairs.map(([, next]) => next)), config: kubeconfigFor(servers.new) });
  const env = {
    PATH: [join(tools, 'new/bin'), process.env.PATH].join(delimiter),
    HOME: cwd,
    KUBECONFIG: join(cwd, 'config'),
  };
  const { stdout } = await cliLater(['impact', '--cluster', 'next.yaml', '--format', 'json'], {
    cwd,
    env,
    maxBuffer: 1e9,
  });
  const report = JSON.parse(stdout);

  const replies = await upgrade(...pairs.map(([, next]) => next));
  const wrong = [];
  for (const [number, [, next]] of pairs.entries()) {
    const isRefusal = ({ crd, code }) => crd === next.metadata.name && /update-refused|invalid-crd/.test(code);
    if (findingsOf(report).some(isRefusal) === replies[number].ok)
      wrong.push({ number, apply: replies[number].body.message });
    for (const backup of replies[number].ok ? backups[number] : []) {
      const [said, seen] = [predictionsFor(report, backup.metadata.name), await observe(next, backup)];
      if (!isDeepStrictEqual(said, seen)) wrong.push({ number, said, seen, object: contentOf(backup) });
    }
    await deleteCrd(next);
  }
  return { report, wrong };
}
