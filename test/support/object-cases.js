import { current, widget, XP } from './crds.js';

// Objects under one CRD, with their errors as "code field". The cluster suite checks the verdicts with kubectl.

const text = (more) => ({ type: 'string', ...more });
const port = { type: 'object', required: ['name'], properties: { name: text(), protocol: text({ default: 'TCP' }) } };

export const CRD = current(
  {
    type: 'object',
    properties: {
      spec: {
        type: 'object',
        required: ['size'],
        'x-kubernetes-validations': [
          { rule: 'self.size <= self.most', fieldPath: '.size' },
          { rule: '!has(self.token) || self.token.size() > 8', message: 'the token is short' },
        ],
        properties: {
          size: { type: 'integer' },
          most: { type: 'integer', default: 5 },
          mode: text({ enum: ['Boil'] }),
          token: text({ maxLength: 40 }),
          disk: text({ maxLength: 9, 'x-kubernetes-validations': [{ rule: 'self == oldSelf' }] }),
          ports: {
            type: 'array',
            items: port,
            'x-kubernetes-list-type': 'map',
            'x-kubernetes-list-map-keys': ['name', 'protocol'],
          },
          extra: { type: 'object', ...XP },
          pod: { type: 'object', ...XP, 'x-kubernetes-embedded-resource': true },
        },
      },
      status: { type: 'object', properties: { ready: { type: 'boolean' } } },
    },
  },
  { subresources: { status: {} } },
);

export const sized = (more, root) => widget({ spec: { size: 1, ...more }, ...root });
const withMetadata = (more) => sized({}, { metadata: { name: 'a', ...more } });

export const OBJECTS = {
  'a free-form field, and a null': [sized({ extra: { any: 1 }, mode: null }), ['null-under-apply .spec.mode']],
  'a status beside the subresource': [sized({}, { status: { ready: 'dropped' } }), []],
  'metadata of an export': [withMetadata({ creationTimestamp: null, resourceVersion: '5' }), []],
  'a CEL rule fails': [sized({ size: 6 }), ['invalid-object .spec.size']],
  'a wrong type': [sized({ size: 'a' }), ['invalid-object .spec.size']],
  'a required field is missing': [sized({ size: undefined }), ['invalid-object .spec']],
  'two items with one key, by a default': [
    sized({ ports: [{ name: 'a' }, { name: 'a', protocol: 'TCP' }] }),
    ['invalid-object .spec.ports'],
  ],
  'several faults at once': [
    sized({ mode: 'secret', token: 'secret', sise: 1 }),
    ['invalid-object .spec', 'invalid-object .spec.mode', 'unknown-field .spec.sise'],
  ],
  'an unknown field that is null': [
    sized({ ports: [{ name: 'a', port: null }] }),
    ['unknown-field .spec.ports[0].port'],
  ],
  'an unknown field in the status': [sized({}, { status: { redy: true } }), ['unknown-field .status.redy']],
  'a slip in embedded metadata': [
    sized({ pod: { apiVersion: 'v1', kind: 'Pod', metadata: { lables: {} } } }),
    ['unknown-field .spec.pod.metadata.lables'],
  ],
  'a slip in the metadata': [withMetadata({ lables: {} }), ['unknown-field .metadata.lables']],
  'a slip in an owner reference': [
    withMetadata({ ownerReferences: [{ apiVersion: 'v1', kind: 'Pod', name: 'a', uid: 'a', a: 1 }] }),
    ['unknown-field .metadata.ownerReferences[0].a'],
  ],
  'a string for a boolean in an owner reference': [
    withMetadata({ ownerReferences: [{ apiVersion: 'v1', kind: 'Pod', name: 'a', uid: 'a', controller: 'true' }] }),
    ['invalid-object .metadata.ownerReferences'],
  ],
  'a name in upper case': [withMetadata({ name: 'A' }), ['invalid-object .metadata.name']],
  'a label that is no string': [
    { ...withMetadata({ labels: { a: 1 } }), spec: {} },
    ['invalid-object .metadata.labels', 'invalid-object .spec'],
  ],
  'a misspelt kind': [sized({}, { kind: 'Widgit' }), ['unknown-kind undefined']],
  'a version that is not served': [sized({}, { apiVersion: 'example.com/v2' }), ['unknown-kind undefined']],
  'no group': [sized({}, { apiVersion: 'v1' }), ['unknown-kind undefined']],
  'no apiVersion': [sized({}, { apiVersion: undefined }), ['unknown-kind undefined']],
};
