// Mirrors apiextensions-apiserver: pkg/apis/apiextensions/{v1,v1beta1}/types.go.
import * as z from 'zod/mini';
import { valueAt, type Json, type JsonObject, type Path } from '../../json.js';
import type { Complain } from '../schema/problems.js';
import { typeOf } from '../schema/schema.js';

/** `mixed` is a CRD that says v1 on top and may have v1beta1 fields below. */
export type Dialect = 'v1beta1' | 'v1' | 'mixed';

const text = z.nullish(z.string());
const flag = z.nullish(z.boolean());
const texts = z.nullish(z.array(z.string()));
const int32 = z.nullish(z.int32());
const anything = z.optional(z.unknown());
const map = <Shape extends z.core.$ZodLooseShape>(shape: Shape) => z.nullish(z.strictObject(shape));

const clientConfig = map({
  url: text,
  caBundle: text,
  service: map({ namespace: text, name: text, path: text, port: int32 }),
});
const column = z.strictObject({
  name: text,
  type: text,
  format: text,
  description: text,
  priority: int32,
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

const metadata = z.strictObject({
  name: z.string(),
  labels: stringMap,
  annotations: stringMap,
  generateName: anything,
  namespace: anything,
  finalizers: anything,
  ownerReferences: anything,
  uid: anything,
  resourceVersion: anything,
  generation: anything,
  selfLink: anything,
  creationTimestamp: anything,
  deletionTimestamp: anything,
  deletionGracePeriodSeconds: anything,
  managedFields: anything,
});

const rule = map({
  rule: text,
  message: text,
  messageExpression: text,
  reason: text,
  fieldPath: text,
  optionalOldSelf: flag,
});

/** Values with fields of their own that are decoded apart: keywords of a schema, and what v1beta1 ignored. */
const PARTS = new Map<string, z.ZodMiniType>([
  ['externalDocs', map({ description: text, url: text })],
  ['x-kubernetes-validations', z.array(rule)],
  ['selectableFields', z.nullish(z.array(map({ jsonPath: text })))],
]);

/** The fields of both API versions. */
const crdShape = z.strictObject({
  apiVersion: z.string(),
  kind: z.string(),
  metadata,
  status: map({ conditions: anything, acceptedNames: anything, storedVersions: anything }),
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
  return check(crdShape, json, [], complain) ? (json as CrdShape) : undefined;
}

/** Whether the value of this key can be decoded. */
export function checkParts(key: string, json: Json | undefined, at: Path, complain: Complain): boolean {
  const shape = PARTS.get(key);
  return !shape || check(shape, json, at, complain);
}

function check(shape: z.ZodMiniType, json: Json | undefined, top: Path, complain: Complain): boolean {
  if (z.validate(shape, json)) return true;
  const issues = shape.safeParse(json).error?.issues ?? [];
  for (const issue of issues) {
    const at = [...top, ...(issue.path as Path)];
    const found = valueAt(json, issue.path as Path);
    if (issue.code === 'unrecognized_keys') {
      for (const key of issue.keys) complain([...at, key], 'is no field of a CRD', 'unknown-key');
    } else if (found === undefined || found === null) {
      complain(at, 'is required', 'shape');
    } else if (issue.code !== 'invalid_type') {
      complain(at, 'must be an integer that fits in 32 bits', 'shape');
    } else {
      const expected = issue.expected.replace('record', 'object');
      const advice = expected === 'string' && typeof found !== 'object' ? ': put it in quotes' : '';
      complain(at, `must be of type ${expected}, not ${typeOf(found)}${advice}`, 'shape');
    }
  }
  return issues.every((issue) => issue.code === 'unrecognized_keys');
}
