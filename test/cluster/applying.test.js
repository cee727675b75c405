import { execFileSync } from 'node:child_process';
import { parse } from 'yaml';
import { migrateCrd } from '../../src/index.ts';
import { beta, toYaml, withSpec } from '../support/crds.js';
import { assert, suite } from '../support/suite.js';
import { deleteCrd, inGroup, install, kubectl, servers, tryObject } from './client.js';

const test = suite('applying a migration');

const SIZED = withSpec({ type: 'object', properties: { size: { type: 'integer' } } });
const PRUNES = { preserveUnknownFields: false };
// It is only ever in a dry run, so nothing calls it.
const WEBHOOK = { conversion: { strategy: 'Webhook', webhookClientConfig: { url: 'https://127.0.0.1:1/' } } };
const EARLIER = {
  'no schema': beta(),
  'a schema': beta(SIZED),
  'the flag true': beta(SIZED, { preserveUnknownFields: true }),
  'the flag false': beta(SIZED, PRUNES),
};
const ORIGINALS = {
  ...EARLIER,
  'a webhook': beta(SIZED, { ...PRUNES, ...WEBHOOK }),
  'a status subresource': beta(SIZED, { subresources: { status: {} } }),
};

const apply = (crd, ...flags) => kubectl(servers.old, ['apply', '-f', '-', ...flags], toYaml(crd));
function applies(crd) {
  try {
    return apply(crd, '--dry-run=server') !== '';
  } catch {
    return false;
  }
}

for (const [index, [name, crd]] of Object.entries(EARLIER).entries()) {
  test(`over a CRD with ${name} on 1.21, each migration applies where its original does`, async () => {
    const group = `applying${index}.example.com`;
    apply(inGroup(crd, group));
    const applied = [];
    for (const [title, each] of Object.entries(ORIGINALS)) {
      const original = inGroup(each, group);
      if (!applies(original)) continue;
      applied.push(title);
      for (const mode of [{}, { exact: true }, { prune: true }])
        assert.ok(applies(migrateCrd(original, mode).crd), `${title}, ${JSON.stringify(mode)}`);
    }
    assert.ok(applied.includes('a webhook'));
    await deleteCrd(inGroup(crd, group));
  });
}

test('the list of the TypeScript example keeps its keys', async () => {
  const text = execFileSync(process.execPath, ['--import', 'tsx', 'examples/list-keys/migrate.ts'], { stdio: 'pipe' });
  const crd = inGroup(parse(String(text)), 'listkeys.example.com');
  await install(crd);
  const create = (...ports) =>
    tryObject(crd, { apiVersion: 'example.com/v1', kind: 'Listener', metadata: { name: 'a' }, spec: { ports } });
  const { spec } = await create({ port: 53 }, { port: 53, protocol: 'UDP' });
  assert.equal(spec.ports[0], { port: 53, protocol: 'TCP' });
  assert.is(await create({ port: 53 }, { port: 53, protocol: 'TCP' }), undefined);
  await deleteCrd(crd);
});

test.run();
