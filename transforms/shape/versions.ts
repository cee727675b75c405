import { move, remove, set, type BuiltInTransform } from '../core/contract.js';
import { LINKS } from '../core/links.js';
import { listAt, objectAt, stringAt } from '../plain/json.js';

const REASON = 'v1 has only spec.versions';

export const versions: BuiltInTransform = {
  name: 'versions',
  description: 'Turns `spec.version` into a served and stored entry of `versions`. Never renames or reorders.',
  link: LINKS.deprecationGuide,
  needs: ['ignored-keys'],
  *run(crd) {
    const listed = listAt(crd, 'spec', 'versions');
    if (listed.length === 0 && stringAt(crd, 'spec', 'version')) {
      yield move(['spec', 'version'], ['spec', 'versions', 0, 'name'], REASON);
      yield set(['spec', 'versions', 0, 'served'], true, 'the only version was served');
      yield set(['spec', 'versions', 0, 'storage'], true, 'the only version was stored');
    } else if (objectAt(crd, 'spec').version !== undefined) {
      yield remove(['spec', 'version'], REASON);
    }
    // The API server reads a missing flag as false, but kubectl's validation and editors ask for both.
    for (const [index, version] of listed.entries()) {
      for (const flag of ['served', 'storage']) {
        if (objectAt(version)[flag] === undefined)
          yield set(['spec', 'versions', index, flag], false, 'v1 requires it');
      }
    }
  },
};
