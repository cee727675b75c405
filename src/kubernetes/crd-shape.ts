// Mirrors apiextensions-apiserver: pkg/apis/apiextensions/{v1,v1beta1}/types.go.
import * as z from 'zod/mini';
import { valueAt, type JsonObject, type Path } from '../json.js';
import type { Complain } from './problems.js';
import { typeOf } from './schema.js';

/** `mixed` is a CRD that says v1 on top and may have v1beta1 fields below. */
export type Dialect = 'v1beta1' | 'v1' | 'mixed';

const text = z.nullish(z.string());
const flag = z.nullish(z.boolean());
const texts = z.nullish(z.array(z.string()));
const anything = z.optional(z.unknown());
const map = <Shape extends z.core.$ZodLooseShape>(shape: Shape) => z.nullish(z.strictObject(shape));

const clientConfig = map({
  url: text,
  caBundle: text,
  service: map({ namespace: text, name: text, path: text, port: z.nullish(z.int()) }),
});
const column = z.strictObject({
  name: text,
  type: text,
  format: text,
  description: text,
  priority: z.nullish(z.int()),
  JSONPath: text,
  jsonPath: text,
});
const validation = map({ openAPIV3Schema: anything });
const perVersion = {
  subresources: map({
    status: map({}),
    scale: map({ specReplicasPath: text, statusReplicasPath: text, labelSelectorPath: text }),
  }),
  additionalPrinterColumns: z.nullish(z.array(column)),
};
const version = z.strictObject({
  ...perVersion,
  name: z.string(),
  served: flag,
  storage: flag,
  deprecated: flag,
  deprecationWarning: text,
  schema: validation,
  selectableFields: anything,
});
const stringMap = z.nullish(z.record(z.string(), text));

/** The fields of both API versions. */
const crdShape = z.strictObject({
  apiVersion: z.string(),
  kind: z.string(),
  metadata: z.looseObject({ name: z.string(), labels: stringMap, annotations: stringMap }),
  status: anything,
  spec: z.strictObject({
    ...perVersion,
    group: z.string(),
    names: z.strictObject({
      plural: z.string(),
      kind: z.string(),
      singular: text,
      listKind: text,
      shortNames: texts,
      categories: texts,
    }),
    scope: text,
    version: text,
    versions: z.nullish(z.array(version)),
    validation,
    preserveUnknownFields: flag,
    conversion: map({
      strategy: text,
      webhookClientConfig: clientConfig,
      conversionReviewVersions: texts,
      webhook: map({ clientConfig, conversionReviewVersions: texts }),
    }),
  }),
});

export type CrdShape = z.infer<typeof crdShape>;

/** The CRD itself, typed, if it can be decoded. zod's own output would drop and reorder keys. */
export function checkShape(json: JsonObject, complain: Complain): CrdShape | undefined {
  const issues = crdShape.safeParse(json).error?.issues ?? [];
  for (const issue of issues) {
    const at = issue.path as Path;
    const found = valueAt(json, at);
    if (issue.code === 'unrecognized_keys') {
      for (const key of issue.keys) complain([...at, key], 'is no field of a CRD', 'unknown-key');
    } else if (found === undefined || found === null) {
      complain(at, 'is required', 'shape');
    } else {
      const expected = issue.code === 'invalid_type' ? issue.expected.replace('record', 'object') : 'integer';
      const advice = expected === 'string' && typeof found !== 'object' ? ': put it in quotes' : '';
      complain(at, `must be of type ${expected}, not ${typeOf(found)}${advice}`, 'shape');
    }
  }
  return issues.every((issue) => issue.code === 'unrecognized_keys') ? (json as CrdShape) : undefined;
}
