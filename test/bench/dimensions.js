import { stringify } from 'yaml';

const repeated = (count, make) => Array.from({ length: count }, (_, index) => make(index));
const named = (count, make) => Object.fromEntries(repeated(count, (index) => [`f${index}`, make(index)]));
const toYaml = (value) => stringify(value, { aliasDuplicateObjects: false });

function crd(spec, { name = 'widget', versions = 1, apiVersion = 'v1beta1' } = {}) {
  const schema = { openAPIV3Schema: { type: 'object', properties: { spec: { type: 'object', ...spec } } } };
  const isOld = apiVersion === 'v1beta1';
  const version = (index) => ({ name: `v${index + 1}`, served: true, storage: index === 0, ...(!isOld && { schema }) });
  return toYaml({
    apiVersion: `apiextensions.k8s.io/${apiVersion}`,
    kind: 'CustomResourceDefinition',
    metadata: { name: `${name}s.example.com` },
    spec: {
      group: 'example.com',
      names: { kind: `K${name}`, plural: `${name}s` },
      scope: 'Namespaced',
      versions: repeated(versions, version),
      ...(isOld && { validation: schema }),
    },
  });
}

const sample = (name, index) =>
  toYaml({ apiVersion: 'example.com/v1', kind: `K${name}`, metadata: { name: `s${index}` }, spec: { f0: { a: 'b' } } });
const fields = (count) => ({ properties: named(count, () => ({ properties: { a: { type: 'string' } } })) });
const files = (count, make) => Object.fromEntries(repeated(count, make).flat());

function withRules(count, most) {
  const field = (index) => ({ type: 'integer', 'x-kubernetes-validations': [{ rule: `self < ${most + index}` }] });
  return crd({ properties: named(count, field) }, { apiVersion: 'v1' });
}

const ofEnum = (count) =>
  crd({ properties: { a: { type: 'string', enum: repeated(count, (index) => `m${index}`) } } }, { apiVersion: 'v1' });

function requiring(count, isRequired) {
  const properties = named(count, () => ({ type: 'string' }));
  return crd({ properties, required: isRequired ? Object.keys(properties) : [] }, { apiVersion: 'v1' });
}

function overlay(index) {
  const patch = `- {op: add, path: /spec/validation/openAPIV3Schema/description, value: overlay ${index}}`;
  const kustomization = { resources: ['../base'], patches: [{ target: { kind: 'CustomResourceDefinition' }, patch }] };
  return [[`overlay${index}/kustomization.yaml`, toYaml(kustomization)]];
}

const MIGRATE = ['--no-build', '--write', '.'];
const GATE = ['verify', '--breaking', 'old.yaml', 'new.yaml'];

/** Each way in which an input can grow: the smaller size to measure, the files for a size, and the command. */
export const DIMENSIONS = {
  fields: [1000, (count) => ({ 'crd.yaml': crd(fields(count)) }), MIGRATE],
  'required fields': [
    300,
    (count) => ({ 'crd.yaml': crd({ ...fields(count), required: Object.keys(fields(count).properties) }) }),
    MIGRATE,
  ],
  'unknown keys': [10_000, (count) => ({ 'crd.yaml': crd(named(count, () => 1)) }), MIGRATE],
  versions: [10, (versions) => ({ 'crd.yaml': crd(fields(200), { versions }) }), MIGRATE],
  patterns: [
    1000,
    (count) => ({ 'crd.yaml': crd({ properties: named(count, (index) => ({ pattern: `^a${index}[a-z]+$` })) }) }),
    MIGRATE,
  ],
  'members of an enum': [400, (count) => ({ 'old.yaml': ofEnum(count), 'new.yaml': ofEnum(count + 1) }), GATE],
  'fields that become required': [
    200,
    (count) => ({ 'old.yaml': requiring(count, false), 'new.yaml': requiring(count, true) }),
    GATE,
  ],
  rules: [100, (count) => ({ 'old.yaml': withRules(count, 2), 'new.yaml': withRules(count, 1) }), GATE],
  samples: [
    500,
    (count) => ({
      'crd.yaml': crd(fields(20)),
      ...files(count, (index) => [[`${index}.yaml`, sample('widget', index)]]),
    }),
    MIGRATE,
  ],
  'CRDs of one group, with a sample each': [
    100,
    (count) =>
      files(count, (index) => [
        [`crd${index}.yaml`, crd(fields(3), { name: `w${index}` })],
        [`sample${index}.yaml`, sample(`w${index}`, index)],
      ]),
    MIGRATE,
  ],
  documents: [
    500,
    (count) => ({ 'crds.yaml': repeated(count, (index) => crd(fields(3), { name: `w${index}` })).join('---\n') }),
    MIGRATE,
  ],
  overlays: [
    30,
    (count) => ({
      'base/crd.yaml': crd(fields(20)),
      'base/kustomization.yaml': 'resources: [crd.yaml]\n',
      ...files(count, overlay),
    }),
    MIGRATE,
  ],
  'actions on one line': [
    5000,
    (count) => ({
      'Chart.yaml': 'apiVersion: v2\nname: chart\nversion: 1.0.0\n',
      'templates/crd.yaml': crd({ description: 'TEXT' }).replace('TEXT', `"${'{{ .Values.a }}'.repeat(count)}"`),
    }),
    MIGRATE,
  ],
};
