import { readFileSync } from 'node:fs';
import { migrate, type Transform } from 'crd-migrate';
import { schemaNodes, set } from 'crd-migrate/transforms';

const defaultProtocol: Transform = {
  name: 'default-protocol',
  before: ['list-map-keys'],
  *run(crd) {
    for (const { schema, path } of schemaNodes(crd)) {
      const protocol = schema.items?.properties?.protocol;
      const isKey = schema['x-kubernetes-list-map-keys']?.includes('protocol');
      if (isKey && protocol?.type === 'string' && protocol.default === undefined)
        yield set([...path, 'items', 'properties', 'protocol', 'default'], 'TCP', 'a list key needs a default');
    }
  },
};

const result = migrate(readFileSync('examples/list-keys/crd.yaml', 'utf8'), {
  transforms: [defaultProtocol],
  allow: [{ field: '.spec.ports.**', reason: 'The controller already treats a missing protocol as TCP.' }],
});
for (const { severity, code, message } of result.findings) console.error(severity, code, message);
if (result.status === 'blocked') process.exitCode = 1;
else console.log(result.text);
