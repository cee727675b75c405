import { entriesOf, valueAt, type Json, type Path } from '../../json.js';
import { RESOURCE_FIELDS } from '../../kubernetes/schema/prune.js';
import type { Crd } from '../../kubernetes/definition.js';
import type { Schema } from '../../kubernetes/schema/schema.js';
import type { Pair } from '../pair.js';

// Where the assumption `new-names` holds: that no client already sends a field under a name that is only now declared.

/** As much of a field as these need. */
interface NamedField {
  name: string;
  path: Path;
  schemas: Pair<Schema | undefined>;
  parent?: NamedField;
}

/** Whether the first CRD shows that clients send the field, though it does not declare it. */
export function isKnownToBeSent(field: NamedField, crd: Crd): boolean {
  if (field.name === '.spec' || field.name === '.status') return true;
  const names = field.name.split(/\[\*\]|\./).filter((name) => name !== '' && name !== '*');
  const paths = crd.versions.flatMap(({ columns, scale, selectableFields }) => [
    ...columns.map(({ jsonPath }) => jsonPath),
    ...Object.values(scale ?? {}),
    ...selectableFields,
  ]);
  const isInPath = (path: string): boolean => {
    const words = path.split(/[^\w-]+/);
    return names.every((name) => words.includes(name));
  };
  return paths.some(isInPath) || isInValueAbove(field.parent, field.path);
}

/** In a default, a member of an enum or an example. */
function isInValueAbove(above: NamedField | undefined, path: Path): boolean {
  if (!above) return false;
  const [schema] = above.schemas;
  const values = [schema?.default, schema?.written.example, ...(schema?.enum ?? [])];
  const has = (value: Json | undefined, [key, ...rest]: Path): boolean => {
    if (value === undefined || key === undefined) return value !== undefined;
    return typeof key === 'number'
      ? entriesOf(value).some(([, item]) => has(item, rest))
      : has(valueAt(value, [key]), rest);
  };
  return values.some((value) => has(value, path.slice(above.path.length))) || isInValueAbove(above.parent, path);
}

/** In an object that declares nothing, every field that clients send is undeclared. */
export function declaresFields({ schemas: [before], parent }: NamedField): boolean {
  const isResource = !parent || before?.embeddedResource === true;
  return [...(before?.properties?.keys() ?? [])].some((name) => !isResource || !RESOURCE_FIELDS.includes(name));
}
