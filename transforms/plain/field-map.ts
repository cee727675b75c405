import { listAt, objectAt, valueAt, type Json, type Path } from './json.js';

// Where the fields of v1beta1 are in v1. The transforms, the API server model and the kustomize source all read it here.

/** Keys of `spec` that v1 has on each entry of `spec.versions`, with their names there. */
export const MOVED_TO_VERSIONS = {
  validation: 'schema',
  subresources: 'subresources',
  additionalPrinterColumns: 'additionalPrinterColumns',
} as const;

/** Keys of `spec.conversion` that v1 has under `spec.conversion.webhook`, with their names there. */
export const MOVED_TO_WEBHOOK = {
  webhookClientConfig: 'clientConfig',
  conversionReviewVersions: 'conversionReviewVersions',
} as const;

/** The key of a printer column that v1 renamed. */
export const COLUMN_PATH = { v1beta1: 'JSONPath', v1: 'jsonPath' } as const;

/** The keys of `spec` that v1 does not have. `version` became the name of the first entry of `versions`. */
export const OLD_SPEC_KEYS: readonly string[] = ['version', ...Object.keys(MOVED_TO_VERSIONS)];

/** The places where a CRD uses a field that only v1beta1 has. */
export function oldFieldsIn(crd: Json): Path[] {
  const places: Path[] = [
    ...OLD_SPEC_KEYS.map((key) => ['spec', key]),
    ...Object.keys(MOVED_TO_WEBHOOK).map((key) => ['spec', 'conversion', key]),
  ];
  for (const version of listAt(crd, 'spec', 'versions').keys()) {
    const columns = ['spec', 'versions', version, 'additionalPrinterColumns'];
    for (const column of listAt(crd, ...columns).keys()) places.push([...columns, column, COLUMN_PATH.v1beta1]);
  }
  return places.filter((path) => valueAt(crd, path) !== undefined);
}

/** Whether its webhook is in the v1 place alone. No old API server took that, so it is a v1 CRD, whatever it says. */
export function hasV1Webhook(crd: Json): boolean {
  const conversion = objectAt(crd, 'spec', 'conversion');
  return conversion.strategy === 'Webhook' && Boolean(conversion.webhook) && !conversion.webhookClientConfig;
}

/**
 * Where a path into a v1beta1 CRD leads in v1: one path for each version, if the field moved there. `versions` has
 * the steps that select each version, such as its index. A path that did not move comes back as it is.
 */
export function toV1Paths(path: readonly string[], versions: readonly (readonly string[])[]): string[][] {
  const isInColumn = path.slice(0, -1).includes('additionalPrinterColumns');
  const renamed = isInColumn && path.at(-1) === COLUMN_PATH.v1beta1 ? path.with(-1, COLUMN_PATH.v1) : [...path];
  const [top, specKey, innerKey] = renamed;
  if (top !== 'spec') return [renamed];
  if (specKey === 'version') return [['spec', 'versions', ...(versions[0] ?? []), 'name']];

  const versionKey = newName(MOVED_TO_VERSIONS, specKey);
  if (versionKey) return versions.map((steps) => ['spec', 'versions', ...steps, versionKey, ...renamed.slice(2)]);

  const webhookKey = specKey === 'conversion' ? newName(MOVED_TO_WEBHOOK, innerKey) : undefined;
  if (webhookKey) return [['spec', 'conversion', 'webhook', webhookKey, ...renamed.slice(3)]];
  return [renamed];
}

export function isOldPath(path: readonly string[]): boolean {
  return toV1Paths(path, [[]])[0]?.join('/') !== path.join('/');
}

function newName(moved: Record<string, string>, key = ''): string | undefined {
  return Object.hasOwn(moved, key) ? moved[key] : undefined;
}
