import chunk from 'lodash/chunk.js';
import { stringify } from 'yaml';
import { current } from '../support/crds.js';

const SENTENCE = 'Says how the controller treats this part of the resource, and what happens when it is left out. ';

function schema(fields, depth) {
  const leaf = (index) => ({
    description: SENTENCE.repeat(1 + (index % 3)),
    type: ['string', 'integer', 'boolean'][index % 3],
  });
  const width = Math.min(fields, 8);
  const inner = (index) => (fields > width && depth < 12 ? schema(Math.ceil(fields / width), depth + 1) : leaf(index));
  return {
    description: SENTENCE,
    properties: Object.fromEntries(Array.from({ length: width }, (_, index) => [`field${index}`, inner(index)])),
    type: 'object',
  };
}

/** A CRD with a rule, a default and a keyed list, and objects of it in files of `perFile`. */
export function generateObjects(count, perFile, most = 100) {
  const text = { type: 'string', maxLength: 100 };
  const port = {
    type: 'object',
    required: ['name'],
    properties: { name: text, port: { type: 'integer', maximum: 65_535 } },
  };
  const spec = {
    type: 'object',
    'x-kubernetes-validations': [{ rule: 'self.replicas == 0 || self.ports.all(p, p.port > 0)' }],
    properties: {
      image: { ...text, pattern: '^[a-z./]+:[a-z0-9.]+$' },
      replicas: { type: 'integer', maximum: most },
      mode: { ...text, enum: ['Rolling', 'Recreate'], default: 'Rolling' },
      settings: { type: 'object', additionalProperties: text },
      ports: {
        type: 'array',
        maxItems: 9,
        items: port,
        'x-kubernetes-list-type': 'map',
        'x-kubernetes-list-map-keys': ['name'],
      },
    },
  };
  const object = (index) => `apiVersion: example.com/v1
kind: Widget
metadata:
  name: widget-${index}
  namespace: team-${index % 50}
  labels:
    app: shop
    tier: tier-${index % 3}
spec:
  image: example.com/shop:v${index}
  replicas: ${index % 100}
  settings:
    region: north
    queue: orders-${index}
  ports:
  - name: http
    port: 8080
  - name: metrics
    port: 9090
`;
  const files = chunk(
    Array.from({ length: count }, (_, index) => object(index)),
    perFile,
  );
  return {
    crd: stringify(current({ type: 'object', properties: { spec } }), { aliasDuplicateObjects: false }),
    objects: Object.fromEntries(files.map((some, index) => [`objects/${index}.yaml`, some.join('---\n')])),
  };
}

/** CRDs in a generator's style, most of them small and a few large, as in real repositories. */
export function generateCrds(count) {
  return Array.from({ length: count }, (_, index) =>
    stringify({
      apiVersion: 'apiextensions.k8s.io/v1beta1',
      kind: 'CustomResourceDefinition',
      metadata: { name: `things.g${index}.example.com` },
      spec: {
        group: `g${index}.example.com`,
        names: { kind: 'Thing', plural: 'things' },
        subresources: { status: {} },
        validation: {
          openAPIV3Schema: { properties: { spec: schema(index % 20 === 0 ? 1000 : 4 + (index % 30), 0) } },
        },
        version: 'v1',
      },
    }),
  );
}
