import { gunzipSync, gzipSync } from 'node:zlib';
import { migrate, verify } from '../../src/index.ts';
import { beta, codes, fromYaml, toYaml, widget, withSpec } from '../support/crds.js';
import { cli, scratch } from '../support/files.js';
import { assert, suite } from '../support/suite.js';

const test = suite('stored Helm releases');

const PASSWORD = 'hunter2';
const crd = toYaml(beta(withSpec({ properties: { size: { type: 'integer' } } })));
const others = toYaml({ apiVersion: 'v1', kind: 'Secret', stringData: { PASSWORD } }, widget({ spec: PASSWORD }));
const manifestOf = (...parts) => parts.map((part) => `---\n# Source: chart/templates/a.yaml\n${part}`).join('');
const releaseOf = (manifest) =>
  `{"name":"s","config":{"password":"${PASSWORD}","id":9007199254740993,"manifest":${JSON.stringify(manifest)}},"manifest":${JSON.stringify(manifest)},"version":1}`;
const once = (json) => gzipSync(json).toString('base64');
const secretOf = (json) => ({
  apiVersion: 'v1',
  kind: 'Secret',
  type: 'helm.sh/release.v1',
  metadata: { name: 'sh.helm.release.v1.s.v1', resourceVersion: '7' },
  data: { release: btoa(once(json)) },
});
const storedIn = ({ kind, data }) =>
  gunzipSync(Buffer.from(kind === 'Secret' ? atob(data.release) : data.release, 'base64')).toString();

test('the CRDs of the manifest are migrated, and all else stays byte for byte', () => {
  const manifest = manifestOf(others, crd);
  const json = releaseOf(manifest);
  const configMap = { kind: 'ConfigMap', metadata: { labels: { owner: 'helm' } }, data: { release: once(json) } };
  const list = { apiVersion: 'v1', kind: 'List', items: [secretOf(json), configMap] };
  const migrated = manifestOf(others, migrate(crd).text);
  const expected = json.replace(
    /"manifest":"[^"]*","version"/,
    () => `"manifest":${JSON.stringify(migrated)},"version"`,
  );

  for (const text of [toYaml(list), JSON.stringify(list, undefined, 2)]) {
    const result = migrate(text);
    const [{ items }] = fromYaml(result.text);
    assert.equal(items.map(storedIn), [expected, expected]);
    assert.equal({ ...items[0], data: {} }, { ...list.items[0], data: {} });
    assert.is(migrate(result.text).status, 'unchanged');
    assert.is(verify(text, result.text).status, 'verified');
  }
});

test('other removed APIs are reported with a pointer', () => {
  const old = [
    { apiVersion: 'policy/v1beta1', kind: 'PodSecurityPolicy' },
    { apiVersion: 'example.com/v1beta1', kind: 'Gadget' },
  ];
  const { findings } = migrate(toYaml(secretOf(releaseOf(manifestOf(toYaml(...old))))));
  assert.equal(codes({ findings }), ['removed-api']);
  assert.match(findings[0].message, /PodSecurityPolicy in policy\/v1beta1.*helm-mapkubeapis/);
});

test('no report shows the values, even of a release that is damaged', () => {
  const damaged = [
    releaseOf(manifestOf(others, crd)),
    releaseOf(manifestOf(`${crd}${PASSWORD}: [*${PASSWORD}\n`)),
    `{"config":${PASSWORD}}`,
  ];
  const statuses = damaged.map((json) => {
    const cwd = scratch({ 'release.yaml': toYaml(secretOf(json)) });
    const { stdout, stderr, status } = cli(['--check', '--prune', '--format', 'json', '.'], { cwd });
    assert.not.match(stdout + stderr, PASSWORD);
    return status;
  });
  assert.equal(statuses, [1, 2, 2]);
});

test.run();
