import { stringify } from 'yaml';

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
