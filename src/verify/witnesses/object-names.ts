import type { Json } from '../../json.js';
import { isDns1123Subdomain } from '../../kubernetes/schema/names.js';
import { altered, ANYTHING } from '../../kubernetes/schema/schema.js';

/** Near enough to draw names from. */
export const OBJECT_NAME = altered(ANYTHING, {
  type: 'string',
  maxLength: 253,
  pattern: '^[a-z0-9]([-a-z0-9.]*[a-z0-9])?$',
});

export function isObjectName(value: Json): boolean {
  return typeof value === 'string' && isDns1123Subdomain(value);
}
