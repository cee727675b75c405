/** The keys that the API server decodes. `true` is a value that is not looked into; a list has one shape for all items. */
export type Shape = true | 'schema' | readonly [Shape] | { readonly [key: string]: Shape };

function leaves(names: string): Record<string, true> {
  return Object.fromEntries(names.split(/\s+/).map((name) => [name, true]));
}

const validation: Shape = { openAPIV3Schema: 'schema' };
const clientConfig: Shape = { ...leaves('url caBundle'), service: leaves('namespace name path port') };
const perVersion: Record<string, Shape> = {
  subresources: { status: {}, scale: leaves('specReplicasPath statusReplicasPath labelSelectorPath') },
  additionalPrinterColumns: [leaves('name type format description priority JSONPath jsonPath')],
};

/** Both API versions at once, since a half-migrated CRD mixes them. */
export const CRD_SHAPE: Shape = {
  ...leaves('apiVersion kind status'),
  metadata: leaves(`name generateName namespace labels annotations finalizers ownerReferences uid resourceVersion
    generation selfLink creationTimestamp deletionTimestamp deletionGracePeriodSeconds managedFields`),
  spec: {
    ...leaves('group version scope preserveUnknownFields'),
    ...perVersion,
    names: leaves('plural singular shortNames kind listKind categories'),
    validation,
    versions: [{ ...leaves('name served storage deprecated deprecationWarning'), ...perVersion, schema: validation }],
    conversion: {
      ...leaves('strategy conversionReviewVersions'),
      webhookClientConfig: clientConfig,
      webhook: { conversionReviewVersions: true, clientConfig },
    },
  },
};

/** Keys that only v1 decodes: in a v1beta1 CRD they never had an effect. */
export const V1_ONLY_KEYS = new Set(['webhook', 'selectableFields', 'x-kubernetes-validations']);

export const SCHEMA_KEYWORDS: readonly string[] = Object.keys(
  leaves(`id $ref description type format title default maximum exclusiveMaximum minimum exclusiveMinimum maxLength
    minLength pattern maxItems minItems uniqueItems multipleOf enum maxProperties minProperties required items allOf
    oneOf anyOf not properties additionalProperties patternProperties dependencies additionalItems definitions
    externalDocs example nullable x-kubernetes-preserve-unknown-fields x-kubernetes-embedded-resource
    x-kubernetes-int-or-string x-kubernetes-list-map-keys x-kubernetes-list-type x-kubernetes-map-type`),
);
