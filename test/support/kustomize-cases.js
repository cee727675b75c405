import { beta, toYaml } from './crds.js';

const NAME = 'widgets.example.com';
const target = { group: 'apiextensions.k8s.io', version: 'v1beta1', kind: 'CustomResourceDefinition', name: NAME };
const versions = [
  { name: 'v1', served: true, storage: true },
  { name: 'v2', served: true, storage: false },
];
const root = { type: 'object', properties: { spec: { type: 'object', properties: { size: { type: 'integer' } } } } };
const FIELDS = '/spec/validation/openAPIV3Schema/properties/spec/properties';

export const base = toYaml({ ...beta(root, { versions }), status: {} });
export const mergePatch = (spec, metadata) =>
  toYaml({
    apiVersion: 'apiextensions.k8s.io/v1beta1',
    kind: target.kind,
    metadata: { name: NAME, ...metadata },
    spec,
  });
export const project = (kustomization, files) => ({
  'crd.yaml': base,
  'kustomization.yaml': toYaml({ resources: ['crd.yaml'], ...kustomization }),
  ...files,
});
export const withOperations = (...operations) =>
  project({ patchesJson6902: [{ target, path: 'ops.yaml' }] }, { 'ops.yaml': `# mine\n${toYaml(operations)}` });

const webhook = { strategy: 'Webhook', webhookClientConfig: { url: 'https://127.0.0.1:1/' } };
const schemaPatch = {
  validation: { openAPIV3Schema: { properties: { spec: { properties: { extra: { type: 'object' } } } } } },
};

/** Projects with a kustomization at the top. The cluster suite builds each with kustomize, before and after. */
export const KUSTOMIZE_CASES = {
  'a schema operation': withOperations({
    op: 'add',
    path: `${FIELDS}/extra`,
    value: { properties: { a: { type: 'object' } } },
  }),
  'columns and subresources': withOperations(
    { op: 'add', path: '/spec/additionalPrinterColumns', value: [] },
    { op: 'add', path: '/spec/additionalPrinterColumns/-', value: { name: 'A', type: 'string', JSONPath: '.a' } },
    { op: 'replace', path: '/spec/additionalPrinterColumns/0/JSONPath', value: '.spec.size' },
    { op: 'add', path: '/spec/subresources', value: { status: {} } },
  ),
  'a whole spec': withOperations({ op: 'replace', path: '/spec', value: beta(root, { version: 'v3' }).spec }),
  'a removed schema': withOperations({ op: 'remove', path: '/spec/validation' }),
  'a removed status block': withOperations({ op: 'remove', path: '/status' }),
  'a version added, and a field moved': withOperations(
    { op: 'add', path: '/spec/versions/-', value: { name: 'v3', served: true, storage: false } },
    { op: 'move', from: `${FIELDS}/size`, path: `${FIELDS}/count` },
  ),
  'a webhook by operations': withOperations(
    { op: 'add', path: '/spec/conversion', value: webhook },
    { op: 'replace', path: '/spec/conversion/webhookClientConfig/url', value: 'https://127.0.0.1:2/' },
  ),
  'a schema by strategic merge': project(
    { patchesStrategicMerge: ['schema.yaml'] },
    { 'schema.yaml': `# mine\n${mergePatch(schemaPatch)}` },
  ),
  'a schema beside a label': project(
    { patches: [{ path: 'both.yaml' }] },
    { 'both.yaml': mergePatch(schemaPatch, { labels: { a: 'b' } }) },
  ),
  'a new list of versions': project(
    { patchesStrategicMerge: ['versions.yaml'] },
    { 'versions.yaml': mergePatch({ versions: versions.slice(0, 1) }) },
  ),
  'pruning switched on': project(
    { patchesStrategicMerge: ['prune.yaml'] },
    { 'prune.yaml': mergePatch({ preserveUnknownFields: false, conversion: webhook }) },
  ),
  'inline patches': project({
    patchesStrategicMerge: [mergePatch({ conversion: webhook })],
    patches: [{ target, patch: toYaml([{ op: 'add', path: `${FIELDS}/size/minimum`, value: 1 }]) }],
  }),
  'a target by name and version only': project(
    { patches: [{ target: { version: 'v1beta1', name: NAME }, path: 'ops.yaml' }] },
    { 'ops.yaml': toYaml([{ op: 'replace', path: '/spec/scope', value: 'Cluster' }]) },
  ),
  'a target by regular expressions, and any name in the patch': project(
    { patches: [{ target: { kind: target.kind, version: 'v1beta.*', name: 'wid.*' }, path: 'any.yaml' }] },
    { 'any.yaml': mergePatch({ preserveUnknownFields: false }, { name: 'any' }) },
  ),
  'a var': project(
    {
      commonAnnotations: { served: '$(VERSION)' },
      vars: [
        {
          name: 'VERSION',
          objref: { apiVersion: 'apiextensions.k8s.io/v1beta1', kind: target.kind, name: NAME },
          fieldref: { fieldpath: 'spec.version' },
        },
      ],
    },
    { 'crd.yaml': toYaml(beta(root)) },
  ),
  'a component': project(
    { components: ['part'] },
    {
      'part/kustomization.yaml': toYaml({
        apiVersion: 'kustomize.config.k8s.io/v1alpha1',
        kind: 'Component',
        patches: [{ path: 'schema.yaml' }],
      }),
      'part/schema.yaml': mergePatch(schemaPatch),
    },
  ),
  'a transformer': project(
    { transformers: ['transformer.yaml'] },
    {
      'transformer.yaml': toYaml({
        apiVersion: 'builtin',
        kind: 'PatchTransformer',
        metadata: { name: 'a' },
        target,
        patch: toYaml([{ op: 'add', path: `${FIELDS}/size/minimum`, value: 1 }]),
      }),
    },
  ),
  'a replacement': project(
    {
      patchesStrategicMerge: ['webhook.yaml'],
      replacements: [
        {
          source: { kind: target.kind, fieldPath: 'spec.group' },
          targets: [
            {
              select: target,
              fieldPaths: ['spec.conversion.webhookClientConfig.url'],
              options: { delimiter: '/', index: 3 },
            },
          ],
        },
      ],
    },
    { 'webhook.yaml': mergePatch({ conversion: webhook }) },
  ),
};
