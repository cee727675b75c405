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

export const OBJECTS = [
  [sized({ extra: { any: 1 }, mode: null }), []],
  [sized({}, { status: { ready: 'dropped' } }), []],
  [withMetadata({ creationTimestamp: null, resourceVersion: '5' }), []],
  [sized({ size: 6 }), ['invalid-object .spec.size']],
  [sized({ size: 'a' }), ['invalid-object .spec.size']],
  [sized({ size: undefined }), ['invalid-object .spec']],
  [sized({ ports: [{ name: 'a' }, { name: 'a', protocol: 'TCP' }] }), ['invalid-object .spec.ports']],
  [
    sized({ mode: 'secret', token: 'secret', sise: 1 }),
    ['invalid-object .spec', 'invalid-object .spec.mode', 'unknown-field .spec.sise'],
  ],
  [sized({ ports: [{ name: 'a', port: null }] }), ['unknown-field .spec.ports[0].port']],
  [sized({}, { status: { redy: true } }), ['unknown-field .status.redy']],
  [
    sized({ pod: { apiVersion: 'v1', kind: 'Pod', metadata: { lables: {} } } }),
    ['unknown-field .spec.pod.metadata.lables'],
  ],
  [withMetadata({ lables: {} }), ['unknown-field .metadata.lables']],
  [
    withMetadata({ ownerReferences: [{ apiVersion: 'v1', kind: 'Pod', name: 'a', uid: 'a', a: 1 }] }),
    ['unknown-field .metadata.ownerReferences[0].a'],
  ],
  [withMetadata({ name: 'A' }), ['invalid-object .metadata.name']],
  [{ ...withMetadata({ labels: { a: 1 } }), spec: {} }, ['invalid-object .metadata.labels', 'invalid-object .spec']],
  [sized({}, { kind: 'Widgit' }), ['unknown-kind undefined']],
  [sized({}, { apiVersion: 'example.com/v2' }), ['unknown-kind undefined']],
  [sized({}, { apiVersion: 'v1' }), ['unknown-kind undefined']],
  [sized({}, { apiVersion: undefined }), ['unknown-kind undefined']],
];
