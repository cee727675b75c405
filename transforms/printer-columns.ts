import { move, type Transform } from './core/contract.js';
import { listAt, objectAt, type Path } from './core/json.js';
import { moveToVersions } from './core/versions.js';

const COLUMNS = 'additionalPrinterColumns';

export const printerColumns: Transform = {
  name: 'printer-columns',
  *run(crd) {
    const versions = listAt(crd, 'spec', 'versions').map((_, index): Path => ['spec', 'versions', index]);
    for (const owner of [['spec'], ...versions]) {
      for (const [index, column] of listAt(crd, ...owner, COLUMNS).entries()) {
        const path = [...owner, COLUMNS, index];
        if ('JSONPath' in objectAt(column)) yield move([...path, 'JSONPath'], [...path, 'jsonPath'], 'v1 renamed it');
      }
    }
    yield* moveToVersions(crd, COLUMNS, COLUMNS);
  },
};
