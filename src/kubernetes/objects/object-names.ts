import { objectAt, stringAt, type Json, type JsonObject } from '../../json.js';
import { isDns1123Subdomain } from '../schema/names.js';
import { decodeMetadata, metadataFaults, namespaceFaults } from '../schema/object-meta.js';
import { altered, ANYTHING } from '../schema/schema.js';

/** Near enough to draw names from. */
export const OBJECT_NAME = altered(ANYTHING, {
  type: 'string',
  maxLength: 253,
  pattern: '^[a-z0-9]([-a-z0-9.]*[a-z0-9])?$',
});

export function isObjectName(value: Json): boolean {
  return typeof value === 'string' && isDns1123Subdomain(value);
}

/** Samples often have a placeholder for a name or a label, or no name. No CRD has a say in that. */
export function withUsableMetadata(object: JsonObject): JsonObject {
  const { metadata } = decodeMetadata(objectAt(object, 'metadata'));
  const faults = [...metadataFaults(metadata), ...namespaceFaults(metadata)];
  const unusable = new Set(faults.map(({ path: [key] }) => key));
  if (!isObjectName(`${stringAt(metadata, 'generateName')}a`)) unusable.add('generateName');
  if (!isObjectName(metadata.name ?? null)) unusable.add('name');
  const usable = Object.fromEntries(Object.entries(metadata).filter(([key]) => !unusable.has(key)));
  return { ...object, metadata: { ...(usable.generateName === undefined && { name: 'sample' }), ...usable } };
}
