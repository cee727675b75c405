import { remove, report, set, type BuiltInTransform } from '../core/contract.js';
import { LINKS } from '../core/links.js';
import { fieldsOf, schemaRoots } from '../helpers/schemas.js';
import { objectAt, type Path } from '../plain/json.js';

const REASON = 'v1 allows only rules for name and generateName here';

/** The verifier reports any rule that goes with what is removed here. */
export const rootMetadata: BuiltInTransform = {
  name: 'root-metadata',
  description: 'Cuts the schema of root metadata down to `name` and `generateName`.',
  link: LINKS.structuralSchema,
  needs: ['junctors'],
  *run(crd) {
    for (const metadata of schemaRoots(crd).flatMap(fieldsOf)) {
      const { name, schema, path } = metadata;
      if (name !== 'metadata') continue;
      const names = fieldsOf(metadata).filter((field) => field.name === 'name' || field.name === 'generateName');
      const others = Object.keys(objectAt(schema, 'properties')).filter(
        (key) => !names.some((field) => field.name === key),
      );
      const allowed = names.length > 0 ? ['type', 'properties'] : ['type'];
      const removed: Path[] = [
        ...Object.keys(schema)
          .filter((key) => !allowed.includes(key))
          .map((key) => [...path, key]),
        ...(names.length > 0 ? others.map((key) => [...path, 'properties', key]) : []),
      ];
      if (removed.length > 0) {
        yield report(
          path,
          'note',
          'metadata-schema-trimmed',
          'v1 lets the schema of .metadata speak only of name and generateName; the rest is removed',
        );
      }
      for (const at of removed) yield remove(at, REASON);
      if (schema.type !== 'object') yield set([...path, 'type'], 'object', 'metadata is an object');
      for (const field of names) {
        if (!field.schema.type) yield set([...field.path, 'type'], 'string', 'a name is a string');
      }
    }
  },
};
