import { move, type BuiltInTransform } from '../core/contract.js';
import { LINKS } from '../core/links.js';
import { moveToVersions } from '../helpers/versions.js';
import { COLUMN_PATH } from '../plain/field-map.js';
import { listAt, objectAt, type Path } from '../plain/json.js';

const COLUMNS = 'additionalPrinterColumns';

export const printerColumns: BuiltInTransform = {
  name: 'printer-columns',
  description: 'Moves the columns to every version, with `jsonPath` for `JSONPath`.',
  link: LINKS.deprecationGuide,
  needs: ['versions'],
  *run(crd) {
    const versions = listAt(crd, 'spec', 'versions').map((_, index): Path => ['spec', 'versions', index]);
    for (const owner of [['spec'], ...versions]) {
      for (const [index, column] of listAt(crd, ...owner, COLUMNS).entries()) {
        const path = [...owner, COLUMNS, index];
        if (!(COLUMN_PATH.v1beta1 in objectAt(column))) continue;
        yield move([...path, COLUMN_PATH.v1beta1], [...path, COLUMN_PATH.v1], 'v1 renamed it');
      }
    }
    yield* moveToVersions(crd, COLUMNS);
  },
};
