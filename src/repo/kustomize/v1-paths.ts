const PER_VERSION = new Map([
  ['validation', 'schema'],
  ['subresources', 'subresources'],
  ['additionalPrinterColumns', 'additionalPrinterColumns'],
]);
const UNDER_WEBHOOK = new Map([
  ['webhookClientConfig', 'clientConfig'],
  ['conversionReviewVersions', 'conversionReviewVersions'],
]);

export const PER_VERSION_KEYS: readonly string[] = [...PER_VERSION.keys()];

/**
 * Where a path into a v1beta1 CRD is in v1. `versions` has the steps that select each version: an index in a JSON
 * pointer, and none in a field spec, which goes through every item of a list.
 */
export function toV1Paths(path: readonly string[], versions: readonly (readonly string[])[]): string[][] {
  const renamed = path.map((key, index) =>
    key === 'JSONPath' && path.slice(0, index).includes('additionalPrinterColumns') ? 'jsonPath' : key,
  );
  const [top, field = '', inner = '', ...rest] = renamed;
  if (top !== 'spec') return [renamed];
  const versionKey = PER_VERSION.get(field);
  if (versionKey) return versions.map((steps) => ['spec', 'versions', ...steps, versionKey, ...renamed.slice(2)]);
  if (field === 'version') return [['spec', 'versions', ...(versions[0] ?? []), 'name']];
  const webhookKey = field === 'conversion' ? UNDER_WEBHOOK.get(inner) : undefined;
  return [webhookKey ? ['spec', 'conversion', 'webhook', webhookKey, ...rest] : renamed];
}

export function isStalePath(path: readonly string[]): boolean {
  return toV1Paths(path, [[]])[0]?.join('/') !== path.join('/');
}
