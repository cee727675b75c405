import type { BuiltInTransform } from '../core/contract.js';
import { LINKS } from '../core/links.js';
import { keepForOtherVersions } from '../helpers/storage.js';

export const storageVersion: BuiltInTransform = {
  name: 'storage-version',
  description:
    'Makes the storage version keep the objects and nulls that other versions declare, or that their samples hold.',
  link: LINKS.storedVersions,
  needs: ['preserve-unknown-fields', 'used-fields'],
  run: (crd, { keptUnknownFields, samples }) => (keptUnknownFields ? keepForOtherVersions(crd, samples) : []),
};
