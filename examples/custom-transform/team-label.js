import { report, schemaNodes, set } from 'crd-migrate/transforms';

export default {
  name: 'team-label',
  *run(crd) {
    yield set(['metadata', 'labels', 'team'], 'platform', 'every CRD names its owner');
    for (const { field, path, schema } of schemaNodes(crd)) {
      if (field === '.spec' && !schema.description)
        yield report(path, 'note', 'undocumented', '.spec has no description');
    }
  },
};
